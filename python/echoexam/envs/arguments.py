"""Checks what users pass to an environment, and spells it as the library reads it."""

import json
import operator
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from echoexam.errors import InputError

LAST_SEED = 2**64 - 1


def integer(name: str, value: Any, low: int, high: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; it must be an integer") from None
    if not low <= number <= high:
        raise ValueError(f"{name} is {number}; it must be from {low} to {high}")
    return number


def checked_seed(seed: Any) -> int:
    return integer("the seed", seed, 0, LAST_SEED)


def require_one_of(name: str, value: object, choices: Collection[object]) -> None:
    if value not in tuple(choices):
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(map(repr, choices))}")


def plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    # The package takes its classes Lava and Wall.
    if isinstance(value, type):
        return value.__name__.lower()
    raise TypeError(f"{value!r} cannot be an argument of a world")


def as_json(arguments: Mapping[str, Any]) -> str:
    return json.dumps(arguments, default=plain, allow_nan=False)


@contextmanager
def usual_exceptions() -> Iterator[None]:
    """Python's own constructors raise TypeError for an unknown argument or one of a wrong type."""
    try:
        yield
    except InputError as error:
        if error.code in ("unknown_key", "wrong_type"):
            raise TypeError(error.message) from None
        raise
