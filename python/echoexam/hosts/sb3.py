"""Plays a checkpoint of Stable-Baselines3 or sb3-contrib as their evaluate_policy does."""

import importlib
import importlib.util
import pickle
import re
from pathlib import Path
from typing import Any

from .values import numpy
from .wire import Refusal

# What only training needs. It may be large, or pickled by another version of Python.
FOR_TRAINING = {
    "learning_rate": 0.0,
    "lr_schedule": lambda _: 0.0,
    "clip_range": 0.0,
    "clip_range_vf": None,
    "buffer_size": 1,
    "optimize_memory_usage": False,
    "replay_buffer_class": None,
    "replay_buffer_kwargs": {},
}


def algorithm_named(name: str) -> Any:
    for package in ("stable_baselines3", "sb3_contrib"):
        if not importlib.util.find_spec(package):
            raise Refusal(f"{name} needs {package}, which this interpreter lacks; install it")
        if found := getattr(importlib.import_module(package), name, None):
            return found
    raise Refusal(f"this version of sb3_contrib has no {name}; upgrade it")


def load_model(algorithm: str, checkpoint: str, seed: int) -> Any:
    """A checkpoint does not name its algorithm, and another one fails deep inside `load`."""
    try:
        return algorithm_named(algorithm).load(checkpoint, custom_objects=FOR_TRAINING, seed=seed)
    except (AssertionError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f'{algorithm} cannot load {checkpoint}; check that "sb3" names what trained it'
        ) from error


def read_config(path: str | None) -> tuple[int, bool]:
    """The frames that rl-zoo stacked, and whether it normalised. It writes a list of pairs."""
    text = Path(path).read_text(errors="replace") if path else ""
    stack = re.search(r"(?:- - frame_stack\s+-|VecFrameStack:\s+n_stack:) (\d+)", text)
    normalised = re.search(r"- - normalize\s+- (?!false|null)", text)
    return int(stack[1]) if stack else 1, bool(normalised)


def shapes_of(space: Any) -> Any:
    """What a policy needs of an observation. `predict` itself moves an image's channels first."""
    if isinstance(getattr(space, "spaces", None), dict):
        return {key: shapes_of(part) for key, part in space.spaces.items()}
    if not hasattr(space, "low"):
        return space
    return tuple(sorted(space.shape)) if len(space.shape) == 3 else space.shape


def row_of(batch: Any, row: int) -> Any:
    if isinstance(batch, dict):
        return {key: row_of(part, row) for key, part in batch.items()}
    return batch[row : row + 1]


class Agent:
    """Each lane is predicted alone, so that the size of a batch changes no action."""

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        seed: int,
        *,
        algorithm: str,
        checkpoint: str,
        statistics: str | None = None,
        config: str | None = None,
        deterministic: bool = True,
        frame_stack: int | None = None,
    ) -> None:
        self.model = load_model(algorithm, checkpoint, seed)
        self.vec_env = importlib.import_module("stable_baselines3.common.vec_env")
        self.observation_space, self.action_space = observation_space, action_space
        self.deterministic = deterministic
        stacked, normalised = read_config(config)
        self.frame_stack = frame_stack or stacked
        if normalised and not statistics:
            raise Refusal(f"{config} says `normalize`, but no vecnormalize.pkl lies beside it")
        self.statistics = pickle.loads(Path(statistics).read_bytes()) if statistics else None
        self.states: dict[int, Any] = {}
        self.stacks: dict[int, Any] = {}
        self.check_spaces(checkpoint)

    def new_stack(self) -> Any:
        return self.vec_env.StackedObservations(1, self.frame_stack, self.observation_space)

    def check_spaces(self, checkpoint: str) -> None:
        seen = self.observation_space
        if self.frame_stack > 1:
            seen = self.new_stack().stacked_observation_space
        trained = self.model.observation_space, self.model.action_space
        if shapes_of(seen) != shapes_of(trained[0]) or self.action_space != trained[1]:
            raise Refusal(
                f"{checkpoint} does not fit this world: it observes {trained[0]} and acts in "
                f"{trained[1]}, and the world has {seen} and {self.action_space}. If it is the "
                'right one, give the world the "wrappers" of its training, or the arm '
                '"arguments": {"frame_stack": N}'
            )

    def reset(self, seed: int, lane: int) -> None:
        self.states.pop(lane, None)

    def prepare(self, observation: Any, lane: int) -> Any:
        """VecNormalize may lie beneath VecFrameStack, as in rl-zoo, or above it."""
        own = self.statistics and shapes_of(self.statistics.observation_space)
        beneath = own == shapes_of(self.observation_space)
        if self.statistics and beneath:
            observation = self.statistics.normalize_obs(observation)
        if self.frame_stack > 1 and lane in self.states:
            observation = self.stacks[lane].update(observation, numpy.array([False]), [{}])[0]
        elif self.frame_stack > 1:
            self.stacks[lane] = self.new_stack()
            observation = self.stacks[lane].reset(observation)
        if self.statistics and not beneath:
            observation = self.statistics.normalize_obs(observation)
        return observation

    def predict(self, observation: Any, lane: int, **more: Any) -> Any:
        action, self.states[lane] = self.model.predict(
            self.prepare(observation, lane),
            state=self.states.get(lane),
            episode_start=numpy.array([lane not in self.states]),
            deterministic=self.deterministic,
            **more,
        )
        if hasattr(self.action_space, "low"):  # scaling a squashed action may round past a bound
            return action[0].clip(self.action_space.low, self.action_space.high)
        return action[0]

    def act_batch(self, observations: Any, rewards: Any, lanes: Any) -> Any:
        return numpy.array(
            [self.predict(row_of(observations, row), lane) for row, lane in enumerate(lanes)]
        )


class MaskedAgent(Agent):
    def act_batch(self, observations: Any, rewards: Any, lanes: Any, infos: Any = ()) -> Any:
        actions = []
        for row, lane in enumerate(lanes):
            mask = infos[row].get("action_mask", infos[row].get("action_masks"))
            if mask is None:
                raise Refusal('the world gave no "action_mask", in its info or by action_masks()')
            masks = numpy.array([mask])
            actions.append(self.predict(row_of(observations, row), lane, action_masks=masks))
        return numpy.array(actions)
