"""Whole runs whose agent calls the real llama-server."""

import hashlib
import json
import os
import signal
import time
from pathlib import Path

import pytest
from exams import answer, evidence, own_protocol, quick_python, running, stored_bytes  # noqa: F401
from harness import ROOT, echoexam, episodes, refused, report, save
from processes import running_with
from tiny_model import write_provider

PROTOCOL = ROOT / "examples/model/protocol.json"


def server_of(job, model):
    children = " ".join(p.read_text() for p in Path(f"/proc/{job.pid}/task").glob("*/children"))
    return next(
        int(pid)
        for pid in children.split()
        if str(model) in Path(f"/proc/{pid}/cmdline").read_text()
    )


def test_the_model_is_locked_charged_and_not_needed_for_an_audit(tmp_path):
    provider, model = write_provider(tmp_path), tmp_path / "tiny.gguf"
    lock, out = tmp_path / "exam.lock", tmp_path / "out"
    echoexam("preflight", PROTOCOL, "--provider", provider, "--out", lock)
    command = ("run", PROTOCOL, "--provider", provider, "--lock", lock, "--out")
    echoexam(*command, out)
    (row,) = report(out)["models"]
    assert row["provider"]["model_sha256"] == hashlib.sha256(model.read_bytes()).hexdigest()
    assert row["calls"] == sum(int(e["steps"]) for e in episodes(out) if e["arm"] == "model")
    assert row["charged_tokens"] == row["input_tokens"] + row["output_tokens"] > 0
    assert report(out)["labels"] == []

    with model.open("ab") as file:
        file.write(bytes(32))
    assert "model.model_sha256" in refused("lock_stale", *command, tmp_path / "b", status=3)
    assert not running_with(str(model))
    model.unlink()
    assert answer("audit", out, "--rerun")["levels"]["rerun"]


@pytest.mark.parametrize("victim", ["run", "server"])
def test_a_run_outlives_a_kill_and_the_server_does_not(tmp_path, victim):
    provider, model, out = write_provider(tmp_path), tmp_path / "tiny.gguf", tmp_path / "out"
    command = ("run", PROTOCOL, "--provider", provider, "--set", "episodes=8", "--out", out)
    with running(*command, "--jobs", 1, until=lambda: stored_bytes(out, "receipts") > 9000) as job:
        if victim == "server":
            os.kill(server_of(job, model), signal.SIGKILL)
            assert "--resume" in job.communicate()[1]
            assert job.returncode == 4
    deadline = time.monotonic() + 60
    while running_with(str(model)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    echoexam(*command, "--resume")
    (row,) = report(out)["models"]
    assert row["calls"] == sum(int(e["steps"]) for e in episodes(out) if e["arm"] == "model")
    assert row["failed_calls"] <= (victim == "run")
    assert answer("audit", out, "--rerun")["levels"]["rerun"]


SAMPLER = """
class Agent:
    def __init__(self, observation_space, action_space, seed, complete):
        self.complete, self.seed = complete, seed

    def act(self, observation):
        question = {"role": "user", "content": f"{self.seed}" + "Z" * 400}
        self.complete({"messages": [question], "temperature": 1})
        return 0
"""


def with_arguments(folder, *arguments):
    provider = write_provider(folder)
    return save(provider, json.loads(provider.read_text()) | {"arguments": arguments})


def test_neither_variables_nor_the_machines_memory_change_what_is_locked(tmp_path):
    path = own_protocol(
        tmp_path, SAMPLER, {"model": {"output_tokens": 12}}, episodes=1, step_limit=1
    )
    command = ("run", path, "--provider", with_arguments(tmp_path, "--threads", "1"), "--out")
    echoexam(*command, tmp_path / "a")
    variables = {**os.environ, "LLAMA_ARG_TOP_K": "1"}
    assert "LLAMA_ARG_TOP_K" in echoexam(*command, tmp_path / "b", env=variables).stderr
    assert evidence(tmp_path / "a") == evidence(tmp_path / "b")
    assert "context_tokens" not in report(tmp_path / "a")["models"][0]["provider"]
    with_arguments(tmp_path, "--threads", "1", "--ctx-size", "1024")
    echoexam(*command, tmp_path / "c")
    assert report(tmp_path / "c")["models"][0]["provider"]["context_tokens"] == 1024


def test_cells_do_not_overfill_the_context_that_slots_share(tmp_path):
    arm = {"model": {"output_tokens": 200}}
    path = own_protocol(tmp_path, SAMPLER, arm, blocks=4, episodes=1, step_limit=3)
    provider = with_arguments(tmp_path, "--threads", "1", "--ctx-size", "1024")
    echoexam("run", path, "--provider", provider, "--jobs", 4, "--out", tmp_path / "out")
    (row,) = report(tmp_path / "out")["models"]
    assert (row["calls"], row["failed_calls"]) == (12, 0)
