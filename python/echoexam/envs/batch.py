"""What MiniGrid's single and vector environments share: worlds, their spaces and pictures."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from echoexam import _native
from echoexam.envs.arguments import as_json, integer, require_one_of, usual_exceptions

Image = NDArray[np.uint8]

# In the order of the enums in echoexam/batch.h.
FORMS = ("partial", "full", "one_hot", "flat", "rgb", "rgb_partial")
AUTORESETS = ("NEXT_STEP", "SAME_STEP", "DISABLED")
HIGHLIGHTED, PLAIN, VIEW = range(3)
KEEP, UNSEEDED, SEEDED = range(3)

LARGEST_TILE = 256


class MissionSpace(spaces.Space[str]):
    """The missions that a world can give."""

    def __init__(self, missions: tuple[str, ...]) -> None:
        super().__init__(dtype=str)
        self.missions = tuple(dict.fromkeys(missions))

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is not None or probability is not None:
            raise ValueError("missions are sampled uniformly, with no mask or probability")
        return self.missions[self.np_random.integers(len(self.missions))]

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and x in self.missions

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MissionSpace) and self.missions == other.missions

    def __repr__(self) -> str:
        return f"MissionSpace({len(self.missions)}, such as {self.missions[0]!r})"


class UnlistedMissionSpace(MissionSpace):
    """BabyAI has too many missions to list. As in the package, any text counts as one."""

    def __init__(self) -> None:
        super().__init__(("go",))

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __repr__(self) -> str:
        return "UnlistedMissionSpace()"


@dataclass(frozen=True)
class Plan:
    """All that it takes to make a batch."""

    world: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    observation: str = "partial"
    tile_size: int = 8
    count: int = 1
    threads: int = 1
    autoreset: str = "DISABLED"

    def with_arguments(self, **arguments: Any) -> "Plan":
        return replace(self, arguments={**self.arguments, **arguments})


class Batch:
    def __init__(self, plan: Plan, state: bytes | None = None) -> None:
        require_one_of("observation", plan.observation, FORMS)
        arguments = dict(plan.arguments)
        if arguments.get("max_steps", 0) is None:
            del arguments["max_steps"]
        with usual_exceptions():
            self.native = _native.Batch(
                plan.world,
                as_json(arguments),
                integer("num_envs", plan.count, 1, 2**24),
                integer("threads", plan.threads, 1, 1024),
                FORMS.index(plan.observation),
                AUTORESETS.index(plan.autoreset),
                integer("the observation's tile size", plan.tile_size, 1, LARGEST_TILE),
            )
        self.plan = plan
        (
            self.shape,
            self.width,
            self.height,
            self.view_size,
            self.max_steps,
            self.see_through,
            self.action_count,
            self.missions,
        ) = self.native.describe()
        if state is not None:
            self.native.load(state)

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, (self.plan, self.native.save())

    def state(self) -> bytes:
        self.native.observe()  # refuses worlds with no episode, which set_state could not observe
        return self.native.save()

    def observation_space(self, bare: bool) -> spaces.Space[Any]:
        image = spaces.Box(0, 255, self.shape, np.uint8)
        if bare:
            return image
        mission = MissionSpace(self.missions) if self.missions else UnlistedMissionSpace()
        return spaces.Dict({"image": image, "direction": spaces.Discrete(4), "mission": mission})

    def frame(self, world: int, highlight: bool, tile_size: int, agent_pov: bool) -> Image:
        tile_size = integer("tile_size", tile_size, 1, LARGEST_TILE)
        rows, columns = (self.view_size,) * 2 if agent_pov else (self.height, self.width)
        pixels = np.empty((rows * tile_size, columns * tile_size, 3), np.uint8)
        picture = VIEW if agent_pov else HIGHLIGHTED if highlight else PLAIN
        self.native.render(pixels, world, picture, tile_size)
        return pixels


def check_drawing(observation: str, highlight: bool, tile_size: int) -> None:
    integer("tile_size", tile_size, 1, LARGEST_TILE)
    if observation == "rgb" and not highlight:
        raise ValueError(
            'observation="rgb" always lights the view; for highlight=False, use '
            "echoexam.wrappers.RGBImgObsWrapper"
        )
