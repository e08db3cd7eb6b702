"""Hosts a Gymnasium environment. docs/worlds.md describes the entry that it is given."""

import importlib
import json
import math
import random
from collections.abc import Mapping
from typing import Any

from .loading import import_module, imported_packages, load
from .spaces import describe
from .values import Misfit, codec_of, numpy
from .wire import Message, Refusal, Wire


def arguments_of(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.get("arguments", {}).items() if key != "note"}


def make_bare(entry: Mapping[str, Any]) -> Any:
    """From "Id-v0", "module:Id-v0" once the module has registered it, or "module:Class"."""
    gymnasium = importlib.import_module("gymnasium")
    module, _, name = entry["gymnasium"].rpartition(":")
    if module and all(map(str.isidentifier, name.split("."))):
        import_module(module)
        if name not in gymnasium.registry:
            return load(entry["gymnasium"])(**arguments_of(entry))
    elif module:
        import_module(module)
    try:
        return gymnasium.make(name, **arguments_of(entry))
    except gymnasium.error.UnregisteredEnv as error:
        raise Refusal(f'{error} If a module registers it, write "module:{name}".') from None


def make(entry: Mapping[str, Any]) -> Any:
    environment = make_bare(entry)
    for wrapper in entry.get("wrappers", ()):
        environment = load(wrapper["python"])(environment, **arguments_of(wrapper))
    return environment


def look_up(info: Mapping[str, Any], key: str) -> Any:
    """A key as it stands, or else as a dotted path into nested dicts."""
    head, _, rest = key.partition(".")
    if key in info or not isinstance(info.get(head), Mapping):
        return info.get(key)
    return look_up(info[head], rest)


def number(value: Any, what: str) -> float:
    array = numpy.asarray(value)
    if array.size != 1 or array.dtype.kind not in "biuf":
        raise Refusal(f"{what} is {repr(value)[:100]}, and not one number")
    return float(array.item())


class Slot:
    """One environment, and what has been measured of its present episode."""

    def __init__(self, entry: Mapping[str, Any]) -> None:
        self.entry = entry
        self.environment = make(entry)
        self.used = False
        self.steps = 0
        self.values: list[float | None] = []
        success = entry.get("success")
        self.success_flag = success if success in ("terminated", "truncated") else None
        self.success_keys = [success] if success else ["is_success", "success"]
        self.metrics = [
            (metric.get("info", name), metric.get("take", "last"))
            for name, metric in entry.get("metrics", {}).items()
            if name != "note"
        ]

    def reset(self, seed: int) -> tuple[Any, list[Any]]:
        if self.used and self.entry.get("fresh"):
            self.environment.close()
            self.environment = make(self.entry)
        self.used = True
        self.steps = 0
        self.values = [None] * (1 + len(self.metrics))
        # Many environments draw from these shared generators, and not from their own.
        random.seed(seed)
        numpy.random.seed(seed % 2**32)
        result = self.environment.reset(seed=seed)
        if not isinstance(result, tuple) or len(result) != 2 or not isinstance(result[1], Mapping):
            raise Refusal("reset must return (observation, info), as in Gymnasium 0.26 and later")
        self.note(result[1], {"terminated": False, "truncated": False})
        return result[0], [0, False, False, *self.values]

    def step(self, action: Any) -> tuple[Any, list[Any]]:
        observation, reward, terminated, truncated, info = self.environment.step(action)
        reward = reward if type(reward) is float else number(reward, "the reward")
        if not math.isfinite(reward):
            raise Refusal(f"the reward is {reward}; it must be finite")
        self.steps += 1
        terminated = bool(terminated)
        truncated = bool(truncated) or self.steps >= self.entry.get("max_steps", math.inf)
        self.note(info, {"terminated": terminated, "truncated": truncated and not terminated})
        return observation, [reward, terminated, truncated, *self.values]

    def note(self, info: Mapping[str, Any], flags: Mapping[str, bool]) -> None:
        if self.success_flag:
            self.values[0] = float(flags[self.success_flag])
        elif info:
            for key in self.success_keys:
                if (value := look_up(info, key)) is not None:
                    self.values[0] = float(number(value, f"info[{key!r}]") > 0)
                    break
        for position, (key, take) in enumerate(self.metrics, 1):
            if (value := look_up(info, key)) is not None:
                before, value = self.values[position], number(value, f"info[{key!r}]")
                if before is not None and take != "last":
                    value = TAKES[take]((before, value))
                if not math.isfinite(value):
                    raise Refusal(f"info[{key!r}] is {value}; leave it out where it has no value")
                self.values[position] = value


TAKES: dict[str, Any] = {"sum": sum, "min": min, "max": max}


class Host:
    def __init__(self, entry: Message) -> None:
        self.entry = entry
        self.slots = [Slot(entry)]
        environment = self.slots[0].environment
        self.spaces = {
            key: describe(getattr(environment, key))
            for key in ("observation_space", "action_space")
        }
        self.observations = codec_of(self.spaces["observation_space"])
        self.actions = codec_of(self.spaces["action_space"])

    def step(self, message: Message) -> str:
        actions = iter(self.actions.split(message["actions"]) if "actions" in message else ())
        observations, outcomes = [], []
        for index, seed in zip(message["slots"], message["seeds"], strict=True):
            while index >= len(self.slots):
                self.slots.append(Slot(self.entry))
            slot = self.slots[index]
            observation, outcome = (
                slot.step(next(actions)) if seed is None else slot.reset(int(seed))
            )
            observations.append(observation)
            outcomes.append(outcome)
        try:
            wired = self.observations.write(self.observations.join(observations), len(observations))
        except Misfit as misfit:
            raise Refusal(f"an observation does not fit the observation space: {misfit}") from None
        return f',"outcomes":{json.dumps(outcomes)},"observations":{wired}'


def main() -> None:
    hosts: list[Host] = []

    def handle(message: Message) -> Message | str:
        if message["op"] == "step":
            return hosts[0].step(message)
        importlib.import_module("gymnasium")
        hosts.append(Host(message["entry"]))
        return {**hosts[0].spaces, "packages": imported_packages()}

    Wire().serve(handle)
