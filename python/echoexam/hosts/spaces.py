"""Spaces between the wire's descriptions and Gymnasium's objects."""

import importlib
import importlib.util
import math
import string
from collections.abc import Mapping
from typing import Any

from .plain_space import PlainSpace
from .values import STRUCT_CODES, numpy, read_array, write_array
from .wire import Refusal

Description = Mapping[str, Any]

LONGEST_STRING = 512


def bound_of(space: Description, key: str) -> Any:
    """One side's bounds as an array of the space's own type and shape."""
    bound = space[key]
    if isinstance(bound, dict):
        bound = read_array(bound)
    elif bound is None:
        bound = math.inf if key == "high" else -math.inf
    bounds = numpy.broadcast_to(numpy.asarray(bound, "float64"), space["shape"])
    if numpy.dtype(space["dtype"]).kind not in "iu":
        return bounds.astype(space["dtype"])
    # A double rounds the largest 64-bit integers up, past what their type holds.
    kind = numpy.iinfo(space["dtype"])
    top = bounds >= float(kind.max)
    whole = numpy.where(top, 0, numpy.maximum(bounds, kind.min)).astype(kind.dtype)
    return numpy.where(top, numpy.array(kind.max, kind.dtype), whole)


def gymnasium_space(spaces: Any, space: Description) -> Any:
    kind = space["type"]
    if kind == "dict":
        parts = space["spaces"].items()
        return spaces.Dict([(name, gymnasium_space(spaces, part)) for name, part in parts])
    if kind == "tuple":
        return spaces.Tuple([gymnasium_space(spaces, part) for part in space["spaces"]])
    if kind == "discrete":
        return spaces.Discrete(space["n"], start=space["start"])
    if kind == "text":
        charset = space.get("charset", string.printable)
        return spaces.Text(space["max_length"], min_length=space["min_length"], charset=charset)
    shape = tuple(space["shape"])
    if kind == "multi_binary":
        return spaces.MultiBinary(shape[0] if len(shape) == 1 else shape)
    low, high = bound_of(space, "low"), bound_of(space, "high")
    if kind == "multi_discrete":
        return spaces.MultiDiscrete(high - low + 1, dtype=space["dtype"], start=low)
    return spaces.Box(low, high, shape, dtype=numpy.dtype(space["dtype"]).type)


def space_of(space: Description) -> Any:
    """Gymnasium's space if this interpreter has Gymnasium, and otherwise a plain likeness."""
    if importlib.util.find_spec("gymnasium"):
        return gymnasium_space(importlib.import_module("gymnasium.spaces"), space)
    return PlainSpace(space)


def describe_array(kind: str, space: Any, low: Any, high: Any) -> dict[str, Any]:
    if space.dtype.name not in STRUCT_CODES:
        raise Refusal(f"{space} has a dtype that cannot travel; use one from bool to float64")
    description = {"type": kind, "dtype": space.dtype.name, "shape": list(map(int, space.shape))}
    for key, bound in (("low", low), ("high", high)):
        bounds = numpy.broadcast_to(numpy.asarray(bound, "float64"), space.shape)
        first = float(bounds.flat[0]) if bounds.size else 0.0
        shared = first if math.isfinite(first) else None
        description[key] = shared if (bounds == first).all() else write_array(bounds)
    return description


def describe(space: Any) -> dict[str, Any]:
    """The wire's description of one of Gymnasium's spaces."""
    spaces = importlib.import_module("gymnasium.spaces")
    if isinstance(space, spaces.Dict) and space and all(isinstance(key, str) for key in space):
        return {"type": "dict", "spaces": {name: describe(part) for name, part in space.items()}}
    if isinstance(space, spaces.Tuple) and len(space):
        return {"type": "tuple", "spaces": [describe(part) for part in space]}
    if isinstance(space, spaces.Discrete):
        return {"type": "discrete", "n": int(space.n), "start": int(space.start)}
    if isinstance(space, spaces.Text):
        lengths = {"min_length": space.min_length, "max_length": space.max_length}
        return {"type": "text", **lengths, "charset": "".join(space.character_list)}
    if isinstance(space, spaces.MultiBinary):
        return describe_array("multi_binary", space, 0, 1)
    if isinstance(space, spaces.MultiDiscrete):
        return describe_array("multi_discrete", space, space.start, space.start + space.nvec - 1)
    if isinstance(space, spaces.Box):
        return describe_array("box", space, space.low, space.high)
    if numpy.dtype(getattr(space, "dtype", None)).kind == "U":  # as MiniGrid's MissionSpace
        return {"type": "text", "min_length": 0, "max_length": LONGEST_STRING}
    raise Refusal(
        f"the space {str(space)[:200]} is not a Discrete, MultiDiscrete, MultiBinary, Box or Text, "
        'nor a Tuple or a Dict of them with text keys; add one of the "wrappers" that converts or '
        "drops it, such as gymnasium.wrappers:FilterObservation"
    )
