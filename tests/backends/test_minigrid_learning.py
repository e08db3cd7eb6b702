"""MiniGrid under the real Stable-Baselines3, in its conda environment."""

import os
import subprocess

from harness import BUILD, ROOT, TOOLS

EXAMPLE = ROOT / "examples/minigrid-ppo/train.py"

ADAPTER = """
import gymnasium, numpy as np, torch
from gymnasium.wrappers import FilterObservation
from minigrid.wrappers import ImgObsWrapper, RGBImgPartialObsWrapper
from minigrid_pairs import assert_same
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor
from echoexam.sb3 import MiniGridVecEnv

torch.set_num_threads(1)
ID = "MiniGrid-LavaGapS5-v0"
options = {"max_steps": 9, "render_mode": "rgb_array", "tile_size": 4}
for policy, form, wrap in [
    ("MlpPolicy", {}, ImgObsWrapper),
    (
        "MultiInputPolicy",
        {"image_only": False, "observation": "rgb_partial"},
        lambda env: FilterObservation(RGBImgPartialObsWrapper(env), ["direction", "image"]),
    ),
]:
    theirs = DummyVecEnv([lambda: wrap(gymnasium.make(ID, **options))] * 4)
    theirs.seed(3)
    ours = MiniGridVecEnv(f"echoexam/{ID}", 4, seed=3, **form, **options)
    assert ours.observation_space == theirs.observation_space
    cuts = set()
    for _ in range(2):
        assert_same(ours.reset(), theirs.reset())
        for actions in np.random.default_rng(0).integers(3, size=(40, 4)):
            outcome = ours.step(actions)
            assert_same(outcome, theirs.step(actions))
            cuts |= {i["TimeLimit.truncated"] for i in outcome[3] if "terminal_observation" in i}
    assert cuts == {False, True}
    assert_same(ours.render(), theirs.render())
    assert ours.get_attr("step_count", [2, 1]) == theirs.get_attr("step_count", [2, 1])
    assert ours.env_method("hash", indices=3) == theirs.env_method("hash", indices=3)
    models = [
        PPO(policy, VecMonitor(envs), n_steps=32, n_epochs=1, seed=0).learn(128)
        for envs in (ours, theirs)
    ]
    assert_same(*(model.policy.parameters_to_vector() for model in models))
    print(policy)
"""


def python(script):
    variables = {"PYTHONPATH": f"{BUILD}/python:{ROOT}/tests/support"}
    command = [TOOLS / "learning/bin/python", "-c", script]
    return subprocess.check_output(command, text=True, env=os.environ | variables, timeout=900)


def test_a_script_for_the_package_learns_the_same_on_ours():
    script = EXAMPLE.read_text()
    original = script.replace("from echoexam.", "from minigrid.").replace('"echoexam/', '"')
    assert "echoexam" not in original
    printed = python(script)
    figures = dict(line.split(": ") for line in printed.splitlines())
    assert float(figures["return before"]) < 0.6 and float(figures["return after"]) > 0.85
    assert python(original).endswith(printed)


def test_the_adapter_equals_a_dummy_vec_env_of_the_package():
    assert python(ADAPTER).split()[-2:] == ["MlpPolicy", "MultiInputPolicy"]
