"""MiniGrid's vector environment for Stable-Baselines3, which this module needs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from echoexam.envs import MiniGridVectorEnv

__all__ = ["MiniGridVecEnv"]

_Indices = int | Iterable[int] | None


class MiniGridVecEnv(VecEnv):  # type: ignore[misc]
    """It gives what a DummyVecEnv of `n_envs` single environments gives.

    `options` are those of MiniGridVectorEnv. Policies cannot read missions, so an observation is
    the image, or with image_only=False a Dict of `image` and `direction`.
    """

    def __init__(
        self, env_id: str, n_envs: int, *, seed: int | None = None, **options: Any
    ) -> None:
        self.envs = MiniGridVectorEnv(
            env_id.removeprefix("echoexam/"),
            n_envs,
            autoreset_mode=AutoresetMode.SAME_STEP,
            copy=True,  # its algorithms read an observation after the next step
            **{"image_only": True, **options},
        )
        space = self.envs.single_observation_space
        if isinstance(space, spaces.Dict):
            space = spaces.Dict(self._without_mission(space.spaces))
        super().__init__(self.envs.num_envs, space, self.envs.single_action_space)
        self._actions: Any = None
        if seed is not None:
            self.seed(seed)

    @staticmethod
    def _without_mission(seen: Any) -> Any:
        if isinstance(seen, dict):
            return {"direction": seen["direction"], "image": seen["image"]}
        return seen

    def reset(self) -> Any:
        seen, _ = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        self._reset_options()
        return self._without_mission(seen)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        seen, rewards, terminated, truncated, info = self.envs.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]]
        infos = [{"TimeLimit.truncated": cut} for cut in (truncated & ~terminated).tolist()]
        for world in ended.nonzero()[0].tolist():
            infos[world]["terminal_observation"] = self._without_mission(info["final_obs"][world])
        return self._without_mission(seen), rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> list[Any]:
        return list(self.envs.render() or [None] * self.num_envs)

    def get_attr(self, attr_name: str, indices: _Indices = None) -> list[Any]:
        return self.env_method(attr_name, indices=indices)

    def set_attr(self, attr_name: str, value: Any, indices: _Indices = None) -> None:
        raise NotImplementedError(
            f"the worlds share their settings; pass `{attr_name}` when you make the environment"
        )

    def env_method(
        self, method_name: str, *arguments: Any, indices: _Indices = None, **keywords: Any
    ) -> list[Any]:
        results = self.envs.call(method_name, *arguments, **keywords)
        return [results[world] for world in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: _Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
