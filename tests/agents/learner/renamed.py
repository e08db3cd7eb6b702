"""A world of the real minigrid package, with every code, word and hand action renamed at random."""

import random

import gymnasium
import minigrid  # noqa: F401
import numpy as np
from gymnasium import spaces


class Renamed(gymnasium.Wrapper):
    def __init__(self, world, names):
        super().__init__(gymnasium.make(world))
        draw = random.Random(names)
        self.names = names
        self.codes = np.array([draw.sample(range(1, 256), 255) for _ in range(3)], np.uint8)
        hands = range(3, self.action_space.n)
        self.actions = [0, 1, 2, *draw.sample(hands, len(hands))]
        mission = spaces.Text(400, min_length=0, charset="abcdefghijklmnopqrstuvwxyz ")
        self.observation_space = spaces.Dict({**self.observation_space.spaces, "mission": mission})

    def rename(self, observation):
        image = self.codes[np.arange(3), observation["image"]]
        image[observation["image"][..., 0] == 0] = 0
        words = [
            "".join(
                random.Random(f"{self.names} {word}").choices("abcdefghijklmnopqrstuvwxyz", k=6)
            )
            for word in observation["mission"].split()
        ]
        return {**observation, "image": image, "mission": " ".join(words)}

    def reset(self, **keywords):
        observation, info = self.env.reset(**keywords)
        return self.rename(observation), info

    def step(self, action):
        observation, reward, terminated, truncated, _ = self.env.step(self.actions[action])
        return self.rename(observation), reward, terminated, truncated, {"success": reward > 0}
