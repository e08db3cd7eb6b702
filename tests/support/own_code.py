"""Writes small protocols around the user's own agents and worlds, and runs them."""

import sys
import textwrap
import venv

from harness import echoexam, episodes, save

GRID = {"id": "MiniGrid-Empty-5x5-v0"}


def agent(act="return 0", init="pass", more="", top=""):
    """The source of a class Agent, from the bodies of its methods."""

    def body(text, depth):
        return textwrap.indent(textwrap.dedent(text).strip(), "    " * depth)

    return (
        f"import os, sys, time\n{body(top, 0)}\nclass Agent:\n"
        "    def __init__(self, observation_space, action_space, seed, **arguments):\n"
        f"{body(init, 2)}\n"
        f"    def act(self, observation, reward):\n{body(act, 2)}\n{body(more, 1)}\n"
    )


def gymnasium_world(step="", reset="", spaces="Discrete(2), Discrete(2)", observation="0"):
    """The source of a class World whose episodes last three steps."""
    return f"""
import gymnasium, numpy, os
from gymnasium.spaces import *

class World(gymnasium.Env):
    def __init__(self, gain=1):
        self.observation_space, self.action_space = {spaces}
        self.gain, self.episodes = gain, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time, self.episodes = 0, self.episodes + 1
        {reset}
        return {observation}, {{}}

    def step(self, action):
        self.time += 1
        reward, info = self.gain, {{}}
        {step}
        return {observation}, reward, self.time == 3, False, info

gymnasium.register("Lab/Mine-v0", World, max_episode_steps=2)
"""


def write_protocol(folder, arms, world=GRID, files=(), **members):
    """Python runs in this interpreter's environment, unless an entry names another."""

    def placed(entry):
        own = "python" in entry or "gymnasium" in entry
        return {"interpreter": sys.executable, **entry} if own else entry

    folder.mkdir(parents=True, exist_ok=True)
    for name, text in dict(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    document = {
        "format": 1,
        "title": "A test",
        "worlds": {"world": placed(world)},
        "arms": {name: placed(arm) for name, arm in arms.items()},
        "blocks": 1,
        "episodes": 2,
        "seeds": {"first": 987654321, "block_stride": 1000},
        **members,
    }
    return save(folder / "protocol.json", document)


def play(folder, source, arm=(), world=GRID, files=(), **members):
    """Runs one Python arm, and returns the rows of episodes.csv."""
    arms = {"mine": {"python": "agent.py:Agent", **dict(arm)}}
    protocol = write_protocol(folder, arms, world, {"agent.py": source, **dict(files)}, **members)
    echoexam("run", protocol, "--out", folder / "out")
    return episodes(folder / "out")


def bare_python(folder):
    """The interpreter of a new venv that has only the standard library."""
    venv.create(folder, symlinks=True)
    return str(folder / "bin/python")
