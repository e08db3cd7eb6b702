"""A program that was written for the stored conversation must go on working."""

import shutil

import pytest
from harness import ROOT, echoexam, episodes, report
from own_code import write_protocol

# It gives each stored answer to the stored frame, or to a line that holds all of the stored one.
PROGRAM = """
import json, sys
def read(source):
    first = source.read(1)
    if first != bytes([2]):
        return first + source.readline()
    head = first + source.read(15)
    return head + source.read(int.from_bytes(head[12:], "little"))
stored = open("conversation", "rb")
while message := read(stored):
    heard = read(sys.stdin.buffer)
    assert message == heard or json.loads(message).items() <= json.loads(heard).items(), heard
    sys.stdout.buffer.write(read(stored))
    sys.stdout.flush()
"""

WORLD = """
import gymnasium
from gymnasium.spaces import *

class World(gymnasium.Env):
    observation_space = Dict(b=MultiBinary(2), d=Discrete(3, start=1), m=MultiDiscrete([2, 3]))
    action_space = Tuple([Box(-1, 1, (1,)), Text(2, charset="ab")])
    seen = {"b": [0, 1], "d": 2, "m": [1, 2]}

    def reset(self, *, seed=None, options=None):
        return self.seen, {}

    def step(self, action):
        return self.seen, 1, False, True, {"done": action[0][0] * len(action[1])}
"""


@pytest.mark.parametrize("sample", ["wire.jsonl", "wire-frames-2.bin"])
def test_the_stored_conversation_still_plays(tmp_path, sample):
    shutil.copy(ROOT / "tests/samples" / sample, tmp_path / "conversation")
    files = {"program.py": PROGRAM, "world.py": WORLD}
    arm = {
        "command": ["python3", "program.py"],
        "files": ["program.py", "conversation"],
        "arguments": {"k": 1},
        "batch": 2,
    }
    world = {"gymnasium": "world.py:World", "metrics": {"done": {}}}
    protocol = write_protocol(tmp_path, {"a": arm}, world, files)
    echoexam("run", protocol, "--out", tmp_path / "out")
    assert report(tmp_path / "out")["failures"] == []
    assert [row["done"] for row in episodes(tmp_path / "out")] == ["0.5", "-2"]
