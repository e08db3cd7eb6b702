"""Plays the same episodes here and in the `minigrid` package.

MINIGRID_SEEDS=200 turns the quick run into the full one.
"""

import itertools
import os
import random

import c_batch
import gymnasium
import minigrid.wrappers
import numpy as np
import pytest
from c_batch import Batch, RefusalError
from minigrid.core.world_object import Lava, Wall
from minigrid_script import Script

pytestmark = pytest.mark.filterwarnings("ignore:.*is out of date")

SEEDS = int(os.environ.get("MINIGRID_SEEDS", "3"))
IDS = [name for name in gymnasium.registry if name.startswith("MiniGrid-") and "WFC" not in name]


def full_id(short):
    return f"MiniGrid-{short}" if "-v" in short else f"MiniGrid-{short}-v0"


def oracle(name, arguments):
    given = {k: tuple(v) if isinstance(v, list) else v for k, v in arguments.items()}
    if "obstacle_type" in given:
        given["obstacle_type"] = {"lava": Lava, "wall": Wall}[given["obstacle_type"]]
    return gymnasium.make(name, **given).unwrapped


class Pair:
    """One world of each kind, compared after every call."""

    def __init__(self, name, arguments):
        self.env = oracle(name, arguments)
        self.ours = Batch(name, arguments, autoreset=c_batch.DISABLED)
        assert self.ours.facts.max_steps == self.env.max_steps
        assert self.ours.facts.action_count == self.env.action_space.n

    def compare(self, seen):
        assert self.ours.observations.tobytes() == seen["image"].tobytes()
        assert self.ours.directions[0] == seen["direction"]
        assert self.ours.mission(self.ours.missions[0]) == seen["mission"]

    def compare_hidden(self):
        env, world = self.env, self.ours.inspect()
        assert np.array_equal(self.ours.grid(), env.grid.encode())
        assert (world.x, world.y, world.steps) == (*env.agent_pos, env.step_count)
        assert tuple(world.carrying) == (env.carrying.encode() if env.carrying else (0, 0, 0))

    def reset(self, seed=None):
        self.ours.reset(None if seed is None else [seed])
        self.compare(self.env.reset(seed=seed)[0])
        self.compare_hidden()

    def play(self, actions, limit):
        """Stops at the end of the episode, and says whether it was a success."""
        ours, outcome = self.ours, [0]
        for action in itertools.islice(actions, limit):
            seen, *outcome, _ = self.env.step(action)
            ours.step([action])
            self.compare(seen)
            assert [ours.rewards[0], ours.terminated[0], ours.truncated[0]] == outcome
            if outcome[1] or outcome[2]:
                break
        self.compare_hidden()
        return outcome[0] > 0


def at_random(chance):
    while True:
        yield chance.choice([0, 1, 2, 2, 2, 3, 4, 5, 6])


def play_seeds(name, arguments):
    """Returns the number of scripted episodes that succeeded."""
    pair = Pair(name, arguments)
    chance = random.Random(name)
    seeds = [0, 2**64 - 1] + [chance.getrandbits(64 if i % 2 else 20) for i in range(1, SEEDS - 1)]
    successes = 0
    for seed in seeds:
        pair.reset(seed)
        successes += pair.play(Script(pair.env, chance).actions(), 300)
        # The package plays on after the end. Only through an opened outer door would it raise.
        if "GoToDoor" not in name:
            for _ in range(4):
                pair.play(at_random(chance), 1)
        # Random play starts part of the way along, where there are things to carry and open.
        pair.reset()
        pair.play(Script(pair.env, chance).actions(), chance.randrange(12))
        pair.play(at_random(chance), 40)
        pair.reset()
    return successes


def test_the_ids_are_the_packages():
    assert sorted(c_batch.ids()) == sorted(IDS)


@pytest.mark.parametrize("name", IDS)
def test_every_id_plays_the_same(name):
    successes = play_seeds(name, {})
    print(f"{name}: {successes} of {SEEDS} scripted episodes did the mission")
    assert successes > 0 or "Playground" in name


ARGUMENTS = [
    ("Empty-8x8", {"size": 3}),
    ("Empty-8x8", {"size": 45, "agent_start_pos": [40, 41], "agent_start_dir": 3}),
    ("Empty-8x8", {"agent_start_pos": None, "max_steps": 7, "agent_view_size": 3}),
    ("DistShift1", {"width": 12, "height": 5, "strip2_row": 2, "agent_start_pos": None}),
    ("DoorKey-8x8", {"size": 11, "agent_view_size": 11}),
    ("DoorKey-8x8", {"size": 23, "see_through_walls": True}),
    ("Dynamic-Obstacles-8x8", {"size": 10, "n_obstacles": 6}),
    ("Dynamic-Obstacles-8x8", {"size": 9, "n_obstacles": 6, "agent_start_dir": 1}),
    ("Dynamic-Obstacles-8x8", {"size": 4, "n_obstacles": 1}),
    ("Dynamic-Obstacles-8x8", {"size": 24, "n_obstacles": 13}),
    ("Dynamic-Obstacles-8x8", {"n_obstacles": 0}),
    ("LavaCrossingS9N1", {"size": 15, "num_crossings": 99, "obstacle_type": "wall"}),
    ("LavaCrossingS9N1", {"size": 5, "num_crossings": 0}),
    ("LavaGapS5", {"size": 12, "obstacle_type": "wall", "agent_view_size": 5}),
    ("Fetch-8x8-N3", {"size": 7, "numObjs": 20}),
    ("FourRooms", {"agent_pos": [9, 3], "goal_pos": [12, 9], "max_steps": 30}),
    ("GoToDoor-5x5", {"size": 12}),
    ("GoToObject-6x6-N2", {"size": 9, "numObjs": 18}),
    ("PutNear-6x6-N2", {"size": 10, "numObjs": 6}),
    ("KeyCorridorS3R1", {"room_size": 4, "num_rows": 4, "num_cols": 4, "obj_type": "box"}),
    ("KeyCorridorS3R3", {"obj_type": "key"}),
    ("LockedRoom", {"size": 14}),
    ("MemoryS7", {"size": 15, "random_length": True}),
    ("MultiRoom-N6", {"minNumRooms": 1, "maxNumRooms": 4, "maxRoomSize": 7}),
    ("MultiRoom-N2-S4", {"width": 18, "height": 9}),
    ("ObstructedMaze-1Dl", {"blocked": True}),
    ("ObstructedMaze-Full", {"num_quarters": 3, "agent_room": [1, 2], "num_rooms_visited": 1}),
    ("ObstructedMaze-Full-v1", {"key_in_box": False, "blocked": False}),
    ("RedBlueDoors-6x6", {"size": 5}),
]


