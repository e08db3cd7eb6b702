"""Short campaigns: interruptions, bad replies, bad protocols, forgeries and users' agents."""

import json
import shutil
import subprocess
import time

import pytest
from harness import COMMAND, ROOT, echoexam, episodes, refused, report, save
from ledgers import bodies, write_chain

GOOD = {"version": 1, "order": [2, 4, 0, 1, 3, 5], "enabled": [1] * 6, "step_budget": 12}
STAGES = [f"{kind}-{n}" for n in range(3) for kind in ("selection", "version", "archive")][1:]
CHAIN = "receipts/study.jsonl"


def reply(*policies):
    return json.dumps({"candidates": policies})


@pytest.fixture
def protocol():
    """Version 2 in two cycles of two bodies each, with a weak incumbent and one claim."""
    document = json.loads((ROOT / "protocols/dream-v2.json").read_text())
    document.update(blocks=2, episodes=40, claims=document["claims"][1:2])
    document["study"]["incumbent"]["order"] = "012345"
    return document


def run(folder, protocol, *options, status=0):
    folder.mkdir(exist_ok=True)
    path = save(folder / "protocol.json", protocol)
    echoexam("run", path, "--out", folder / "run", *options, status=status)
    return report(folder / "run")


def failed_checks(result):
    requirements = result["claims"][0]["requirements"]
    return {row["check"]: row["detail"] for row in requirements if not row["holds"]}


def calls(folder):
    return [receipt for receipt in bodies(folder / CHAIN) if receipt["kind"] == "reply"]


def test_a_campaign_resumes_from_every_stage(tmp_path, protocol):
    whole = run(tmp_path / "whole", protocol)
    receipts = (tmp_path / "whole/run" / CHAIN).read_bytes().splitlines(keepends=True)
    # (documents, receipts, examined cycles) at each moment between two durable writes.
    moments = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (2, 2, 0), (2, 3, 0), (2, 7, 0), (3, 7, 0)]
    moments += [(3, 7, 1), (4, 7, 1), (5, 7, 1), (5, 10, 1), (6, 13, 1), (7, 13, 2), (8, 13, 2)]
    for number, (documents, kept, examined) in enumerate(moments):
        folder = shutil.copytree(tmp_path / "whole", tmp_path / str(number))
        cut = folder / "run"
        (cut / "SHA256SUMS").rename(cut / "UNFINISHED")
        for name in ("report.json", "episodes.csv"):
            (cut / name).unlink()
        for name in STAGES[documents:]:
            (cut / f"study/{name}.json").unlink()
        for trace in (cut / "traces").iterdir():
            if int(trace.name.split(".")[0]) % 2 >= examined:
                trace.unlink()
        (cut / CHAIN).write_bytes(b"".join(receipts[:kept]))
        assert run(folder, protocol, "--resume")["evidence_sha256"] == whole["evidence_sha256"]
        assert (cut / CHAIN).read_bytes().splitlines(keepends=True)[:kept] == receipts[:kept]
        assert len(calls(cut)) == 6


def test_a_campaign_outlives_a_kill_after_each_document(tmp_path, protocol):
    protocol["episodes"] = 320
    whole = run(tmp_path / "whole", protocol, "--jobs", 2)
    command = [COMMAND, "run", tmp_path / "whole/protocol.json", "--out", tmp_path / "run"]
    for name in STAGES:
        with subprocess.Popen([*command, "--resume"], stdout=subprocess.DEVNULL) as child:
            while child.poll() is None and not (tmp_path / f"run/study/{name}.json").exists():
                time.sleep(0.0005)
            child.kill()
    result = run(tmp_path, protocol, "--resume", "--jobs", 1)
    assert result["costs"]["interruptions"] > 0
    assert result["evidence_sha256"] == whole["evidence_sha256"]
    assert len(calls(tmp_path / "run")) == 6
    echoexam("audit", tmp_path / "run")


def test_a_step_limit_cuts_the_exam_but_no_recording(tmp_path, protocol):
    whole = run(tmp_path / "whole", protocol)
    cut = run(tmp_path / "cut", {**protocol, "step_limit": 3}, status=1)
    assert cut["study"]["costs"]["live"]["steps"] < whole["study"]["costs"]["live"]["steps"]
    for name in ("run/study/archive-0.json", "run/study/archive-1.json"):
        one, other = (json.loads((tmp_path / top / name).read_text()) for top in ("cut", "whole"))
        assert one["batches"] == other["batches"]


def test_a_selection_cannot_be_changed_before_a_resume(tmp_path, protocol):
    run(tmp_path, protocol)
    (tmp_path / "run/SHA256SUMS").rename(tmp_path / "run/UNFINISHED")
    path = tmp_path / "run/study/selection-2.json"
    selection = json.loads(path.read_text())
    selection["selected"]["dream"]["policy"] = GOOD
    save(path, selection)
    again = ["run", tmp_path / "protocol.json", "--out", tmp_path / "run", "--resume"]
    assert "selected.dream.policy" in refused("selection_mismatch", *again, status=3)


