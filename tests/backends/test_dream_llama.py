"""A campaign against the real llama-server. Its model has random weights, so only the grammar
makes the replies valid, and the verdict may be either."""

import hashlib
import json
import signal
import subprocess
import time

import pytest
from harness import COMMAND, echoexam, report
from ledgers import bodies
from tiny_model import write_provider

SHORT = ["--set", "blocks=1"]


def finish(command):
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=900)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode


@pytest.mark.parametrize("name", ["dream-v2", "dream-v3", "dream-open"])
def test_the_grammar_gives_valid_proposals_and_the_audit_needs_no_model(tmp_path, name):
    run, provider = tmp_path / "run", write_provider(tmp_path)
    status = finish([COMMAND, "run", name, *SHORT, "--provider", provider, "--out", run])
    result = report(run)
    (model,) = result["models"]
    weights = tmp_path / "tiny.gguf"
    assert model["provider"]["model_sha256"] == hashlib.sha256(weights.read_bytes()).hexdigest()
    assert (result["labels"], result["study"]["provider"]) == ([], "llama.cpp")
    proposers = json.loads((run / "study/selection-1.json").read_text())["proposers"]
    offers = [offer for offer in proposers.values() if "reply" in offer]
    assert len(offers) == model["calls"] > 0
    for offer in offers:
        assert offer["outcome"] == "ok"
        # No grammar can keep a policy of open probes from listing one twice.
        candidates = json.loads(offer["reply"])["candidates"]
        repeats = any(len(set(p["probes"])) < len(p["probes"]) for p in candidates if "probes" in p)
        assert [row["policy"] for row in offer["proposals"]] == ([] if repeats else candidates)
    weights.unlink()
    echoexam("audit", run, status=status)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=lambda how: how.name)
def test_only_a_kill_loses_a_call_and_the_report_says_so(tmp_path, how):
    run, provider = tmp_path / "run", write_provider(tmp_path)
    command = [COMMAND, "run", "dream-v2", *SHORT, "--provider", provider, "--out", run]
    chain = run / "receipts/study.jsonl"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        while child.poll() is None and not (chain.exists() and chain.read_text().count("\n") > 3):
            time.sleep(0.002)
        child.send_signal(how)
        child.stderr.read()
    before = bodies(chain)
    status = finish([*command, "--resume"])
    after = bodies(chain)
    assert after[: len(before)] == before
    assert {r["request"]["seed"] for r in after if r["kind"] == "call"} == {260922, 260923, 260924}
    outcomes = [receipt["reply"]["outcome"] for receipt in after if receipt["kind"] == "reply"]
    # On a busy machine the signal may come between two calls, and then nothing is lost.
    lost = before[-1]["kind"] == "call"
    assert (len(outcomes), outcomes.count("interrupted")) == (3, lost)
    assert not lost or how == signal.SIGKILL
    check = report(run)["claims"][1]["requirements"][0]
    assert check["holds"] != lost
    assert ("was stopped during the call" in check["detail"]) == lost
    echoexam("audit", run, status=status)
