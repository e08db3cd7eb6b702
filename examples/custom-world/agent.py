"""Walks when the wind is low. It cannot import world.py, which is not in its sandbox."""

from typing import Any

WALK, CROUCH = 0, 1


class Agent:
    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        pass

    def act(self, observation: dict[str, Any], reward: float) -> int:
        return CROUCH if observation["wind"][0] > 0.6 else WALK
