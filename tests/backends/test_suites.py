"""MuJoCo, Atari and Metaworld by their usual ids, with no glue and the default limits."""

import json
import subprocess

import numpy
from harness import TOOLS, echoexam, episodes, save
from PIL import Image

PYTHON = TOOLS / "suites/bin/python"

# Its actions depend on every bit of the observation, and half of the continuous ones are clipped.
AGENT = """
import zlib, numpy
class Agent:
    def __init__(self, observation_space, action_space, seed):
        self.space = action_space
    def act(self, observation):
        generator = numpy.random.default_rng(zlib.crc32(observation.tobytes()))
        if self.space.shape:
            return generator.uniform(-2, 2, self.space.shape).astype("float32")
        return generator.integers(self.space.n)
"""

PLAIN_LOOP = """
import json, ale_py, gymnasium, metaworld, numpy
from agent import Agent
def play(world, seed):
    agent, total, ended = Agent(None, world.action_space, 0), 0.0, False
    observation, _ = world.reset(seed=seed)
    while not ended:
        action = agent.act(observation)
        action = action.clip(-1, 1) if action.shape else action
        observation, reward, terminated, truncated, _ = world.step(action)
        total, ended = total + float(reward), terminated or truncated
    return total
returns = []
for name in ("HalfCheetah-v5", "ALE/Pong-v5"):
    world = gymnasium.make(name)
    returns += [play(world, seed) for seed in (1, 2)]
for seed in (1, 2):
    returns.append(play(gymnasium.make("Meta-World/MT1", env_name="reach-v3", seed=seed), seed))
print(json.dumps(returns))
"""


def test_returns_equal_a_plain_loops_and_replay(tmp_path, monkeypatch):
    monkeypatch.setenv("ECHOEXAM_PYTHON", str(PYTHON))
    reach = {"gymnasium": "Meta-World/MT1", "arguments": {"env_name": "reach-v3"}, "fresh": True}
    document = {
        "format": 1,
        "worlds": {
            "cheetah": {"gymnasium": "HalfCheetah-v5", "illegal": "clip"},
            "pong": {"gymnasium": "ALE/Pong-v5"},
            "reach": {**reach, "illegal": "clip"},
        },
        "arms": {"mine": {"python": "agent.py:Agent"}},
        "blocks": 1,
        "episodes": 2,
        "seeds": {"first": 1},
    }
    (tmp_path / "agent.py").write_text(AGENT)
    echoexam("run", save(tmp_path / "protocol.json", document), "--out", tmp_path / "out")
    printed = subprocess.check_output([PYTHON, "-c", PLAIN_LOOP], cwd=tmp_path, text=True)
    returns = [float(row["return"]) for row in episodes(tmp_path / "out")]
    assert returns == json.loads(printed.splitlines()[-1]) and len(set(returns)) >= 5
    echoexam("audit", tmp_path / "out", "--replay")


def test_mujoco_and_atari_are_drawn_with_no_display(tmp_path, monkeypatch):
    monkeypatch.setenv("ECHOEXAM_PYTHON", str(PYTHON))
    ids = {"cheetah": "HalfCheetah-v5", "pong": "ale_py:ALE/Pong-v5"}
    worlds = {name: {"gymnasium": id, "max_steps": 2} for name, id in ids.items()}
    document = {"format": 1, "worlds": worlds, "blocks": 1, "episodes": 1}
    protocol = save(tmp_path / "p.json", {**document, "arms": {"random": {"agent": "random"}}})
    for name, size in (("cheetah", (480, 480)), ("pong", (160, 210))):
        gif = tmp_path / f"{name}.gif"
        echoexam("play", name, "--protocol", protocol, "--agent", "random", "--gif", gif)
        with Image.open(gif) as film:
            assert (film.n_frames, film.size) == (3, size)
            assert numpy.array(film.convert("RGB")).std() > 10
