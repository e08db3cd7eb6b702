"""Many MiniGrid worlds of one id, stepped by one call into C."""

import copy as copying
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from echoexam.envs.arguments import LAST_SEED, checked_seed, integer, require_one_of
from echoexam.envs.batch import KEEP, SEEDED, UNSEEDED, Batch, Image, Plan, check_drawing
from echoexam.envs.minigrid import MiniGridEnv

Flags = NDArray[np.bool_]


class MiniGridVectorEnv(VectorEnv[Any, Any, Any]):
    """It gives what Gymnasium's SyncVectorEnv gives over as many MiniGridEnv.

    With copy=False every call writes its observations into the same arrays.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        world: str,
        num_envs: int = 1,
        *,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        observation: str = "partial",
        image_only: bool = False,
        observation_tile_size: int = 8,
        render_mode: str | None = None,
        highlight: bool = True,
        tile_size: int = 32,
        agent_pov: bool = False,
        **arguments: Any,
    ) -> None:
        require_one_of("render_mode", render_mode, [None, *self.metadata["render_modes"]])
        check_drawing(observation, highlight, tile_size)
        mode = AutoresetMode(autoreset_mode)
        self._batch = Batch(
            Plan(world, arguments, observation, observation_tile_size, num_envs, threads, mode.name)
        )
        self.num_envs = int(num_envs)
        self._shape = (self.num_envs, *self._batch.shape)
        self._bare = image_only or observation == "flat"
        self._drawing = highlight, tile_size, agent_pov
        self._seeded = False
        self._reused = None if copy else self._new_arrays()
        self._finals: tuple[NDArray[Any], ...] = ()
        if mode is AutoresetMode.SAME_STEP:
            self._finals = *self._new_arrays(), np.empty(self.num_envs, np.int32)
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        self.render_mode = render_mode
        self.single_observation_space = self._batch.observation_space(self._bare)
        self.single_action_space = spaces.Discrete(self._batch.action_count)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """Its bounds take four times the memory of an observation, so it is made on demand."""
        single = self.single_observation_space
        if not isinstance(single, spaces.Dict):
            return batch_space(single, self.num_envs)
        parts = {key: batch_space(single[key], self.num_envs) for key in ("direction", "image")}
        missions = spaces.Tuple([copying.deepcopy(single["mission"])] * self.num_envs)
        return spaces.Dict({**parts, "mission": missions})

    def _new_arrays(self) -> tuple[Image, NDArray[np.int64]]:
        return np.empty(self._shape, np.uint8), np.empty(self.num_envs, np.int64)

    def _observation(self, image: Image, direction: Any, mission: Any) -> Any:
        return image if self._bare else {"direction": direction, "image": image, "mission": mission}

    def _plan_reset(self, seed: Any) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
        count = self.num_envs
        how = np.full(count, SEEDED, np.uint8)
        if seed is not None and np.ndim(seed) == 0:
            first = integer("the first world's seed", seed, 0, LAST_SEED - (count - 1))
            return np.arange(count, dtype=np.uint64) + np.uint64(first), how
        listed = [None] * count if seed is None else list(seed)
        if len(listed) != count:
            raise ValueError(f"there are {len(listed)} seeds for {count} worlds")
        seeds = np.array([0 if one is None else checked_seed(one) for one in listed], np.uint64)
        unseeded = np.array([one is None for one in listed])
        if self._seeded:
            how[unseeded] = UNSEEDED
        else:
            # Seeding late keeps copies of a new environment from playing the same episodes.
            seeds[unseeded] = np.random.PCG64().random_raw(int(unseeded.sum()))
        return seeds, how

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        if seed is None and self._seeded:
            seeds, how = None, np.full(self.num_envs, UNSEEDED, np.uint8)
        else:
            seeds, how = self._plan_reset(seed)
        if options and "reset_mask" in options:
            mask = np.asarray(options["reset_mask"])
            if mask.dtype != np.bool_:
                raise TypeError(f"reset_mask holds {mask.dtype}; it must hold bool")
            if mask.shape != how.shape:
                raise ValueError(f"reset_mask has the shape {mask.shape}; it must be {how.shape}")
            how[~mask] = KEEP
        image, direction = self._reused or self._new_arrays()
        mission = self._batch.native.reset(seeds, how, image, direction)
        self._seeded = True
        if isinstance(seed, int):
            super().reset(seed=seed)
        return self._observation(image, direction, mission), {}

    def step(self, actions: Any) -> tuple[Any, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        count = self.num_envs
        given = np.asarray(actions)
        if given.shape != (count,):
            raise ValueError(f"the actions have the shape {given.shape}; it must be ({count},)")
        if given.dtype.kind not in "iu":
            raise TypeError(f"the actions are {given.dtype}; they must be integers")
        image, direction = self._reused or self._new_arrays()
        rewards = np.empty(count)
        terminated = np.empty(count, np.bool_)
        truncated = np.empty(count, np.bool_)
        # C checks a copy of the actions, which no other thread can change afterwards.
        mission = self._batch.native.step(
            given.astype(np.int64), image, direction, rewards, terminated, truncated, *self._finals
        )
        info = self._final_info(terminated | truncated) if self._finals else {}
        return self._observation(image, direction, mission), rewards, terminated, truncated, info

    def _final_info(self, ended: Flags) -> dict[str, Any]:
        worlds = ended.nonzero()[0]
        if not worlds.size:
            return {}
        images, directions, missions = (array[worlds] for array in self._finals)
        text_of = self._batch.native.mission
        finals = np.empty(self.num_envs, object)
        rows = zip(worlds.tolist(), images, directions.tolist(), missions.tolist(), strict=True)
        for world, image, direction, mission in rows:
            finals[world] = self._observation(image, direction, text_of(mission))
        return {
            "final_obs": finals,
            "_final_obs": ended,
            "final_info": {},
            "_final_info": ended.copy(),
        }

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        return tuple(self._batch.frame(world, *self._drawing) for world in range(self.num_envs))

    def get_state(self) -> bytes:
        """The state of each world, as MiniGridEnv.get_state gives it, one after another."""
        return self._batch.state()

    def set_state(self, state: bytes) -> Any:
        """Goes to a state of as many worlds of the same id and layout, and observes them."""
        self._batch.native.load(state)
        self._seeded = True
        image, direction = self._reused or self._new_arrays()
        return self._observation(image, direction, self._batch.native.observe(image, direction))

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Reads an attribute, or calls a method, of a MiniGridEnv that is a copy of each world."""
        if name in ("reset", "step", "set_state"):
            raise ValueError(f"`{name}` would change only a copy; use the vector environment's own")
        plan = self._batch.plan
        highlight, tile_size, agent_pov = self._drawing
        single = MiniGridEnv(
            plan.world,
            observation=plan.observation,
            image_only=self._bare,
            observation_tile_size=plan.tile_size,
            render_mode=self.render_mode,
            highlight=highlight,
            tile_size=tile_size,
            agent_pov=agent_pov,
            **plan.arguments,
        )
        results = []
        states = np.frombuffer(self._batch.native.save(), np.uint8)
        for state in states.reshape(self.num_envs, -1):
            single._batch.native.load(state.data)
            single._lent, single._np_random_seed = None, -1
            found = getattr(single, name)
            results.append(found(*arguments, **keywords) if callable(found) else found)
        return tuple(results)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)
