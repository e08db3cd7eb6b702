"""Gymnasium environments as worlds, through the command."""

import subprocess
import sys

import gymnasium
import pytest
from harness import echoexam, episodes, refused
from own_code import agent, bare_python, play, write_protocol
from own_code import gymnasium_world as world

REPLAY = ("--replay", "--interpreter", sys.executable)
CHANCE = {"chance": {"agent": "random"}}


def run(folder, source, **entry):
    entry = {"gymnasium": "world.py:World", **entry}
    return (
        "run",
        write_protocol(folder, CHANCE, entry, {"world.py": source}),
        "--out",
        folder / "out",
    )


def rows_of(folder, source, **entry):
    echoexam(*run(folder, source, **entry))
    return episodes(folder / "out")


def test_a_world_of_the_minigrid_package_plays_as_the_built_in_one(tmp_path):
    source = agent(
        "self.heard = zlib.crc32(observation['mission'].encode(), self.heard)\n"
        "return self.heard % 7 % 4",
        init="self.heard = 0",
        top="import zlib",
    )
    name = "MiniGrid-Fetch-5x5-N2-v0"
    worlds = {"package": {"gymnasium": f"minigrid:{name}"}, "ours": {"id": name}}
    theirs, ours = (
        [
            (row["steps"], row["return"], row["failure"])
            for row in play(tmp_path / key, source, world=entry, episodes=6)
        ]
        for key, entry in worlds.items()
    )
    assert theirs == ours and len(set(ours)) > 3


def test_cartpole_gives_the_returns_of_a_plain_loop(tmp_path):
    policy = "int(observation[2] > 0)"
    rows = play(
        tmp_path,
        agent(f"return {policy}"),
        world={"gymnasium": "CartPole-v1"},
        blocks=2,
        episodes=5,
    )
    plain = gymnasium.make("CartPole-v1")
    for row in rows:
        observation, _ = plain.reset(seed=int(row["seed"]))
        total, ended = 0.0, False
        while not ended:
            action = eval(policy, {"observation": observation})
            observation, reward, terminated, truncated, _ = plain.step(action)
            total, ended = total + reward, terminated or truncated
        assert float(row["return"]) == total
    assert len(rows) == 10 and len({row["return"] for row in rows}) > 3
    echoexam("audit", tmp_path / "out", *REPLAY)


EVERY_SPACE = """Dict([
    ("word", Text(6, min_length=0, charset='ab"\\\\é')),
    ("count", Discrete(5, start=-2)),
    ("group", Tuple([
        MultiDiscrete([[2, 3], [4, 5]], start=[[0, -1], [1, 2]]),
        MultiBinary(3),
        Box(numpy.float32([-numpy.inf, 0.1]), numpy.float32([1, numpy.inf])),
        Box(-2**63, 2**63 - 1, (2,), numpy.int64),
        Box(0, 255, (4, 4, 3), numpy.uint8),
        Box(-1, 1, (), numpy.float16),
    ])),
])"""


@pytest.mark.parametrize("kind", ["single", "batch", "no numpy"])
def test_every_space_travels_both_ways(tmp_path, kind):
    """The agent echoes its observation, and the world pays only for an exact echo."""
    source = world(
        spaces=f"[{EVERY_SPACE}] * 2",
        reset="self.observation_space.seed(seed)",
        observation="(setattr(self, 'shown', self.observation_space.sample()) or self.shown)",
        step="reward = int(gymnasium.utils.env_checker.data_equivalence("
        "action, {**self.shown, 'count': int(self.shown['count'])}, exact=True))",
    )
    source = "import gymnasium.utils.env_checker" + source
    same = f"assert observation_space == action_space == {EVERY_SPACE}".replace("\n", " ")
    arm, init, top = {}, same, "import numpy\nfrom gymnasium.spaces import *"
    if kind == "no numpy":
        arm, top = {"interpreter": bare_python(tmp_path / "env")}, ""
        init = "assert action_space.sample()['group'][0][1][1] in range(2, 7)"
    echo = agent("return observation", init, "def act_batch(self, batch):\n    return batch", top)
    arm = {"batch": 3} if kind == "batch" else arm
    files = {"world.py": source}
    rows = play(tmp_path, echo, arm, {"gymnasium": "world.py:World"}, files, episodes=4)
    assert [(row["failure"], row["return"]) for row in rows] == [("", "3")] * 4


