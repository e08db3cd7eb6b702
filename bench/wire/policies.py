"""The agents and the world of bench_wire.py. Run as a script, it plays them in a plain loop."""

import sys
import time
from typing import Any

import gymnasium
import numpy
from numpy.lib.stride_tricks import sliding_window_view


class Linear:
    """One layer over MiniGrid's 7x7x3 view."""

    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        self.weights = numpy.random.default_rng(0).standard_normal((147, 3), numpy.float32)

    def act(self, observation: Any, reward: float) -> Any:
        return (observation["image"].reshape(147).astype(numpy.float32) @ self.weights).argmax()

    def act_batch(self, observations: Any, rewards: Any) -> Any:
        images = observations["image"].reshape(-1, 147)
        return (images.astype(numpy.float32) @ self.weights).argmax(axis=1)


class Convolutional:
    """The network of DQN's Nature paper, with random weights."""

    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        draw = numpy.random.default_rng(0).standard_normal
        self.layers = [
            (side, stride, draw((side * side * inputs, outputs), numpy.float32))
            for side, stride, inputs, outputs in ((8, 4, 4, 32), (4, 2, 32, 64), (3, 1, 64, 64))
        ]
        self.hidden = draw((7 * 7 * 64, 512), numpy.float32)
        self.head = draw((512, 4), numpy.float32)

    def act(self, observation: Any, reward: float) -> Any:
        planes = observation.astype(numpy.float32) / 255
        for side, stride, weights in self.layers:
            windows = sliding_window_view(planes, (side, side, planes.shape[2]))[::stride, ::stride]
            outputs = windows.reshape(-1, len(weights)) @ weights
            planes = numpy.maximum(outputs, 0).reshape(*windows.shape[:2], -1)
        return (numpy.maximum(planes.ravel() @ self.hidden, 0) @ self.head).argmax()


class Frames(gymnasium.Env[Any, Any]):
    """Stored noise of 84x84x4 for 250 steps. It costs nothing, which is the wire's worst case."""

    observation_space = gymnasium.spaces.Box(0, 255, (84, 84, 4), numpy.uint8)
    action_space = gymnasium.spaces.Discrete(4)
    frames = numpy.random.default_rng(0).integers(0, 256, (8, 84, 84, 4), numpy.uint8)
    steps = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self.steps = 0
        return self.frames[0], {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self.steps += 1
        return self.frames[self.steps % 8], 0.0, False, self.steps == 250, {}


def main(name: str, episodes: int) -> None:
    """Prints the steps and the seconds of the loop alone, without imports."""
    world = Frames() if name == "frames" else gymnasium.make(f"minigrid:{name}")
    agent = (Convolutional if name == "frames" else Linear)(None, None, 0)
    steps, start = 0, time.perf_counter()
    for seed in range(episodes):
        observation, _ = world.reset(seed=seed)
        ended = False
        while not ended:
            observation, _, terminated, truncated, _ = world.step(agent.act(observation, 0))
            ended = terminated or truncated
            steps += 1
    print(steps, time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
