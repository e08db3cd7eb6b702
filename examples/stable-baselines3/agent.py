"""Plays a checkpoint of Stable-Baselines3's PPO."""

from typing import Any

from stable_baselines3 import PPO


class Agent:
    def __init__(self, observation_space: Any, action_space: Any, seed: int, path: str) -> None:
        self.model = PPO.load(path, device="cpu")

    def act(self, observation: Any) -> Any:
        return self.model.predict(observation, deterministic=True)[0]

    # `predict` takes a batch as well.
    act_batch = act
