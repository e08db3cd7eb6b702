"""Read-only likenesses of the `minigrid` package's grid and of the objects on it."""

import sys
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from echoexam.envs.batch import Image

TYPES = ("unseen", "empty", "wall", "floor", "door", "key", "ball", "box", "goal", "lava", "agent")
COLORS = ("red", "green", "blue", "purple", "yellow", "grey")
OPEN, CLOSED, LOCKED = range(3)

FIXED = (
    "the board is kept in C and cannot be edited. Pass constructor arguments, move the agent with "
    "agent_pos and agent_dir, or go back with get_state() and set_state(). A world of your own "
    "needs the minigrid package"
)


class Actions(IntEnum):
    left = 0
    right = 1
    forward = 2
    pickup = 3
    drop = 4
    toggle = 5
    done = 6


@dataclass(frozen=True)
class Thing:
    type: str
    color: str
    state: int

    @property
    def is_open(self) -> bool:
        return self.type == "door" and self.state == OPEN

    @property
    def is_locked(self) -> bool:
        return self.state == LOCKED

    def can_overlap(self) -> bool:
        return self.is_open or self.type in ("goal", "lava")

    def can_pickup(self) -> bool:
        return self.type in ("key", "ball", "box")

    def see_behind(self) -> bool:
        return self.is_open or self.type not in ("wall", "door")

    def encode(self) -> tuple[int, int, int]:
        return TYPES.index(self.type), COLORS.index(self.color), self.state

    # Code written for the package asks isinstance(thing, Goal), and must not be told no in error.
    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return getattr(sys.modules.get("minigrid.core.world_object"), self.type.title(), Thing)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return Thing, (self.type, self.color, self.state)


def thing_of(kind: int, color: int, state: int) -> Thing | None:
    return None if TYPES[kind] in ("unseen", "empty") else Thing(TYPES[kind], COLORS[color], state)


class Grid:
    """The squares as they were when it was asked for."""

    def __init__(self, codes: Image) -> None:
        self._codes = codes
        self.width, self.height = codes.shape[:2]

    def encode(self, vis_mask: NDArray[np.bool_] | None = None) -> Image:
        return self._codes.copy() if vis_mask is None else self._codes * vis_mask[..., None]

    def get(self, i: int, j: int) -> Thing | None:
        if not (0 <= i < self.width and 0 <= j < self.height):
            raise IndexError(f"({i}, {j}) is not on a grid of {self.width} by {self.height}")
        return thing_of(*self._codes[i, j].tolist())

    @property
    def grid(self) -> tuple[Thing | None, ...]:
        """Row after row."""
        return tuple(thing_of(*code) for row in self._codes.swapaxes(0, 1).tolist() for code in row)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and np.array_equal(self._codes, other._codes)

    def set(self, *arguments: object, **keywords: object) -> NoReturn:
        raise NotImplementedError(FIXED)

    horz_wall = vert_wall = wall_rect = set
