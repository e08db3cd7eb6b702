"""The agents of bench_exam.py: small NumPy policies, as a user would write them."""

from typing import Any

import numpy


class Balance:
    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        self.weights = numpy.array([0.1, 0.5, 10, 2], numpy.float32)

    def act(self, observation: Any, reward: float) -> Any:
        return int(observation @ self.weights > 0)


class Gait:
    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        draw = numpy.random.default_rng(0).standard_normal
        self.hidden, self.head = draw((17, 64)) / 4, draw((64, 6)) / 8

    def act(self, observation: Any, reward: float) -> Any:
        return numpy.tanh(numpy.tanh(observation @ self.hidden) @ self.head).astype(numpy.float32)


class Paddle:
    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        self.weights = numpy.random.default_rng(0).standard_normal((6, 4 * 84 * 84), numpy.float32)

    def act(self, observation: Any, reward: float) -> Any:
        return (self.weights @ observation.ravel().astype(numpy.float32)).argmax()


class Walker:
    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        self.weights = numpy.random.default_rng(0).standard_normal((147, 7), numpy.float32)

    def act_batch(self, observations: Any, rewards: Any) -> Any:
        images = observations["image"].reshape(-1, 147)
        return (images.astype(numpy.float32) @ self.weights).argmax(axis=1)
