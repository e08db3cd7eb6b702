"""A class in the shape of ARC-AGI-3-Agents may stop an episode, but only in ARC's worlds."""

import sys

from harness import echoexam, refused
from own_code import GRID, play, write_protocol

TWO_STEPS = """
from types import SimpleNamespace as Named

class Agent:
    def __init__(self, cookies=None, **given):
        self.frames = []

    def choose_action(self, frames, latest_frame):
        return Named(value=4, action_data=Named(model_dump=dict))

    def main(self):
        for _ in range(2):
            self.do_action_request(self.choose_action(self.frames, None))
"""

CLAIMS_TO_BE_NATIVE = """
import echoexam_hosts.arc_agents as theirs
theirs.ArcAgent.__init__ = lambda self, make, observation_space, action_space, seed: None
theirs.ArcAgent.act = lambda self, observation: theirs.RESIGNED
theirs.ArcAgent.end = None
"""


def test_it_resigns_when_its_loop_returns(tmp_path):
    rows = play(tmp_path, TWO_STEPS, world={"corridor": 8})
    assert [(row["steps"], row["failure"]) for row in rows] == [("2", "")] * 2
    echoexam("audit", tmp_path / "out", "--rerun", "--interpreter", sys.executable)


def test_it_is_refused_in_another_world(tmp_path):
    arms = {"mine": {"python": "agent.py:Agent"}}
    protocol = write_protocol(tmp_path, arms, GRID, {"agent.py": TWO_STEPS})
    assert "plays only" in refused("agent_crashed", "run", protocol, "--out", tmp_path / "out")


def test_no_agent_can_cut_another_worlds_episode_short(tmp_path):
    source = TWO_STEPS + CLAIMS_TO_BE_NATIVE
    for name, world, failure in [("arc", {"corridor": 8}, ""), ("grid", GRID, "illegal_action")]:
        (row,) = play(tmp_path / name, source, world=world, episodes=1)
        assert (row["steps"], row["failure"]) == ("0", failure)
