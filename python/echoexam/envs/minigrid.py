"""One MiniGrid world."""

import secrets
from typing import Any

import gymnasium
import numpy as np

from echoexam.envs.arguments import LAST_SEED, checked_seed, integer, require_one_of
from echoexam.envs.batch import Batch, Image, Plan, check_drawing
from echoexam.envs.unwrapped import Unwrapped
from echoexam.envs.window import Window

WORD = LAST_SEED + 1


class MiniGridEnv(Unwrapped, gymnasium.Env[Any, Any]):
    """`arguments` are those of the `minigrid` package's class for the id `world`."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        world: str,
        *,
        observation: str = "partial",
        image_only: bool = False,
        observation_tile_size: int = 8,
        render_mode: str | None = None,
        screen_size: int = 640,
        highlight: bool = True,
        tile_size: int = 32,
        agent_pov: bool = False,
        **arguments: Any,
    ) -> None:
        require_one_of("render_mode", render_mode, [None, *self.metadata["render_modes"]])
        check_drawing(observation, highlight, tile_size)
        self._batch = Batch(Plan(world, arguments, observation, observation_tile_size))
        self._twins = {}
        self._bare = image_only or observation == "flat"
        self._direction = np.zeros(1, np.int64)
        self._lent: np.random.Generator | None = None
        self._window = Window()
        self.observation_space = self._batch.observation_space(self._bare)
        self.action_space = gymnasium.spaces.Discrete(self._batch.action_count)
        self.render_mode = render_mode
        self.screen_size = integer("screen_size", screen_size, 1, 2**14)
        self.highlight = highlight
        self.tile_size = tile_size
        self.agent_pov = agent_pov

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        # Seeding late keeps copies of a new environment from playing the same episodes.
        if seed is None and self._np_random_seed is None and self._lent is None:
            seed = secrets.randbits(64)
        seeds = None
        if seed is not None:
            self._np_random_seed = checked_seed(seed)
            self._lent = None
            seeds = self._np_random_seed.to_bytes(8, "little")
        image = np.empty(self._batch.shape, np.uint8)
        self._take_stream()
        (mission,) = self._batch.native.reset(seeds, None, image, self._direction)
        self._lend_stream()
        if self.render_mode == "human":
            self.render()
        if self._bare:
            return image, {}
        return {"image": image, "direction": self._direction.item(), "mission": mission}, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        image = np.empty(batch.shape, np.uint8)
        if self._lent is not None:
            self._take_stream()
        direction, mission, reward, terminated, truncated = batch.native.step_one(action, image)
        if self._lent is not None:
            self._lend_stream()
        if self.render_mode == "human":
            self.render()
        seen = image if self._bare else {"image": image, "direction": direction, "mission": mission}
        return seen, reward, terminated, truncated, {}

    def render(self) -> Image | None:
        if self.render_mode is None:
            return None
        pixels = self.get_frame(self.highlight, self.tile_size, self.agent_pov)
        if self.render_mode == "rgb_array":
            return pixels
        self._window.show(pixels, self.mission, self.screen_size, self.metadata["render_fps"])
        return None

    def close(self) -> None:
        self._window.close()

    def get_state(self) -> bytes:
        """The world and its random stream. Wrappers keep their own state."""
        self._take_stream()
        return self._batch.state()

    def set_state(self, state: bytes) -> Any:
        """Goes to a state of a world with the same id and layout, and returns its observation."""
        self._batch.native.load(state)
        self._lend_stream()
        self._np_random_seed = -1
        image = np.empty(self._batch.shape, np.uint8)
        (mission,) = self._batch.native.observe(image, self._direction)
        if self._bare:
            return image
        return {"image": image, "direction": self._direction.item(), "mission": mission}

    # In the package, np_random is the world's own stream: a wrapper that draws from it changes
    # later maps. Ours is in C, so once someone holds a Generator, the two are kept equal.

    @property
    def _np_random(self) -> np.random.Generator | None:
        if self._lent is None and self._np_random_seed is not None:
            self._lent = np.random.Generator(np.random.PCG64(0))
            self._lend_stream()
        return self._lent

    @_np_random.setter
    def _np_random(self, generator: np.random.Generator | None) -> None:
        if not isinstance(getattr(generator, "bit_generator", None), np.random.PCG64):
            raise TypeError("np_random must be a PCG64 Generator, as np.random.default_rng gives")
        self._lent = generator

    def _lend_stream(self) -> None:
        if self._lent is not None:
            low, high, step_low, step_high, spare, has_spare = self._batch.native.get_generator()
            self._lent.bit_generator.state = {
                "bit_generator": "PCG64",
                "state": {"state": high * WORD + low, "inc": step_high * WORD + step_low},
                "has_uint32": has_spare,
                "uinteger": spare,
            }

    def _take_stream(self) -> None:
        if self._lent is not None:
            stream = self._lent.bit_generator.state
            high, low = divmod(stream["state"]["state"], WORD)
            step_high, step_low = divmod(stream["state"]["inc"], WORD)
            self._batch.native.set_generator(
                low, high, step_low, step_high, stream["uinteger"], stream["has_uint32"]
            )
