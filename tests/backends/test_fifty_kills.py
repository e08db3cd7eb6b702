"""One protocol gives one evidence_sha256, however it is spread out or killed."""

import random

import pytest
from exams import (
    LEARNER,
    evidence,
    kill_repeatedly,
    own_protocol,
    protocol,
    quick_python,  # noqa: F401
    run,
    stored_bytes,
)
from harness import echoexam, report
from kills import KINDS, kill_runs


def built_in(folder):
    return protocol(folder, episodes=3000)


def learning(folder):
    source = "import time\n" + LEARNER + "        time.sleep(0.004)\n"
    return own_protocol(folder, source, blocks=5, episodes=60, step_limit=20)


@pytest.mark.parametrize("write", [built_in, learning])
def test_one_job_two_jobs_five_shards_and_fifty_kills(tmp_path, write):
    path, killed = write(tmp_path), tmp_path / "killed"
    clean = run(path, tmp_path / "one", "--jobs", 1)
    run(path, tmp_path / "two", "--jobs", 2)
    shards = [run(path, tmp_path / f"shard{i}", "--shard", f"{i}/5") for i in range(5)]
    echoexam("merge", *shards, "--out", tmp_path / "merged")
    kill_repeatedly(("run", path, "--jobs", 2), killed, stored_bytes(clean), 50, random.Random(1))
    costs = report(run(path, killed, "--resume"))["costs"]
    assert 10 <= costs["interruptions"] <= 50 and costs["restarted_episodes"] >= 5
    assert {evidence(tmp_path / name) for name in ("two", "merged", "killed")} == {evidence(clean)}
    echoexam("audit", killed, "--rerun")


@pytest.mark.parametrize("kind", KINDS)
def test_a_few_of_the_kills_of_make_kills(tmp_path, kind):
    assert kill_runs(kind, tmp_path, 4, random.Random(1)) >= 1