def test_the_self_test_rejects_each_forgery_for_its_own_cause(tmp_path, protocol):
    run(tmp_path, protocol)
    audit = json.loads(echoexam("audit", tmp_path / "run", "--self-test", "--json").stdout)
    assert [row["rejected_as"] for row in audit["self_test"][-9:]] == [
        *["selection_mismatch"] * 2,
        *["version_mismatch"] * 2,
        "study_incomplete",
        "archive_mismatch",
        "receipt_missing",
        *["report_mismatch"] * 2,
    ]
    causes = {row["edit"]: row.get("rejected_as") for row in audit["self_test"]}
    assert causes["a changed charge"] == "ledger_mismatch"
    assert causes["a changed reply"] == "selection_mismatch"


def renew_sums(folder):
    names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    names.remove("SHA256SUMS")
    (folder / "SHA256SUMS").write_bytes(subprocess.check_output(["sha256sum", *names], cwd=folder))


def test_the_audit_refuses_a_rewritten_reply_and_an_added_file(tmp_path, protocol):
    run(tmp_path, protocol)
    folder = shutil.copytree(tmp_path / "run", tmp_path / "shared")
    receipts = bodies(folder / CHAIN)
    write_chain(folder / CHAIN, CHAIN, receipts)
    renew_sums(folder)
    echoexam("audit", folder)

    added = save(folder / "study/version-3.json", {"format": 1, "policy": GOOD})
    renew_sums(folder)
    refused("file_unexpected", "audit", folder, status=3)
    added.unlink()

    blind = receipts[6]["reply"]
    blind["text"] = blind["text"].replace("2,0,1,3,4,5", "2,4,0,1,3,5")
    write_chain(folder / CHAIN, CHAIN, receipts)
    renew_sums(folder)
    refused("selection_mismatch", "audit", folder, status=3)


