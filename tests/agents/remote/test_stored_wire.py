"""A program that was written for the stored conversation must go on working."""

from harness import ROOT, echoexam, episodes, report
from own_code import write_protocol

# It gives each stored answer to a message that holds all of the stored one.
PROGRAM = """
import json, sys
stored = open("wire.jsonl").readlines()
for message, answer in zip(stored[::2], stored[1::2]):
    heard = json.loads(sys.stdin.readline())
    assert json.loads(message).items() <= heard.items(), heard
    print(answer, end="", flush=True)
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


def test_the_stored_conversation_still_plays(tmp_path):
    sample = (ROOT / "tests/samples/wire.jsonl").read_text()
    files = {"wire.jsonl": sample, "program.py": PROGRAM, "world.py": WORLD}
    arm = {
        "command": ["python3", "program.py"],
        "files": ["program.py", "wire.jsonl"],
        "arguments": {"k": 1},
        "batch": 2,
    }
    world = {"gymnasium": "world.py:World", "metrics": {"done": {}}}
    protocol = write_protocol(tmp_path, {"a": arm}, world, files)
    echoexam("run", protocol, "--out", tmp_path / "out")
    assert report(tmp_path / "out")["failures"] == []
    assert [row["done"] for row in episodes(tmp_path / "out")] == ["0.5", "-2"]
