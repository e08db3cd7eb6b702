"""A PyTorch agent, in a real conda environment, under the default limits."""

import subprocess

import pytest
from harness import TOOLS, report
from own_code import play

PYTHON = TOOLS / "learning/bin/python"

AGENT = """
import os, torch

def network():
    return torch.nn.Sequential(torch.nn.Linear(4, 64), torch.nn.Tanh(), torch.nn.Linear(64, 2))

class Agent:
    def __init__(self, observation_space, action_space, seed, threads=1):
        assert os.path.isdir(os.path.join(os.sys.prefix, "conda-meta"))
        torch.set_num_threads(threads)
        torch.ones(512, 512).exp().sum()  # large enough to start them
        assert len(os.listdir("/proc/self/task")) >= threads
        self.network = network()
        self.network.load_state_dict(torch.load("weights.pt"))

    def act(self, observation, reward):
        return self.network(torch.from_numpy(observation)).argmax()

    def act_batch(self, observations, rewards):
        return self.network(torch.from_numpy(observations)).argmax(dim=1)
"""

PLAIN_LOOP = """
import gymnasium, torch, agent
torch.manual_seed(3)
torch.save(agent.network().state_dict(), "weights.pt")
player, world = agent.Agent(None, None, 0), gymnasium.make("CartPole-v1")
for seed in range(987654321, 987654327):
    observation, steps, ended = world.reset(seed=seed)[0], 0, False
    while not ended:
        observation, _, *flags, _ = world.step(int(player.act(observation, 0)))
        steps, ended = steps + 1, any(flags)
    print(steps)
"""


@pytest.mark.parametrize("arm", [{}, {"batch": 4, "arguments": {"threads": 4}}], ids=str)
def test_it_plays_as_in_a_plain_loop(tmp_path, arm):
    (tmp_path / "agent.py").write_text(AGENT)
    plain = subprocess.check_output([PYTHON, "-c", PLAIN_LOOP], cwd=tmp_path, text=True).split()
    conda = {"interpreter": str(PYTHON)}
    arm = {**arm, **conda, "files": ["weights.pt"], "limits": {"startup_seconds": 600}}
    rows = play(tmp_path, AGENT, arm, {"gymnasium": "CartPole-v1", **conda}, episodes=6)
    assert not report(tmp_path / "out")["failures"]
    assert [row["steps"] for row in rows] == plain and len(set(plain)) > 1
    assert '"torch"' in (tmp_path / "out/lock.json").read_text()
