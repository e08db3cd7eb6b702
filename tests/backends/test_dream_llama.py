"""A campaign against the real llama-server. Its model has random weights, so only the grammar
makes the replies valid, and the verdict may be either."""

import hashlib
import json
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


def test_after_a_kill_the_model_is_not_asked_the_same_again(tmp_path):
    run, provider = tmp_path / "run", write_provider(tmp_path)
    command = [COMMAND, "run", "dream-v2", *SHORT, "--provider", provider, "--out", run]
    chain = run / "receipts/study.jsonl"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None and not (chain.exists() and chain.read_text().count("\n") > 3):
            time.sleep(0.002)
        child.kill()
    before = bodies(chain)
    status = finish([*command, "--resume"])
    after = bodies(chain)
    assert after[: len(before)] == before
    assert [r["request"]["seed"] for r in after if r["kind"] == "call"] == [260922, 260923, 260924]
    outcomes = [receipt["reply"]["outcome"] for receipt in after if receipt["kind"] == "reply"]
    assert outcomes.count("interrupted") == (before[-1]["kind"] == "call")
    echoexam("audit", run, status=status)