@pytest.mark.parametrize(("short", "arguments"), ARGUMENTS, ids=str)
def test_constructor_arguments_mean_the_same(short, arguments):
    play_seeds(full_id(short), arguments)


def test_a_prize_key_is_told_from_its_double():
    pair = Pair("MiniGrid-KeyCorridorS3R1-v0", {"obj_type": "key"})
    doubles = 0
    for seed in range(12):
        pair.reset(seed)
        keys = {thing.color for thing in pair.env.grid.grid if thing and thing.type == "key"}
        doubles += len(keys) == 1
        assert pair.play(Script(pair.env, random.Random(0)).actions(), 200)
    assert doubles > 0


def test_a_start_fails_exactly_where_the_package_raises():
    name, arguments = "MiniGrid-Dynamic-Obstacles-5x5-v0", {"size": 4, "n_obstacles": 2}
    ours, env = Batch(name, arguments), oracle(name, arguments)
    failed = []
    for seed in range(800):
        try:
            ours.reset([seed])
        except RefusalError:
            failed.append(seed)
            with pytest.raises(RecursionError):
                env.reset(seed=seed)
        else:
            env.reset(seed=seed)
    assert failed


WRAPPERS = {
    c_batch.FULL: minigrid.wrappers.FullyObsWrapper,
    c_batch.ONE_HOT: minigrid.wrappers.OneHotPartialObsWrapper,
    c_batch.FLAT: minigrid.wrappers.FlatObsWrapper,
    c_batch.RGB: minigrid.wrappers.RGBImgObsWrapper,
    c_batch.RGB_PARTIAL: minigrid.wrappers.RGBImgPartialObsWrapper,
}


@pytest.mark.parametrize("form", WRAPPERS)
@pytest.mark.parametrize("short", ["ObstructedMaze-1Dlhb", "LockedRoom", "DistShift2"])
def test_forms_equal_the_wrappers(short, form):
    env = WRAPPERS[form](oracle(full_id(short), {}))
    ours = Batch(full_id(short), form=form, autoreset=c_batch.DISABLED)
    ours.reset([5])
    env.reset(seed=5)
    for action in itertools.islice(Script(env.unwrapped, random.Random(0)).actions(), 14):
        seen = env.step(action)[0]
        ours.step([action])
        assert np.array_equal(ours.observations[0], seen if form == c_batch.FLAT else seen["image"])


@pytest.mark.parametrize("tile_size", [1, 5, 12, 32] if SEEDS < 200 else range(1, 41))
@pytest.mark.parametrize("short", ["ObstructedMaze-1Dlhb", "LavaGapS5"])
def test_pictures_equal_the_packages(short, tile_size):
    pair = Pair(full_id(short), {})
    env = pair.env
    pair.reset(3)
    script = itertools.chain([0] * 4, Script(env, random.Random(0)).actions())
    done = False
    while not done and env.steps_remaining > 0:
        done = pair.play(script, 1 if env.step_count < 4 else 7)
        for picture in (c_batch.HIGHLIGHTED, c_batch.PLAIN, c_batch.VIEW):
            theirs = env.get_frame(picture != c_batch.PLAIN, tile_size, picture == c_batch.VIEW)
            assert np.array_equal(pair.ours.render(picture, tile_size), theirs)


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_autoreset_equals_gymnasiums(mode):
    name, arguments, count = "MiniGrid-Fetch-5x5-N2-v0", {"max_steps": 9}, 5
    theirs = gymnasium.vector.SyncVectorEnv(
        [lambda: oracle(name, arguments)] * count, autoreset_mode=mode
    )
    ours = Batch(name, arguments, count, autoreset=getattr(c_batch, mode.name))

    def compare(seen):
        assert np.array_equal(ours.observations, seen["image"])
        assert np.array_equal(ours.directions, seen["direction"])
        assert tuple(map(ours.mission, ours.missions)) == seen["mission"]

    ours.reset(range(7, 7 + count))
    compare(theirs.reset(seed=7)[0])
    for actions in np.random.default_rng(0).integers(0, 5, (50, count)):
        seen, *outcome, info = theirs.step(actions)
        ours.step(actions)
        compare(seen)
        assert np.array_equal([ours.rewards, ours.terminated, ours.truncated], outcome)
        ended = ours.terminated | ours.truncated
        if mode.name == "SAME_STEP":
            for world in np.flatnonzero(ended):
                final = info["final_obs"][world]
                assert np.array_equal(ours.final_observations[world], final["image"])
                assert ours.final_directions[world] == final["direction"]
                assert ours.mission(ours.final_missions[world]) == final["mission"]
        if mode.name == "DISABLED" and ended.any():
            ours.reset(how=ended)
            compare(theirs.reset(options={"reset_mask": ended})[0])
