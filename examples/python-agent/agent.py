"""A linear policy for CartPole, with its weights in a file."""

from typing import Any

import numpy


class Agent:
    def __init__(self, observation_space: Any, action_space: Any, seed: int, weights: str) -> None:
        # Declared files lie at the same relative paths as beside the protocol.
        self.weights = numpy.loadtxt(weights)

    def act(self, observation: Any, reward: float) -> int:
        return int(observation @ self.weights > 0)

    def act_batch(self, observations: Any, rewards: Any) -> Any:
        """Optional. With "batch" on the arm, it plays that many episodes at once."""
        return (observations @ self.weights > 0).astype(int)
