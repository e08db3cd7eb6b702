"""Hosts a Gymnasium environment. docs/guides/worlds.md describes the entry that it is given."""

import importlib
import json
import math
import struct
import sys
from collections.abc import Mapping
from typing import Any

from . import pictures
from .environments import Cut, make, seed_shared_generators
from .loading import imported_packages
from .spaces import describe
from .values import Misfit, codec_of, column, numpy, snapshot, write_info
from .wire import FRAME_START, Answer, Message, Refusal, Wire, report

ORDER = struct.Struct("<IIQ")  # a slot, whether it is reset, and the seed for that
AFTER_ONE_ORDER = FRAME_START + ORDER.size
OLD_STEP = (
    "step must return (observation, reward, terminated, truncated, info), as in Gymnasium 0.26 and "
    "later, but it returned %s"
)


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


class Metric:
    """What one key of `info` has come to in the present episode."""

    def __init__(self, key: str, take: str, format_1: bool) -> None:
        self.key, self.take, self.format_1 = key, take, format_1
        self.value: float | None = None
        self.magnitude = 0.0

    def start(self, info: Mapping[str, Any]) -> None:
        """Reset is no step, so it adds nothing. It does show that there is a sum to keep."""
        self.value, self.magnitude = None, 0.0
        if self.take == "last" or self.format_1:
            self.add(info)
        elif self.take == "sum" and look_up(info, self.key) is not None:
            self.value = 0.0

    def add(self, info: Mapping[str, Any]) -> None:
        if (given := look_up(info, self.key)) is None:
            return
        value = number(given, f"info[{self.key!r}]")
        self.magnitude += abs(value)
        if self.value is not None and self.take != "last":
            value = TAKES[self.take]((self.value, value))
        if not math.isfinite(value):
            raise Refusal(f"info[{self.key!r}] is {value}; leave it out where it has no value")
        self.value = value

    def read(self) -> float:
        """NaN for none. Terms that cancel give 0, and not what their rounding leaves."""
        if self.value is None:
            return math.nan
        if self.value and self.take == "sum" and not self.format_1:
            return 0.0 if abs(self.value) <= 2**-44 * self.magnitude else self.value
        return self.value


TAKES: dict[str, Any] = {"sum": sum, "min": min, "max": max}


class Slot:
    """One environment, and what has been measured of its present episode."""

    def __init__(self, opening: Message, render_mode: str | None = None) -> None:
        self.entry = entry = opening["entry"]
        self.format_1 = opening["format_1"]
        self.render_mode = render_mode
        self.environment = make(entry, None, render_mode)
        self.fresh = entry.get("fresh") or "seed_argument" in entry
        self.stale = self.fresh and not self.format_1  # it was made without the episode's seed
        self.max_steps = entry.get("max_steps", math.inf)
        self.limit = min(self.max_steps, opening["step_limit"])
        self.steps = 0
        self.info: Mapping[str, Any] = {}
        self.success = math.nan
        success = entry.get("success")
        self.success_flag = success if success in ("terminated", "truncated") else None
        self.success_keys = [success] if success else ["is_success", "success"]
        self.success_heads = {
            *self.success_keys,
            *(key.partition(".")[0] for key in self.success_keys),
        }
        self.metrics = [
            Metric(metric.get("info", name), metric.get("take", "last"), self.format_1)
            for name, metric in entry.get("metrics", {}).items()
            if name != "note"
        ]

    def reset(self, seed: int) -> tuple[Any, list[Any]]:
        if self.stale:
            self.environment.close()
            seeded = self.fresh and not self.format_1
            self.environment = make(self.entry, seed if seeded else None, self.render_mode)
        self.stale = self.fresh
        self.steps, self.success, self.cut = 0, math.nan, Cut(self.environment)
        seed_shared_generators(seed)
        result = self.environment.reset(seed=seed)
        if not isinstance(result, tuple) or len(result) != 2 or not isinstance(result[1], Mapping):
            raise Refusal("reset must return (observation, info), as in Gymnasium 0.26 and later")
        observation, self.info = result
        for metric in self.metrics:
            metric.start(self.info)
        return observation, self.outcome(0, False, False)

    def step(self, action: Any) -> tuple[Any, list[Any]]:
        self.steps += 1
        try:
            if self.steps + 1 < self.limit or self.format_1:
                result = self.environment.step(action)
            else:
                result = self.cut.step(action, last=self.steps == self.limit)
        except ValueError as error:
            if "(expected 5, got 4)" in str(error):  # in one of the wrappers
                raise Refusal(OLD_STEP % "4 values") from None
            raise
        try:
            observation, reward, terminated, truncated, self.info = result
        except (TypeError, ValueError):
            came = f"{len(result)} values" if hasattr(result, "__len__") else repr(result)[:100]
            raise Refusal(OLD_STEP % came) from None
        reward = float(reward) if isinstance(reward, float) else number(reward, "the reward")
        if not math.isfinite(reward):
            raise Refusal(f"the reward is {reward}; it must be finite")
        cut = self.steps >= self.limit and not terminated and not self.format_1
        truncated = bool(truncated) or cut or self.steps >= self.max_steps
        for metric in self.metrics:
            metric.add(self.info)
        return observation, self.outcome(reward, bool(terminated), truncated)

    def outcome(self, reward: float, terminated: bool, truncated: bool) -> list[Any]:
        if self.success_flag == "terminated":
            self.success = float(terminated)
        elif self.success_flag:
            self.success = float(truncated and not terminated)
        elif self.info and not self.success_heads.isdisjoint(self.info):
            for key in self.success_keys:
                if (value := look_up(self.info, key)) is not None:
                    self.success = float(number(value, f"info[{key!r}]") > 0)
                    break
        outcome = [reward, terminated, truncated, self.success]
        return outcome + [metric.read() for metric in self.metrics] if self.metrics else outcome

    def shared_value(self, key: str) -> Any:
        """A world that was written for sb3-contrib gives its mask by a method."""
        value = look_up(self.info or {}, key)
        if value is not None or key not in ("action_mask", "action_masks"):
            return value
        layer = self.environment
        while layer is not None and not hasattr(layer, "action_masks"):
            layer = getattr(layer, "env", None)
        return None if layer is None else numpy.asarray(layer.action_masks())

    def shared_info(self) -> Message:
        found = ((key, self.shared_value(key)) for key in self.entry["info"])
        return {
            key: write_info(value, f"info[{key!r}]") for key, value in found if value is not None
        }


