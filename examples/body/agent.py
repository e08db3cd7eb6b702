"""An agent for DreamBody-v0 that shares no code with the built-in diagnoser.

It runs its probes in order, drops every hypothesis that the sensors contradict, and answers once
one label is left.
"""

from collections.abc import Generator, Sequence
from functools import cache
from typing import Any, NamedTuple

RESTORE, NOMINAL, EXTERNAL, OWN, MIXED, UNKNOWN = range(3, 9)
ENERGY, TEMPERATURE = 0, 1
CHANGES = ((5, -3, -1), (16, -16, 4))
WIDTHS = (32, 16)
PULSES = ((0,), (-16, -4, 0, 4, 16))
CALIBRATION = ("02", "12", "22", "22222222")
Observation = dict[str, Any]


class Guess(NamedTuple):
    channel: int
    initial: int
    coupled: bool = True
    pulse: int = 0


@cache
def forecast(guess: Guess, probe: str) -> list[int | None]:
    """The band after each step, or None for a terminal value."""
    bands: list[int | None] = []
    value = guess.initial
    for step, move in enumerate(probe):
        value += CHANGES[guess.channel][int(move) if guess.coupled else 2]
        value = min(127, max(0, value) + (0 if step else guess.pulse))
        terminal = value <= 0 or (guess.channel == TEMPERATURE and value == 127)
        bands.append(None if terminal else (value - 1) // WIDTHS[guess.channel])
    return bands


def calibrated(channel: int, rows: list[int]) -> list[Guess]:
    first = rows[0] * WIDTHS[channel] + 1
    return [
        Guess(channel, initial, coupled, pulse)
        for initial in range(first, min(128, first + WIDTHS[channel]))
        if [band for probe in CALIBRATION for band in forecast(Guess(channel, initial), probe)]
        == rows[1:]
        for coupled in (True, False)
        for pulse in PULSES[channel]
    ]


def answer(guesses: list[Guess]) -> int:
    labels = {
        (NOMINAL if coupled and guess.coupled else OWN) + (guess.pulse != 0)
        for coupled in {guess.coupled for guess in guesses if guess.channel == ENERGY}
        for guess in guesses
        if guess.channel == TEMPERATURE
    }
    return labels.pop() if len(labels) == 1 else UNKNOWN


def diagnose(seen: Observation, probes: Sequence[str]) -> Generator[int, Observation, None]:
    guesses = [
        guess
        for channel in (ENERGY, TEMPERATURE)
        for guess in calibrated(channel, [int(row[channel]) for row in seen["calibration"]])
    ]
    for probe in probes:
        safe = all(None not in forecast(guess, probe) for guess in guesses)
        if answer(guesses) != UNKNOWN or len(probe) > seen["steps_left"][0] or not safe:
            continue
        shown = []
        for move in probe:
            seen = yield int(move)
            shown.append([int(band) for band in seen["bands"]])
        guesses = [g for g in guesses if forecast(g, probe) == [row[g.channel] for row in shown]]
        seen = yield RESTORE
    yield answer(guesses)


class Agent:
    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        seed: int,
        probes: Sequence[str] = ("01010101", "0222"),
    ) -> None:
        self.probes = probes
        self.case: Generator[int, Observation, None] | None = None

    def reset(self) -> None:
        self.case = None

    def act(self, observation: Observation) -> int:
        if self.case is None:
            self.case = diagnose(observation, self.probes)
            return next(self.case)
        return self.case.send(observation)
