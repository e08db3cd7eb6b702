"""The attributes that code written for the `minigrid` package reads from `env.unwrapped`."""

import hashlib
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from echoexam.envs.batch import Batch, Image, Plan
from echoexam.envs.grid import FIXED, Actions, Grid, Thing, thing_of
from echoexam.errors import InputError

HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))


class Agent(NamedTuple):
    position: tuple[int, int]
    direction: int
    hand: tuple[int, int, int]
    mission: str
    steps: int
    step_limit: int


class Unwrapped:
    actions = Actions
    _batch: Batch
    _twins: dict[tuple[Any, ...], Batch]

    @property
    def _agent(self) -> Agent:
        try:
            return Agent(*self._batch.native.inspect())
        except InputError:
            raise AttributeError("this attribute has no value before the first reset") from None

    def _observe_as(self, observation: str, **arguments: Any) -> Image:
        """What a copy of this world would show in another form or with another view."""
        key = observation, *arguments.items()
        if key not in self._twins:
            plan = self._batch.plan.with_arguments(**arguments)
            self._twins[key] = Batch(replace(plan, observation=observation))
        twin = self._twins[key]
        twin.native.load(self._batch.native.save())
        image = np.empty(twin.shape, np.uint8)
        twin.native.observe(image)
        return image

    def _replan(self, plan: Plan) -> None:
        self._batch = Batch(plan, self._batch.native.save())
        self._twins = {}

    @property
    def width(self) -> int:
        return self._batch.width

    @property
    def height(self) -> int:
        return self._batch.height

    @property
    def agent_view_size(self) -> int:
        return self._batch.view_size

    @property
    def reward_range(self) -> tuple[int, int]:
        return -1 if "Dynamic-Obstacles" in self._batch.plan.world else 0, 1

    @property
    def max_steps(self) -> int:
        """In BabyAI it depends on the mission. Before the first reset, it is the highest."""
        return self._agent.step_limit if hasattr(self, "_agent") else self._batch.max_steps

    @max_steps.setter
    def max_steps(self, limit: int) -> None:
        self._replan(self._batch.plan.with_arguments(max_steps=limit))

    @property
    def see_through_walls(self) -> bool:
        return self._batch.see_through

    @see_through_walls.setter
    def see_through_walls(self, through: bool) -> None:
        self._replan(self._batch.plan.with_arguments(see_through_walls=through))

    @property
    def agent_pos(self) -> tuple[int, int]:
        return self._agent.position

    @agent_pos.setter
    def agent_pos(self, position: tuple[int, int]) -> None:
        x, y = position
        self._batch.native.place(x, y, self.agent_dir)

    @property
    def agent_dir(self) -> int:
        return self._agent.direction

    @agent_dir.setter
    def agent_dir(self, direction: int) -> None:
        self._batch.native.place(*self.agent_pos, direction)

    @property
    def carrying(self) -> Thing | None:
        return thing_of(*self._agent.hand)

    @property
    def mission(self) -> str:
        return self._agent.mission

    @property
    def step_count(self) -> int:
        return self._agent.steps

    @property
    def steps_remaining(self) -> int:
        return self.max_steps - self.step_count

    @property
    def dir_vec(self) -> NDArray[np.int64]:
        return np.array(HEADINGS[self.agent_dir])

    @property
    def right_vec(self) -> NDArray[np.int64]:
        return np.array(HEADINGS[(self.agent_dir + 1) % 4])

    @property
    def front_pos(self) -> NDArray[np.int64]:
        return self.dir_vec + self.agent_pos

    @property
    def grid(self) -> Grid:
        _ = self._agent
        codes = np.empty((self.width, self.height, 3), np.uint8)
        self._batch.native.grid(codes)
        return Grid(codes)

    def get_view_coords(self, i: int, j: int) -> tuple[int, int]:
        offset, size = np.subtract((i, j), self.agent_pos), self.agent_view_size
        return size // 2 + int(offset @ self.right_vec), size - 1 - int(offset @ self.dir_vec)

    def relative_coords(self, x: int, y: int) -> tuple[int, int] | None:
        place = self.get_view_coords(x, y)
        return place if min(place) >= 0 and max(place) < self.agent_view_size else None

    def in_view(self, x: int, y: int) -> bool:
        return self.relative_coords(x, y) is not None

    def agent_sees(self, x: int, y: int) -> bool:
        place = self.relative_coords(x, y)
        seen = place and Grid(self._observe_as("partial")).get(*place)
        there = seen and self.grid.get(x, y)
        return bool(seen and there and seen.type == there.type)

    def gen_obs(self) -> dict[str, Any]:
        image = self._observe_as("partial")
        return {"image": image, "direction": self.agent_dir, "mission": self.mission}

    def gen_obs_grid(self, agent_view_size: int | None = None) -> tuple[Grid, NDArray[np.bool_]]:
        image = self._observe_as("partial", agent_view_size=agent_view_size or self.agent_view_size)
        visible = image[..., 0] != 0
        image[~visible, 0] = 1
        return Grid(image), visible

    def get_frame(
        self, highlight: bool = True, tile_size: int = 32, agent_pov: bool = False
    ) -> Image:
        return self._batch.frame(0, highlight, tile_size, agent_pov)

    def get_full_render(self, highlight: bool, tile_size: int) -> Image:
        return self.get_frame(highlight, tile_size)

    def get_pov_render(self, tile_size: int) -> Image:
        return self.get_frame(tile_size=tile_size, agent_pov=True)

    def pprint_grid(self) -> str:
        return "\n".join(self._batch.native.text().split("\n")[: self.height])

    def hash(self, size: int = 16) -> str:
        text = f"{self.grid.encode().tolist()}{self.agent_pos}{self.agent_dir}"
        return hashlib.sha256(text.encode()).hexdigest()[:size]


def refuse(names: str, reason: str) -> None:
    """Without this, setting one of the names would succeed and change nothing."""
    for name in names.split():

        def fail(*_: object, name: str = name) -> NoReturn:
            raise AttributeError(f"echoexam's MiniGrid has no `{name}`: {reason}")

        setattr(Unwrapped, name, property(fail, fail))


refuse("place_obj put_obj place_agent add_object add_door add_distractors _gen_grid", FIXED)
refuse("_reward", "shape rewards with a wrapper")
refuse(
    "size agent_start_pos agent_start_dir n_obstacles num_crossings obstacle_type strip2_row "
    "numObjs random_length minNumRooms maxNumRooms maxRoomSize room_size num_rows num_cols "
    "obj_type key_in_box blocked num_quarters agent_room _agent_default_pos _goal_default_pos "
    "num_dists num_objs objs_per_room num_doors doors_open debug strict select_by first_color "
    "second_color start_carrying distractors locked_room_prob locations unblocking "
    "implicit_unlock action_kinds instr_kinds",
    "pass it to gymnasium.make, and read it from env.spec.kwargs",
)
refuse(
    "obj door red_door blue_door obstacles rooms room_grid goal_pos gap_pos target_pos move_pos "
    "success_pos failure_pos target_color targetType targetColor instrs surface locked_room",
    "look for it in `grid` and `mission`",
)