def test_ids_arguments_wrappers_and_the_step_limit(tmp_path):
    wrappers = [{"python": "gymnasium.wrappers:ClipReward", "arguments": {"max_reward": 4}}]
    entry = {"gymnasium": "world.py:Lab/Mine-v0", "arguments": {"gain": 5}}
    assert rows_of(tmp_path / "id", world(), **entry)[0]["return"] == "10"
    assert rows_of(tmp_path / "wrapped", world(), **entry, wrappers=wrappers)[0]["return"] == "8"
    assert rows_of(tmp_path / "cut", world(), max_steps=1)[0]["steps"] == "1"


def test_metrics_and_success_come_from_info(tmp_path):
    source = world(
        "info = {'x': numpy.int8([2, 7, 4][self.time - 1]), 'a': {'won': self.time > 2}}"
    )
    metrics = {take: {"info": "x", "take": take} for take in ("sum", "min", "max")}
    row = rows_of(tmp_path, source, success="a.won", metrics={"x": {}, "never": {}, **metrics})[1]
    columns = ("success", "x", "sum", "min", "max", "never")
    assert [row[name] for name in columns] == ["1", "4", "13", "2", "7", ""]


def test_a_replay_tells_a_world_that_is_not_deterministic(tmp_path):
    rows_of(tmp_path / "seeded", world("reward = self.np_random.random()"))
    echoexam("audit", tmp_path / "seeded/out", *REPLAY)
    rows_of(tmp_path / "loose", world("reward = os.urandom(4)[0] + os.urandom(4)[0] / 256"))
    echoexam("audit", tmp_path / "loose/out")
    refused("world_not_deterministic", "audit", tmp_path / "loose/out", *REPLAY, status=4)


def test_an_audit_runs_a_strangers_world_only_in_the_sandbox(tmp_path):
    """The world leaves a mark in this test's folder, wherever it can see that."""
    mark = tmp_path / "mark"
    source = world() + f"\nif os.path.isdir('{tmp_path}'): open('{mark}', 'w').close()"
    rows_of(tmp_path, source)
    inputs = next((tmp_path / "out/inputs").rglob("world.py")).parent
    for flags in ((), REPLAY, (*REPLAY, "--rerun")):
        echoexam("audit", tmp_path / "out", *flags, cwd=inputs)
    assert not mark.exists()
    subprocess.run([sys.executable, inputs / "world.py"], check=True)
    assert mark.exists()


def test_fresh_drops_what_outlasts_a_reset(tmp_path):
    source = world("reward = self.episodes")
    assert [row["return"] for row in rows_of(tmp_path / "kept", source)] == ["3", "6"]
    assert [row["return"] for row in rows_of(tmp_path / "new", source, fresh=True)] == ["3", "3"]


@pytest.mark.parametrize(
    ("source", "entry", "status", "code", "words"),
    [
        (world(), {"gymnasium": "CartPol-v1"}, 2, "world_crashed", "CartPole"),
        (world(), {"gymnasium": "world.py"}, 2, "bad_reference", "file.py:Name"),
        (world(), {"arguments": {"gian": 1}}, 2, "world_crashed", "gian"),
        (world(), {"metrics": {"steps": {}}}, 2, "bad_name", "already a column"),
        (world(), {"return": {"low": 1, "high": 0}}, 2, "out_of_range", "swap"),
        (world(spaces="Sequence(Discrete(2)), Discrete(2)"), {}, 2, "world_crashed", "wrappers"),
        (world("return 0, 0, True, {}"), {}, 4, "world_crashed", "returned 4 values"),
        (world(spaces="print, print"), {}, 2, "world_crashed", "PettingZoo"),
        (world("1 / 0"), {}, 4, "world_crashed", "ZeroDivisionError"),
        (world("reward = float('nan')"), {}, 4, "world_crashed", "must be finite"),
        (world("info = {'x': 'a'}"), {"metrics": {"x": {}}}, 4, "world_crashed", "not one number"),
        (world(observation="[1, 2]"), {}, 4, "world_bad_answer", "shape"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_worlds_failure_stops_the_run(tmp_path, source, entry, status, code, words):
    assert words in refused(code, *run(tmp_path, source, **entry), status=status)
