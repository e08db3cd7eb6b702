"""An agent's model calls through a whole run. A script stands in for the model."""

import json
import random
import shutil

import pytest
from exams import answer, evidence, kill_repeatedly, own_protocol, renew_sums, run, stored_bytes
from harness import ROOT, echoexam, episodes, refused, report, save
from ledgers import bodies, write_chain

ASKER = """
class Agent:
    def __init__(self, observation_space, action_space, seed, complete):
        self.complete = complete

    def act(self, observation, reward):
        question = {"role": "user", "content": str(observation["direction"])}
        return int(self.complete({"messages": [question]})["text"] or 0)
"""
SCRIPT = {"script": ["0", "1", "1"], "episode_calls": 4}
CHAIN = "receipts/000000.jsonl"


def asking(folder, source=ASKER, model=SCRIPT, **changes):
    return own_protocol(folder, source, {"model": model}, step_limit=5, **changes)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return run(asking(folder, blocks=2), folder / "out")


def test_the_report_adds_up_the_receipts_and_says_scripted(result):
    chains = [bodies(chain) for chain in result.glob("receipts/*")]
    replies = [body["reply"] for chain in chains for body in chain if body["kind"] == "reply"]
    (row,) = report(result)["models"]
    assert row["calls"] == len(replies) == 2 * 3 * 4
    assert row["charged_tokens"] == sum(reply["charged"] for reply in replies) > 0
    assert report(result)["labels"] == ["scripted"]
    assert "; authenticated with" in echoexam("audit", result, "--rerun").stdout


def test_a_shared_folder_has_no_key_and_is_not_authenticated(result, tmp_path):
    key = (result.parent / "out.authority/receipts.key").read_bytes().strip()
    assert not any(key in path.read_bytes() for path in result.rglob("*") if path.is_file())
    audit = answer("audit", shutil.copytree(result, tmp_path / "copy"), "--self-test")
    assert any("not authenticated" in note for note in audit["not_checked"])
    causes = {row["edit"]: row.get("rejected_as") for row in audit["self_test"]}
    assert causes["a changed charge"] == "ledger_mismatch"
    assert causes["a changed reply"] == "evidence_differs"


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("model_mismatch", lambda chain: chain[0]["provider"].update(kind="llama.cpp")),
        ("ledger_mismatch", lambda chain: chain[0]["budget"].update(episode_calls=5)),
        ("ledger_mismatch", lambda chain: [body.update(episode=3) for body in chain[1:3]]),
        ("csv_mismatch", lambda chain: [chain.pop(), chain.pop()]),
    ],
)
def test_a_rewritten_chain(result, tmp_path, code, change):
    copy = shutil.copytree(result, tmp_path / "out")
    chain = bodies(copy / CHAIN)
    for status in (0, 3):
        write_chain(copy / CHAIN, CHAIN, chain)
        renew_sums(copy)
        assert (f"{code}: " in echoexam("audit", copy, status=status).stderr) == bool(status)
        change(chain)
    shutil.copytree(result.parent / "out.authority", tmp_path / "out.authority")
    refused("receipt_forged", "audit", copy, status=3)


def test_shards_are_merged_under_one_key_or_none(result, tmp_path):
    for number in range(2):
        run(result.parent / "protocol.json", tmp_path / f"s{number}", "--shard", f"{number}/2")
    echoexam("merge", *tmp_path.glob("s*"), "--out", tmp_path / "a")
    assert "; authenticated with" in echoexam("audit", tmp_path / "a").stdout
    shutil.rmtree(tmp_path / "s1.authority")
    echoexam("merge", *tmp_path.glob("s*"), "--out", tmp_path / "b")
    assert "not authenticated" in echoexam("audit", tmp_path / "b").stdout
    assert evidence(tmp_path / "a") == evidence(tmp_path / "b") == evidence(result)


def test_a_resume_pays_for_no_call_twice(tmp_path):
    path, out = asking(tmp_path, episodes=12), tmp_path / "out"
    clean = run(path, tmp_path / "clean")
    kill_repeatedly(("run", path), out, stored_bytes(clean) // 2, 2, random.Random(3))
    assert evidence(run(path, out, "--resume")) == evidence(clean)
    echoexam("audit", out, "--rerun")


def test_the_example_locks_its_provider(tmp_path):
    path, provider = ROOT / "examples/model/protocol.json", ROOT / "examples/model/scripted.json"
    lock, out = tmp_path / "exam.lock", tmp_path / "out"
    assert "--provider" in refused("model_missing", "preflight", path, "--out", lock, status=4)
    echoexam("preflight", path, "--out", lock, "--provider", provider)
    other = save(tmp_path / "other.json", {"format": 1, "script": ["1"]})
    command = ("run", path, "--lock", lock, "--out", out, "--provider")
    assert "model.script_sha256" in refused("lock_stale", *command, other, status=3)
    assert "Verdict: none (locked, scripted)" in echoexam(*command, provider).stdout
    assert report(out)["models"][0]["provider"] == json.loads(lock.read_text())["model"]


def test_asking_without_leave_or_in_a_wrong_form_is_the_agents_failure(tmp_path):
    out = run(own_protocol(tmp_path, ASKER, episodes=1), tmp_path / "a")
    assert episodes(out)[0]["failure"] == "model_not_allowed"
    out = run(asking(tmp_path, ASKER.replace('"user"', '"god"'), episodes=1), tmp_path / "b")
    assert episodes(out)[0]["failure"] == "model_bad_request"
    assert not list(tmp_path.glob("*.authority"))
