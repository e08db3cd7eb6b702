"""PPO on MiniGrid with Stable-Baselines3.

This is a script for the `minigrid` package, with only its import and its id changed. They were

    from minigrid.wrappers import ImgObsWrapper
    ID = "MiniGrid-Empty-Random-6x6-v0"

Both versions end with the same weights.
"""

import argparse
import hashlib
from typing import Any

import gymnasium
import torch
from echoexam.wrappers import ImgObsWrapper
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

ID = "echoexam/MiniGrid-Empty-Random-6x6-v0"


def make() -> gymnasium.Env[Any, Any]:
    return ImgObsWrapper(gymnasium.make(ID))


def mean_return(model: PPO) -> Any:
    return evaluate_policy(model, make_vec_env(make, 10, seed=1000), 30, deterministic=False)[0]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=20_000)
    steps = parser.parse_args().steps
    torch.set_num_threads(1)
    envs = make_vec_env(make, 16, seed=0)
    model = PPO(
        "MlpPolicy", envs, n_steps=64, batch_size=256, learning_rate=1e-3, gamma=0.95, seed=0
    )
    print(f"return before: {mean_return(model):.3f}")
    model.learn(steps)
    print(f"return after: {mean_return(model):.3f}")
    print("weights:", hashlib.sha256(model.policy.parameters_to_vector().tobytes()).hexdigest())


if __name__ == "__main__":
    main()
