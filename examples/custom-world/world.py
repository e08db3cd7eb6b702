"""A Gymnasium environment of one's own: cross a ledge, and crouch when the wind is strong."""

from typing import Any

import gymnasium
import numpy
from gymnasium import spaces

WALK, CROUCH = 0, 1
Observation = dict[str, Any]


class Ledge(gymnasium.Env[Observation, Any]):
    def __init__(self, length: int) -> None:
        self.length = length
        self.position = 0
        self.wind = 0.0
        self.action_space = spaces.Discrete(2)
        self.observation_space = spaces.Dict(
            {"position": spaces.Discrete(length + 1), "wind": spaces.Box(0, 1, (1,))}
        )

    def observe(self) -> Observation:
        # Drawn from np_random, so that a seed and the actions decide the episode.
        self.wind = float(self.np_random.random(dtype=numpy.float32))
        return {"position": self.position, "wind": numpy.array([self.wind], numpy.float32)}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.position = 0
        return self.observe(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        stumbled = action == WALK and self.wind > 0.625
        if action == WALK:
            self.position = 0 if stumbled else self.position + 1
        arrived = self.position == self.length
        reward = 10.0 if arrived else -1.0 if stumbled else 0.0
        return self.observe(), reward, arrived, False, {"arrived": arrived, "stumbled": stumbled}
