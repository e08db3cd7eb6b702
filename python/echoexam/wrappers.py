"""Observation wrappers under the names of `minigrid.wrappers`, for a single environment.

They give the same arrays, far sooner, and do not need that package. A vector environment takes
`observation=` and `image_only=` instead.
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from echoexam.envs import MiniGridEnv
from echoexam.envs.batch import Image
from echoexam.envs.grid import COLORS, TYPES

__all__ = [
    "FlatObsWrapper",
    "FullyObsWrapper",
    "ImgObsWrapper",
    "OneHotPartialObsWrapper",
    "RGBImgObsWrapper",
    "RGBImgPartialObsWrapper",
]

_Env = gymnasium.Env[Any, Any]


class _Wrapper(gymnasium.ObservationWrapper[Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    def __init__(self, env: _Env, **arguments: Any) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, **arguments)
        name = type(self).__name__
        if not isinstance(env.unwrapped, MiniGridEnv):
            raise TypeError(
                f"{name} takes a single echoexam/MiniGrid environment; a vector one takes "
                "`observation=` and `image_only=` instead"
            )
        if not isinstance(env.observation_space, spaces.Dict):
            raise TypeError(f"{name} needs the Dict observation; apply it before what drops that")
        gymnasium.ObservationWrapper.__init__(self, env)
        self._world = env.unwrapped
        self._parts = env.observation_space.spaces
        self._inner_shape: tuple[int, ...] = self._parts["image"].shape or ()

    def _show(self, *shape: int) -> None:
        image = spaces.Box(0, 255, shape, np.uint8)
        self.observation_space = spaces.Dict({**self._parts, "image": image})


class ImgObsWrapper(_Wrapper):
    """The image alone."""

    def __init__(self, env: _Env) -> None:
        super().__init__(env)
        self.observation_space = self._parts["image"]

    def observation(self, observation: Any) -> Any:
        return observation["image"]


class FullyObsWrapper(_Wrapper):
    """The whole board, with the agent on it."""

    def __init__(self, env: _Env) -> None:
        super().__init__(env)
        self._show(self._world.width, self._world.height, 3)

    def observation(self, observation: Any) -> Any:
        return {**observation, "image": self._world._observe_as("full")}


class RGBImgObsWrapper(_Wrapper):
    """The pixels of the whole board."""

    def __init__(self, env: _Env, tile_size: int = 8) -> None:
        super().__init__(env, tile_size=tile_size)
        self.tile_size = tile_size
        self._show(self._world.height * tile_size, self._world.width * tile_size, 3)

    def observation(self, observation: Any) -> Any:
        pixels = self._world.get_frame(self._world.highlight, self.tile_size)
        return {**observation, "image": pixels}


class RGBImgPartialObsWrapper(_Wrapper):
    """The pixels of the agent's view."""

    def __init__(self, env: _Env, tile_size: int = 8) -> None:
        super().__init__(env, tile_size=tile_size)
        self.tile_size = tile_size
        side = self._world.agent_view_size * tile_size
        self._show(side, side, 3)

    def observation(self, observation: Any) -> Any:
        return {**observation, "image": self._world.get_pov_render(self.tile_size)}


# These two work on the image that they are given, which another wrapper may have made.


class OneHotPartialObsWrapper(_Wrapper):
    """Each square's type, colour and state as 20 bits. `tile_size` has no effect."""

    def __init__(self, env: _Env, tile_size: int = 8) -> None:
        super().__init__(env, tile_size=tile_size)
        sizes = len(TYPES), len(COLORS), 3
        self._channels = np.repeat(range(3), sizes)
        self._values = np.concatenate([np.arange(size, dtype=np.uint8) for size in sizes])
        self._show(*self._inner_shape[:2], sum(sizes))

    def observation(self, observation: Any) -> Any:
        bits = observation["image"].take(self._channels, axis=2) == self._values
        return {**observation, "image": bits.view(np.uint8)}


class FlatObsWrapper(_Wrapper):
    """The image, then the letters of the mission, in one row."""

    LETTERS = "abcdefghijklmnopqrstuvwxyz ,"

    def __init__(self, env: _Env, maxStrLen: int = 96) -> None:
        super().__init__(env, maxStrLen=maxStrLen)
        self.maxStrLen = maxStrLen
        self._spellings: dict[str, Image] = {}
        size = int(np.prod(self._inner_shape)) + maxStrLen * len(self.LETTERS)
        self.observation_space = spaces.Box(0, 255, (size,), np.uint8)

    def observation(self, observation: Any) -> Any:
        mission = observation["mission"]
        if mission not in self._spellings:
            if len(mission) > self.maxStrLen:
                raise ValueError(f"the mission has {len(mission)} letters; raise maxStrLen")
            bits = np.zeros((self.maxStrLen, len(self.LETTERS)), np.uint8)
            bits[range(len(mission)), [self.LETTERS.index(one) for one in mission.lower()]] = 1
            self._spellings[mission] = bits.ravel()
        return np.concatenate((observation["image"].ravel(), self._spellings[mission]))
