"""`"sb3"` against the real evaluate_policy, at the same seeds."""

import json
import subprocess

import pytest
from harness import TOOLS, echoexam, episodes, refused, report, save

PYTHON = TOOLS / "learning/bin/python"

WORLD = """
import gymnasium, numpy
class Masked(gymnasium.Wrapper):
    def __init__(self):
        super().__init__(gymnasium.make("Acrobot-v1", max_episode_steps=40))
    def reset(self, **options):
        self.turn = 0
        return super().reset(**options)
    def action_masks(self):
        return numpy.arange(3) != self.turn % 3
    def step(self, action):
        assert self.action_masks()[action]
        self.turn += 1
        observation, _, *rest = super().step(action)
        return observation, float(observation[1]), *rest
"""

# The settings are as rl-zoo's yaml.dump writes them.
TRAIN = r"""
import json, pathlib, shutil, gymnasium, sb3_contrib, stable_baselines3, torch
from sb3_contrib.common.maskable import evaluation as masked
from stable_baselines3.common import evaluation
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize
from world import Masked
CONFIG = '''!!python/object/apply:collections.OrderedDict
- - - frame_stack
    - 3
  - - normalize
    - true
'''
torch.set_num_threads(1)
returns = {}
def train(name, model_path, statistics, stack=1, policy="MlpPolicy", **options):
    masks = name == "MaskablePPO"
    make = Masked if masks else lambda: gymnasium.make("Pendulum-v1", max_episode_steps=40)
    env = normal = VecNormalize(DummyVecEnv([make])) if statistics else DummyVecEnv([make])
    env = VecFrameStack(env, stack) if stack > 1 else env
    algorithm = getattr(stable_baselines3, name, None) or getattr(sb3_contrib, name)
    model = algorithm(policy, env, seed=5, **options).learn(64)
    if name == "PPO":
        model.policy.action_net.weight.data *= 1000  # so that actions need clipping
    pathlib.Path(statistics or model_path).parent.mkdir(parents=True, exist_ok=True)
    model.save(model_path)
    if statistics:
        normal.save(statistics)
        normal.training = normal.norm_reward = False
    returns[name] = []
    for seed in range(3):
        env.seed(seed)
        returns[name].append((masked if masks else evaluation).evaluate_policy(model, env, 1)[0])
    return model
model = train("PPO", "zoo/Pendulum-v1.zip", "zoo/Pendulum-v1/vecnormalize.pkl", 3, n_steps=64)
pathlib.Path("zoo/Pendulum-v1/config.yml").write_text(CONFIG)
shutil.copy("zoo/Pendulum-v1.zip", "zoo/best_model.zip")
train("RecurrentPPO", "flat/lstm.zip", "flat/lstm_vecnormalize.pkl", 1, "MlpLstmPolicy",
      n_steps=64, n_epochs=1)
train("SAC", "sac/0.zip", None, learning_starts=60)
model = train("MaskablePPO", "masked/0.zip", None, n_steps=64)
model.start_time += 1
model.save("masked/1.zip")
print(json.dumps(returns, default=float))
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sb3")
    (folder / "world.py").write_text(WORLD)
    printed = subprocess.check_output([PYTHON, "-c", TRAIN], cwd=folder, text=True)
    return folder, json.loads(printed.splitlines()[-1])


def protocol(folder, world, arms):
    arms = {name: {"sb3": name, "interpreter": str(PYTHON), **arm} for name, arm in arms.items()}
    worlds = [{**world, "interpreter": str(PYTHON)}]
    document = {"format": 1, "worlds": worlds, "arms": arms, "blocks": 1, "episodes": 3}
    return save(folder / "protocol.json", document)


def returns_of(out, arm):
    return [float(row["return"]) for row in episodes(out) if row["arm"] == arm]


def test_returns_equal_evaluate_policys(trained, tmp_path):
    folder, expected = trained
    arms = {
        "PPO": {"checkpoint": "zoo"},
        "RecurrentPPO": {"checkpoint": "flat/lstm", "batch": 2},
        "SAC": {"checkpoint": "sac/0.zip"},
    }
    path = protocol(folder, {"gymnasium": "Pendulum-v1", "max_steps": 40}, arms)
    echoexam("run", path, "--out", tmp_path / "out")
    for arm in arms:
        assert returns_of(tmp_path / "out", arm) == pytest.approx(expected[arm], rel=1e-6)
    path = protocol(folder, {"gymnasium": "CartPole-v1"}, {"SAC": arms["SAC"]})
    assert "does not fit this world" in refused("agent_crashed", "validate", path)
    path = protocol(folder, {"gymnasium": "Pendulum-v1"}, {"PPO": arms["SAC"]})
    assert "PPO cannot load /work/sac/0.zip" in refused("agent_crashed", "validate", path)


def test_masks_are_used_and_weights_saved_twice_are_one_run(trained, tmp_path):
    folder, expected = trained
    assert (folder / "masked/0.zip").read_bytes() != (folder / "masked/1.zip").read_bytes()
    arms = {"MaskablePPO": {"checkpoint": "masked/{replicate}", "replicates": 2}}
    path = protocol(folder, {"gymnasium": "world.py:Masked", "info": ["action_mask"]}, arms)
    done = echoexam("run", path, "--out", tmp_path / "out")
    assert not report(tmp_path / "out")["failures"] and "identical" in done.stdout + done.stderr
    played = returns_of(tmp_path / "out", "MaskablePPO")
    assert played == pytest.approx(2 * expected["MaskablePPO"], abs=1e-5)
    path = protocol(folder, {"gymnasium": "world.py:Masked"}, arms)
    assert "action_mask" in refused("agent_unsuited", "validate", path)
