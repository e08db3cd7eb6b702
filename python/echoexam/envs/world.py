"""Any other built-in world that runs no outside code."""

import json
import math
import operator
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from echoexam import _native
from echoexam.envs.arguments import as_json, checked_seed, require_one_of, usual_exceptions
from echoexam.envs.window import Window
from echoexam.hosts.spaces import gymnasium_space

SCREEN_SIZE = 640


def layout_of(space: gymnasium.Space[Any]) -> Iterator[tuple[str, Any, Any]]:
    parts = space.items() if isinstance(space, gymnasium.spaces.Dict) else [("", space)]
    return ((name, part.dtype, part.shape) for name, part in parts)


class WorldEnv(gymnasium.Env[Any, Any]):
    """`arguments` are the other keys of the world's entry in a protocol.

    reset(seed=n) starts the episode that has the seed n in a protocol. The last step's info holds
    `success` and the world's own metrics.
    """

    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: str, *, render_mode: str | None = None, **arguments: Any) -> None:
        self._entry = as_json({**arguments, "id": world})
        with usual_exceptions():
            self._world = _native.World(self._entry)
        facts = json.loads(self._world.describe())
        if not facts["pictures"]:
            self.metadata = {**self.metadata, "render_modes": ["ansi"]}
        require_one_of("render_mode", render_mode, [None, *self.metadata["render_modes"]])
        self.render_mode = render_mode
        self.observation_space = gymnasium_space(gymnasium.spaces, facts["observation"])
        self.action_space = gymnasium_space(gymnasium.spaces, facts["action"])
        self._layout = list(layout_of(self.observation_space))
        self._title = world
        self._window = Window()
        self._episode: list[int] = []  # its seed, then its actions

    def _observation(self, data: bytearray) -> Any:
        parts, offset = {}, 0
        for name, dtype, shape in self._layout:
            parts[name] = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape).copy()
            offset += parts[name].nbytes
        if self.render_mode == "human":
            self.render()
        return parts.get("", parts)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if seed is None:
            seed = int(self.np_random.integers(2**64, dtype=np.uint64))
        else:
            seed = checked_seed(seed)
            super().reset(seed=seed)
        self._episode = [seed]
        return self._observation(self._world.reset(seed)[0]), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        data, reward, terminated, truncated = self._world.step(action)
        self._episode.append(operator.index(action))
        info = self._world.measure() if terminated or truncated else {}
        return self._observation(data), reward, terminated, truncated, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if self.render_mode == "ansi":
            return self._world.draw(False)
        data, width = self._world.draw(True)
        pixels = np.frombuffer(data, np.uint8).reshape(-1, width, 3).copy()
        if self.render_mode == "rgb_array":
            return pixels
        self._window.show(pixels, self._title, SCREEN_SIZE, self.metadata["render_fps"])
        return None

    def close(self) -> None:
        self._window.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_world": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An episode depends on its seed and actions alone, so a copy plays them again."""
        vars(self).update(state)
        self._world = _native.World(self._entry)
        if self._episode:
            self._world.reset(self._episode[0])
        for action in self._episode[1:]:
            self._world.step(action)
