"""How far an audit gets, what it says of that, and its self-test."""

import socket
import sys

import pytest
from exams import LEARNER, answer, own_protocol, protocol, run
from harness import episodes, refused

COMMON = {
    "no change": None,
    "a dropped episode": "episode_missing",
    "a repeated episode": "episode_repeated",
    "two swapped episodes": "episode_misplaced",
    "a changed verdict": "verdict_mismatch",
    "a changed grade": "grade_mismatch",
    "a changed threshold": "protocol_mismatch",
    "a changed threshold and a lock to match": "protocol_differs",
    "a changed lock": "lock_differs",
    "a changed page": "page_mismatch",
}
WORLD = """
import gymnasium, os

class World(gymnasium.Env):
    observation_space = gymnasium.spaces.Discrete(1 << 30)
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return START, {}

    def step(self, action):
        self.steps += 1
        return int(action), float(action), self.steps == 3, False, {}
"""


def reached(audit):
    return [level for level in ("hashes", "figures", "replay", "rerun") if audit["levels"][level]]


def causes(audit):
    return {row["edit"]: row["rejected_as"] for row in audit["self_test"] if "skipped" not in row}


def play_causes(action, reward, metric):
    return {"a changed action": action, "a changed reward": reward, "a changed metric": metric}


def own_world(folder, start):
    world = {"gymnasium": "world.py:World", "interpreter": sys.executable}
    arms = {"chance": {"agent": "random"}}
    path = protocol(folder, worlds={"own": world}, arms=arms, blocks=1, claims=[])
    (folder / "world.py").write_text(WORLD.replace("START", start))
    return run(path, folder / "out")


def test_built_in_parts_are_always_replayed_and_rerun(tmp_path):
    out = run(protocol(tmp_path), tmp_path / "out")
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    audit = answer("audit", out, "--self-test")
    assert reached(audit) == ["hashes", "figures", "replay", "rerun"]
    assert audit["not_checked"] == []
    played = play_causes("action_mismatch", "reward_mismatch", "metric_mismatch")
    assert causes(audit) == COMMON | played | {"a changed p-value": "claim_mismatch"}
    assert before == {path: path.stat().st_mtime_ns for path in out.rglob("*")}


def test_an_agent_is_rerun_only_when_asked_and_from_the_results_own_copy(tmp_path):
    out = run(own_protocol(tmp_path), tmp_path / "out")
    (tmp_path / "agent.py").unlink()
    audit = answer("audit", out, "--self-test", env={"PATH": "/no-python"})
    assert reached(audit) == ["hashes", "figures", "replay"]
    assert "--rerun" in audit["not_checked"][0]
    played = play_causes("observation_mismatch", "reward_mismatch", "metric_mismatch")
    assert causes(audit) == COMMON | played
    assert reached(answer("audit", out, "--rerun"))[-1] == "rerun"


def test_failures_and_batches_are_rerun(tmp_path):
    source = """
class Agent:
    def __init__(self, observation_space, action_space, seed): self.calls = 0
    def act_batch(self, observations, rewards):
        self.calls += 1
        assert self.calls < 7
        return [99 if self.calls == 2 and lane else 0 for lane in range(len(rewards))]
"""
    path = own_protocol(tmp_path, source, {"batch": 2}, episodes=7, step_limit=4)
    out = run(path, tmp_path / "out")
    assert {row["failure"] for row in episodes(out)} == {"", "illegal_action", "agent_crashed"}
    assert reached(answer("audit", out, "--rerun"))[-1] == "rerun"


def test_a_world_is_replayed_only_when_asked(tmp_path):
    out = own_world(tmp_path, "seed % 100")
    audit = answer("audit", out, "--self-test", env={"PATH": "/no-python"})
    assert reached(audit) == ["hashes", "figures"]
    assert "--replay" in audit["not_checked"][0]
    assert causes(audit) == COMMON | play_causes(*["evidence_differs"] * 3)
    assert "replay" in reached(answer("audit", out, "--replay", "--interpreter", sys.executable))
    # This machine's own Python lacks Gymnasium, which says nothing against the evidence.
    assert not answer("audit", out, "--replay", status=4)["sound"]


def test_a_world_that_is_not_deterministic_is_not_called_a_forgery(tmp_path):
    out = own_world(tmp_path, "int.from_bytes(os.urandom(3), 'big')")
    replay = ("audit", out, "--replay", "--interpreter", sys.executable)
    refused("world_not_deterministic", *replay, status=4)


@pytest.mark.parametrize("change", [lambda path: path.unlink(), lambda path: path.write_text("2")])
def test_an_input_kept_by_its_hash_must_be_the_same_for_a_rerun(tmp_path, change):
    weights = tmp_path / "weights"
    weights.write_text("1")
    out = run(own_protocol(tmp_path / "exam", LEARNER, {"files": [str(weights)]}), tmp_path / "out")
    answer("audit", out, "--rerun")
    change(weights)
    answer("audit", out)
    refused("input_missing", "audit", out, "--rerun", status=4)


def test_a_strangers_folder_cannot_bring_the_readers_socket_along(tmp_path, monkeypatch):
    (tmp_path / "service").mkdir()
    (tmp_path / "service/known").touch()
    path = own_protocol(tmp_path / "exam", LEARNER, {"folders": [str(tmp_path / "service")]})
    out = run(path, tmp_path / "out")
    answer("audit", out, "--rerun")
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("service/socket")
        assert "a socket" in refused("input_missing", "audit", out, "--rerun", status=4)
        refused("file_not_regular", "run", path, "--out", tmp_path / "again")


def test_an_empty_folder_is_refused_since_no_result_could_keep_it(tmp_path):
    (tmp_path / "cache/__pycache__").mkdir(parents=True)
    (tmp_path / "cache/__pycache__/old.pyc").touch()
    path = own_protocol(tmp_path, LEARNER, {"folders": ["cache"]})
    assert "holds no file" in refused("file_missing", "run", path, "--out", tmp_path / "out")


def test_a_program_is_rerun_after_an_archive_has_lost_its_mode(tmp_path):
    program = tmp_path / "agent"
    program.write_text(
        """#!/bin/sh
        read line; echo '{"v":1,"ack":0}'; read line; echo '{"v":1,"ack":1,"actions":[0]}'"""
    )
    program.chmod(0o755)
    arms = {"mine": {"command": ["./agent"]}}
    path = own_protocol(tmp_path, arms=arms, episodes=1, step_limit=1)
    out = run(path, tmp_path / "out")
    assert not episodes(out)[0]["failure"]
    (out / "inputs/files/agent").chmod(0o644)
    assert reached(answer("audit", out, "--rerun"))[-1] == "rerun"
