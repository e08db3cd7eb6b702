"""A likeness of Gymnasium's spaces, for an interpreter that does not have it."""

import math
import random
import string
from collections.abc import Mapping
from typing import Any

from .values import nest, numpy, plain, read_array


def flatten(value: Any) -> list[Any]:
    return [x for row in value for x in flatten(row)] if isinstance(value, list) else [value]


class PlainSpace:
    """Has its type's attributes (n, start, shape, low, high, nvec, spaces), seed and sample."""

    def __init__(self, space: Mapping[str, Any]) -> None:
        self._space = space
        self._random = random.Random()
        self.shape = tuple(space.get("shape", ()))
        self.spaces: Any = ()
        if space["type"] == "dict":
            self.spaces = {name: PlainSpace(part) for name, part in space["spaces"].items()}
        elif space["type"] == "tuple":
            self.spaces = tuple(map(PlainSpace, space["spaces"]))
        elif "low" in space:
            self._lows = self._bounds(space["low"], -math.inf)
            self._highs = self._bounds(space["high"], math.inf)
            self.low, self.high = self._array(self._lows), self._array(self._highs)
            if space["type"] == "multi_discrete":
                pairs = zip(self._lows, self._highs, strict=True)
                self.nvec = self._array([high - low + 1 for low, high in pairs])
        for key in ("n", "start", "dtype", "min_length", "max_length"):
            if key in space:
                setattr(self, key, space[key])

    def __getitem__(self, key: Any) -> Any:
        return self.spaces[key]

    def __repr__(self) -> str:
        return f"PlainSpace({self._space['type']})"

    def _bounds(self, bound: Any, unbounded: float) -> list[Any]:
        if isinstance(bound, dict):
            bounds = flatten(plain(read_array(bound)))
        else:
            bounds = [unbounded if bound is None else bound] * math.prod(self.shape)
        if self._space["dtype"].startswith("float"):
            return bounds
        return [int(max(-(2**63), min(bound, 2**63 - 1))) for bound in bounds]

    def _array(self, flat: list[Any]) -> Any:
        lists = nest(flat, self.shape)
        return numpy.array(lists, self._space["dtype"]) if numpy else lists

    def _draw(self, low: Any, high: Any) -> Any:
        if not self._space["dtype"].startswith("float"):
            return self._random.randint(low, high)
        low = low if low > -math.inf else min(high, 1) - 2
        return self._random.uniform(low, high if high < math.inf else low + 2)

    def seed(self, seed: int | None = None) -> None:
        self._random.seed(seed)
        for part in self.spaces.values() if isinstance(self.spaces, dict) else self.spaces:
            part.seed(self._random.getrandbits(32))

    def sample(self) -> Any:
        space = self._space
        if space["type"] == "dict":
            return {name: part.sample() for name, part in self.spaces.items()}
        if space["type"] == "tuple":
            return tuple(part.sample() for part in self.spaces)
        if space["type"] == "discrete":
            return space["start"] + self._random.randrange(space["n"])
        if space["type"] == "text":
            length = self._random.randint(space["min_length"], space["max_length"])
            return "".join(
                self._random.choices(space.get("charset", string.ascii_letters), k=length)
            )
        return self._array(list(map(self._draw, self._lows, self._highs)))