@pytest.mark.parametrize(
    ("text", "tokens", "code"),
    [
        (reply(GOOD), 512, None),
        (f"```json\n{reply(GOOD)}\n```", 512, "json_syntax"),
        (reply(GOOD)[:-2], 512, "json_syntax"),
        (reply(GOOD) + " " * 400, 100, "reply_truncated"),
        (reply(GOOD) + " " * 8192, 4000, "reply_too_large"),
        (reply(GOOD, {**GOOD, "order": [0] * 6}), 512, "bad_policy"),
        (reply(GOOD, {**GOOD, "step_budget": 12.5}), 512, "wrong_type"),
        (reply(GOOD).replace("{", '{"candidates": [], ', 1), 512, "json_duplicate_key"),
        (reply(*[GOOD] * 5), 512, "bad_reply"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_reply_is_kept_and_rejected_whole(tmp_path, protocol, text, tokens, code):
    protocol["blocks"] = 1
    protocol["study"]["model"]["output_tokens"] = tokens
    provider = save(tmp_path / "provider.json", {"format": 1, "script": [text]})
    result = run(tmp_path, protocol, "--provider", provider, status=1 if code else 0)
    stored = json.loads((tmp_path / "run/study/selection-1.json").read_text())
    first = stored["proposers"]["initial"]
    assert (stored["provider"], result["labels"]) == ("scripted", ["scripted"])
    assert (first["rejected"], len(first["proposals"])) == (code, 0 if code else 1)
    assert first["reply"].rstrip() == text.rstrip()
    assert stored["selected"]["no-selection"]["from"] == ("incumbent" if code else "initial")
    assert code is None or code in failed_checks(result)["proposals"]


def test_a_call_that_was_refused_is_not_called_truncated(tmp_path, protocol):
    protocol["study"]["model"]["input_tokens"] = 100
    detail = failed_checks(run(tmp_path, protocol, status=1))["proposals"]
    assert detail.endswith("initial (outcome prompt_too_long) was rejected as reply_missing")


def test_a_selection_below_a_floor_is_not_promoted(tmp_path, protocol):
    protocol["arms"]["planner"] = {"agent": "planner"}
    protocol["study"]["floors"].append("planner")
    result = run(tmp_path, protocol, status=1)
    assert failed_checks(result) == {"promotion": "cycle 1: it ranks below planner"}
    assert result["study"]["cycles"][1]["incumbent"]["policy"] == "012345, budget 8"
    assert result["study"]["final_policy"] == "012345, budget 8"


def test_a_broken_invariant_and_a_differing_replay_fail_their_checks(tmp_path, protocol):
    protocol["step_limit"] = 9
    failed = failed_checks(run(tmp_path, protocol, status=1))
    assert set(failed) == {"promotion", "clean", "replay"}


def test_an_exam_on_a_known_body_is_not_fresh(tmp_path, protocol):
    protocol["claims"][0]["require"] = [{"check": "fresh"}]
    run(tmp_path / "fresh", protocol)
    protocol["worlds"]["body"]["bodies"][2] = "70/57"
    assert failed_checks(run(tmp_path, protocol, status=1))["fresh"].startswith("cycle 2: 20 cases")


def test_a_campaign_needs_no_model(tmp_path, protocol):
    study = protocol["study"]
    del study["calls"], study["model"], study["call_seeds"]
    study["selections"] = [{"arm": "dream", "from": ["controls"]}, {"arm": "incumbent", "from": []}]
    result = run(tmp_path, protocol)
    assert (result["labels"], result["study"]["provider"]) == ([], None)
    echoexam("audit", tmp_path / "run", "--self-test")


def test_a_users_agent_sits_the_campaigns_exam_over_the_wire(tmp_path, protocol):
    shutil.copy(ROOT / "examples/body/agent.py", tmp_path)
    protocol["arms"]["mine"] = {"python": "agent.py:Agent"}
    assert any("fixed order" in line for line in run(tmp_path, protocol)["limitations"])
    rows = episodes(tmp_path / "run")
    mine, dream = (
        [(row["success"], row["steps"]) for row in rows if row["arm"] == arm]
        for arm in ("mine", "dream")
    )
    assert mine == dream
    assert len(mine) == 80


def test_a_users_agent_that_guesses_is_judged_wrong(tmp_path, protocol):
    source = (
        "class Agent:\n    def __init__(self, *a, **k): pass\n    def act(self, o, r): return 7"
    )
    (tmp_path / "agent.py").write_text(source)
    protocol["blocks"] = 1
    protocol["arms"]["mine"] = {"python": "agent.py:Agent"}
    failed = failed_checks(run(tmp_path, protocol, status=1))
    assert failed == {"clean": "cycle 1: in 16 cases mine gave a wrong answer"}


def test_the_example_agent_is_green(tmp_path):
    echoexam("run", ROOT / "examples/body/protocol.json", "--out", tmp_path / "run")


@pytest.mark.parametrize(
    ("policy", "place"),
    [
        ('\ufeff{\r\n  "order": "450123"\r\n}\r\n', None),
        ('{"order": [0, 1, 2, 3, 4, 4]}', "order[5]"),
        ('{"order": "450123",\n"step_budget": 13}', "line 2, step_budget"),
        ('{"order": "450123", "enabled": [1, 1, 1, 1, 1, 0.5]}', "enabled[5]"),
        ('{"oder": "450123"}', 'nearest valid key is "order"'),
        ('{"probes": ["0", "013"]}', "probes[1]"),
    ],
)
def test_a_policy_file_is_read_or_its_faulty_field_is_named(tmp_path, protocol, policy, place):
    (tmp_path / "policy.json").write_text(policy, newline="")
    protocol["arms"]["mine"] = {"agent": "diagnoser", "policy": "policy.json"}
    if place is None:
        arms = run(tmp_path, protocol)["study"]["cycles"][0]["arms"]
        assert (arms["mine"]["policy"], arms["mine"]["replay_differs"]) == ("450123", 0)
        echoexam("audit", tmp_path / "run")
        return
    path = save(tmp_path / "protocol.json", protocol)
    message = echoexam("run", path, "--out", tmp_path / "run", status=2).stderr
    assert "policy.json" in message
    assert place in message
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ("study.selections.0.arm=draem", "unknown_arm", '"dream"'),
        ("study.selections.0.arm=fixed", "study_unsuited", "study.selections[0].arm"),
        ("study.selections.1.arm=dream", "bad_study", "study.selections[1].arm"),
        ("study.selections.0.from.1=feedbak", "unknown_proposer", '"feedback"'),
        ("study.floors.1=fixd", "unknown_arm", "study.floors[1]"),
        ("study.floors=[]", "out_of_range", "study.floors"),
        ("study.calls.0.prompt=feedback", "bad_study", "study.calls[0].prompt"),
        ("study.calls.1.name=controls", "bad_name", "study.calls[1].name"),
        ("study.calls.1.name=incumbent", "bad_name", "study.calls[1].name"),
        ("study.model=null", "bad_study", "study.calls"),
        ("study.history.1.bodies.2=86-52", "bad_body", "study.history[1].bodies[2]"),
        ("study.history=[]", "out_of_range", "study.history"),
        ('study.controls.3.order="01234567"', "bad_policy", "study.controls[3]"),
        ("study.incumbent.step_budget=3", "out_of_range", "study.incumbent.step_budget"),
        ('study.annealing={"seed":1,"restarts":1,"tries":1}', "bad_study", "study.annealing"),
        ('worlds.other={"id":"DreamBody-v0"}', "study_unsuited", "one world"),
        ("blocks=4", "out_of_range", "lists 960 cases"),
    ],
)
def test_a_faulty_study_is_refused_before_anything_is_written(tmp_path, change, code, words):
    assert words in refused(code, "run", "dream-v2", "--set", change, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_archive_past_its_limit_and_a_missing_model_are_refused(tmp_path):
    start = ["run", "dream-v2", "--out", tmp_path / "run"]
    message = refused("out_of_range", *start, "--set", "blocks=29", "--set", "episodes=20")
    assert "33 batches" in message
    refused("model_missing", *start, "--set", "study.model.script=null", status=4)
    assert not (tmp_path / "run").exists()
