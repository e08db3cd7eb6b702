"""What is found before a run, and where its warnings go."""

import json
import sys

import pytest
import second_auditor
from exams import Exam, answer, protocol, run
from harness import echoexam, episodes, refused, report
from own_code import agent, write_protocol

WORLD = """
import gymnasium, numpy

class World(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Discrete(2)

    def __init__(self):
        self.resets, self.dice = 0, numpy.random.default_rng(1)
        self.luck = numpy.random.default_rng().random()

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.resets += 1
        {reset}
        return 0, {{}}

    def step(self, action):
        return 0, float({reward}), True, False, {{}}
"""
SEEDED = "self.np_random.random()"
CHANCE = {"chance": {"agent": "random"}}


def world_protocol(folder, reward=SEEDED, reset="pass", entry=(), arms=CHANCE, files=(), **members):
    files = {"world.py": WORLD.format(reward=reward, reset=reset), **dict(files)}
    world = {"gymnasium": "world.py:World", **dict(entry)}
    return write_protocol(folder, arms, world, files, episodes=4, **members)


@pytest.mark.parametrize(
    ("reward", "entry", "finding"),
    [
        (SEEDED, {}, None),
        ("1", {}, None),
        (SEEDED + " + self.resets", {}, "keeps state past reset: a trial seed"),
        (SEEDED + " + self.resets", {"fresh": True}, None),
        ("self.dice.random()", {}, "every block repeats"),
        ("self.dice.random()", {"fresh": True}, "every trial seed gave the same"),
        (SEEDED + " + self.luck", {}, "not deterministic"),
        ("1 / 0", {}, "failed in a trial"),
    ],
)
def test_the_trial_names_a_worlds_fault(tmp_path, reward, entry, finding):
    warnings = answer("validate", world_protocol(tmp_path, reward, entry=entry)).get("warnings", [])
    assert [finding in warning for warning in warnings] == ([True] if finding else [])


def test_the_run_goes_on_and_its_replay_claims_no_more_than_it_showed(tmp_path):
    path, out = world_protocol(tmp_path, "self.resets"), tmp_path / "out"
    printed = echoexam("run", path, "--out", out).stderr
    (warning,) = report(out)["warnings"]
    assert printed == f"echoexam: warning: {warning}\n" and '"fresh": true' in warning
    assert [float(row["return"]) for row in episodes(out)] == [1, 2, 3, 4]
    audit = answer("audit", out, "--replay", "--interpreter", sys.executable)
    assert "from their seeds" not in " ".join(audit["checks"])
    assert "follow from their seeds" in " ".join(audit["not_checked"])


def test_a_warning_is_printed_by_each_command_and_kept_once(tmp_path):
    idle = {"chance": {"agent": "random", "model": {"script": ["unheard"]}}}
    path = protocol(tmp_path, arms=idle, claims=[])
    shards = [("run", "--out", tmp_path / f"s{i}", "--shard", f"{i}/2") for i in range(2)]
    checks = [("validate",), ("preflight", "--out", tmp_path / "lock"), ("run", "--dry-run")]
    for command, *options in checks + shards:
        assert echoexam(command, path, *options).stderr.count("never calls") == 1
    (tmp_path / "s0/UNFINISHED").touch()
    run(path, tmp_path / "s0", "--shard", "0/2", "--resume")
    merged = answer("merge", tmp_path / "s0", tmp_path / "s1", "--out", tmp_path / "out")
    assert len(json.loads((tmp_path / "out/run.json").read_text())["warnings"]) == 1
    assert "scripted" not in merged["labels"]
    echoexam("audit", tmp_path / "out")


def test_a_world_of_narrow_seeds_plays_under_a_seal(tmp_path):
    narrow = {"reset": "numpy.random.seed(seed)", "entry": {"success": "terminated"}}
    exam = Exam(world_protocol(tmp_path, seeds="sealed", **narrow))
    assert json.loads(exam.lock.read_text())["seed_bits"] == {"world": 32}
    echoexam(*exam.command("out"))
    assert all(2**8 < int(row["seed"]) < 2**32 for row in episodes(tmp_path / "out"))
    echoexam("audit", tmp_path / "out", "--replay", "--interpreter", sys.executable)
    second_auditor.audit(tmp_path / "out")
    exam.lock.write_text(exam.lock.read_text().replace('"world": 32', '"world": 1'))
    refused("out_of_range", "seal", "new", tmp_path / "other", "--lock", exam.lock)


def test_seeds_stay_narrow_when_a_run_or_a_merge_is_resumed(tmp_path):
    exam = Exam(world_protocol(tmp_path, seeds="sealed", reset="numpy.random.seed(seed)"))
    assert json.loads(exam.lock.read_text())["seed_bits"] == {"world": 32}
    shard, out = tmp_path / "shard", tmp_path / "out"
    echoexam(*exam.command("shard", "--shard", "0/1"))
    played = (shard / "traces/000000.zst").read_bytes()
    (shard / "traces/000000.zst").unlink()
    (shard / "UNFINISHED").touch()
    echoexam(*exam.command("shard", "--shard", "0/1", "--resume"))
    assert (shard / "traces/000000.zst").read_bytes() == played
    merge = ("merge", shard, "--seal", exam.seal, "--out", out)
    assert answer(*merge) == answer(*merge, "--resume")


@pytest.mark.parametrize("fault", [{"reset": "[0, 1][seed]"}, {"reward": "1 / 0"}])
def test_a_world_that_fails_at_once_gets_no_lock_for_a_seal(tmp_path, fault):
    path = world_protocol(tmp_path, seeds="sealed", **fault)
    refused("world_crashed", "preflight", path, "--out", tmp_path / "lock")


def test_an_agent_that_cannot_start_in_a_later_world_gets_none_either(tmp_path):
    worlds = {"grid": {"id": "MiniGrid-Empty-5x5-v0"}, "board": {"board": "MiniGrid-Empty-5x5-v0"}}
    path = write_protocol(
        tmp_path,
        {"mine": {"python": "agent.py:Agent"}},
        files={"agent.py": agent(init="observation_space['mission']")},
        worlds=worlds,
    )
    assert "does not start in the world board" in echoexam("validate", path).stderr
    failure = echoexam("validate", path, "--set", "seeds=sealed", status=2).stderr
    assert "world board, arm mine" in failure


def test_validate_refuses_what_a_run_would(tmp_path):
    refused("agent_unsuited", "validate", world_protocol(tmp_path, arms={"a": {"agent": "prior"}}))
    arms = {"mine": {"python": "agent.py:Agent", "folders": ["data"]}}
    path = write_protocol(tmp_path, arms, files={"agent.py": agent(), "data/first": ""})
    echoexam("validate", path)
    for number in range(1500):
        (tmp_path / f"data/{number}").touch()
    refused("inputs_too_large", "validate", path)