class Host:
    def __init__(self, opening: Message) -> None:
        self.opening = opening
        self.entry = opening["entry"]
        self.render_mode = self.try_drawing() if opening["pictures"] else None
        self.slots = [Slot(opening, self.render_mode)]
        environment = self.slots[0].environment
        self.about: Message = {
            key: describe(getattr(environment, key))
            for key in ("observation_space", "action_space")
        }
        self.observations = codec_of(self.about["observation_space"], "observation")
        self.actions = codec_of(self.about["action_space"], "action")
        self.outcome = struct.Struct(f"<{4 + len(self.slots[0].metrics)}d")
        self.padding = bytes(-self.outcome.size & 15)
        self.alone = "info" not in self.entry and self.entry.get("on_error") != "fail"
        if self.render_mode:
            self.about["render_mode"] = self.render_mode
            self.about["render_fps"] = float(environment.metadata.get("render_fps") or 0)

    def try_drawing(self) -> str:
        """Finds the render mode, and that it works here, on environments that play no episode."""
        advice = pictures.prepare()
        render_mode = pictures.render_mode_of(make(self.entry, None, None))
        try:
            trial = Slot(self.opening, render_mode)
            trial.reset(0)
            pictures.draw(trial.environment, render_mode)
            trial.environment.close()
        except Exception as error:
            if advice and "mujoco" in sys.modules:
                raise Refusal(f"{advice} It failed with {error!r}") from None
            raise
        return render_mode

    def play(self, slot: Slot, seed: int | None, action: Any) -> tuple[Any, list[Any] | str]:
        """The outcome is a traceback if the world raised, and its entry lets the run go on."""
        try:
            return slot.step(action) if seed is None else slot.reset(seed)
        except Exception as error:
            failure = report(error)
            if self.entry.get("on_error") != "fail" or failure["limit"]:
                raise
            slot.stale = True
            return None, failure["error"]

    def step(self, frame: bytearray, count: int) -> Answer:
        """Most frames hold one plain step, which takes a short way."""
        index, resets, _ = ORDER.unpack_from(frame, FRAME_START)
        if count > 1 or resets or not self.alone:
            return self.step_all(frame, count)
        action = self.actions.unpack_one(frame, AFTER_ONE_ORDER)
        observation, outcome = self.slots[index].step(action)
        try:
            return (
                self.outcome.pack(*outcome) + self.padding + self.observations.pack_one(observation)
            )
        except Misfit:
            return self.spell([observation], [outcome], [])

    def step_all(self, columns: bytearray, count: int) -> Answer:
        at = FRAME_START + ORDER.size * count
        orders = list(ORDER.iter_unpack(columns[FRAME_START:at]))
        steps = sum(not resets for _, resets, _ in orders)
        actions = iter(self.actions.unpack_each(columns, at, steps)[0] if steps else ())
        # The next lane's step may overwrite a buffer that all environments share.
        copied = count > 1 and not self.opening["format_1"]
        observations, outcomes, infos = [], [], []
        for index, resets, seed in orders:
            while index >= len(self.slots):
                self.slots.append(Slot(self.opening, self.render_mode))
            slot = self.slots[index]
            if resets:
                observation, outcome = self.play(slot, seed, None)
            else:
                observation, outcome = self.play(slot, None, next(actions))
            outcomes.append(outcome)
            if not isinstance(outcome, str):
                observations.append(snapshot(observation) if copied else observation)
                if "info" in self.entry:
                    infos.append(slot.shared_info())
        if len(observations) == count and not infos:
            try:
                packed = self.observations.pack_each(observations)
                return column(b"".join(self.outcome.pack(*row) for row in outcomes)) + packed
            except Misfit:
                pass
        return self.spell(observations, outcomes, infos)

    def spell(self, observations: list[Any], outcomes: list[Any], infos: list[Message]) -> str:
        """A line can hold what a frame cannot: tracebacks, infos, and why a value does not fit."""
        rows = [
            row if isinstance(row, str) else [None if math.isnan(v) else v for v in row]
            for row in outcomes
        ]
        answer = f',"outcomes":{json.dumps(rows)}'
        if infos:
            answer += f',"infos":{json.dumps(infos)}'
        if not observations:
            return answer
        try:
            wired = self.observations.write(self.observations.join(observations), len(observations))
        except Misfit as misfit:
            raise Refusal(f"an observation does not fit the observation space: {misfit}") from None
        return f'{answer},"observations":{wired}'


def main() -> None:
    wire = Wire()
    hosts: list[Host] = []

    def handle(message: Message) -> Answer:
        if message["op"] == "draw":
            slot = hosts[0].slots[message["slot"]]
            return pictures.draw(slot.environment, str(slot.render_mode))
        importlib.import_module("gymnasium")
        hosts.append(Host(message))
        wire.on_frame = hosts[0].step
        return {**hosts[0].about, "packages": imported_packages()}

    wire.serve(handle)
