"""Plays the same episodes here and in the `minigrid` package.

MINIGRID_SEEDS=200 turns the quick run into the full one.
"""

import itertools
import random

import echoexam
import gymnasium
import minigrid.wrappers
import numpy as np
import pytest
from minigrid.core.world_object import Lava, Wall
from minigrid_pairs import (
    SEEDS,
    Pair,
    assert_same,
    at_random,
    ids_under,
    our_vector,
    ours,
    seeds_for,
    theirs,
)
from minigrid_script import Script

pytestmark = pytest.mark.filterwarnings("ignore:.*is out of date")


def play_seeds(name, arguments):
    """Returns the number of scripted episodes that succeeded."""
    pair = Pair(name, arguments)
    chance = random.Random(name)
    successes = 0
    for seed in seeds_for(chance):
        pair.reset(seed)
        successes += pair.play(Script(pair.env, chance).actions(), 300)
        for _ in range(4):  # the package plays on after the end
            pair.play(at_random(chance), 1)
        # Random play starts part of the way along, where there are things to carry and open.
        pair.reset()
        pair.play(Script(pair.env, chance).actions(), chance.randrange(12))
        pair.play(at_random(chance), 40)
        pair.reset()
    return successes


def test_the_ids_are_the_packages():
    assert ids_under("echoexam/MiniGrid-") == ids_under("MiniGrid-")


@pytest.mark.parametrize("name", ids_under("MiniGrid-"))
def test_every_id_plays_the_same(name):
    successes = play_seeds(name, {})
    print(f"{name}: {successes} of {SEEDS} scripted episodes did the mission")
    assert successes > 0 or "Playground" in name


ARGUMENTS = [
    ("Empty-8x8", {"size": 3, "max_steps": None}),
    ("Empty-8x8", {"size": 45, "agent_start_pos": (40, 41), "agent_start_dir": 3}),
    ("Empty-8x8", {"agent_start_pos": None, "max_steps": 7, "agent_view_size": 3}),
    ("DistShift1", {"width": 12, "height": 5, "strip2_row": 2, "agent_start_pos": None}),
    ("DoorKey-8x8", {"size": 11, "agent_view_size": 11}),
    ("DoorKey-8x8", {"size": np.int64(23), "max_steps": 500, "see_through_walls": True}),
    ("Dynamic-Obstacles-8x8", {"size": 10, "n_obstacles": 6}),
    ("Dynamic-Obstacles-8x8", {"size": 9, "n_obstacles": 6, "agent_start_dir": 1}),
    ("Dynamic-Obstacles-8x8", {"size": 4, "n_obstacles": 1}),
    ("Dynamic-Obstacles-8x8", {"size": 24, "n_obstacles": 13}),
    ("Dynamic-Obstacles-8x8", {"n_obstacles": 0}),
    ("LavaCrossingS9N1", {"size": 15, "num_crossings": 99, "obstacle_type": Wall}),
    ("LavaCrossingS9N1", {"size": 5, "num_crossings": 0, "obstacle_type": Lava}),
    ("LavaGapS5", {"size": 12, "obstacle_type": Wall, "agent_view_size": 5}),
    ("Fetch-8x8-N3", {"size": 7, "numObjs": 20}),
    ("FourRooms", {"agent_pos": (9, 3), "goal_pos": (12, 9), "max_steps": 30}),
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
    ("ObstructedMaze-Full", {"num_quarters": 3, "agent_room": (1, 2), "num_rooms_visited": 1}),
    ("ObstructedMaze-Full-v1", {"key_in_box": False, "blocked": False}),
    ("RedBlueDoors-6x6", {"size": 5}),
]


@pytest.mark.parametrize(("short", "arguments"), ARGUMENTS, ids=str)
def test_constructor_arguments_mean_the_same(short, arguments):
    play_seeds(short, arguments)


def test_a_prize_key_is_told_from_its_double():
    pair = Pair("KeyCorridorS3R1-v0", {"obj_type": "key"})
    doubles = 0
    for seed in range(12):
        pair.reset(seed)
        keys = {thing.color for thing in pair.env.grid.grid if thing and thing.type == "key"}
        doubles += len(keys) == 1
        assert pair.play(Script(pair.env, random.Random(0)).actions(), 200)
    assert doubles > 0


def test_a_start_fails_exactly_where_the_package_raises():
    pair = Pair("Dynamic-Obstacles-5x5", {"size": 4, "n_obstacles": 2})
    failed = []
    for seed in range(800):
        try:
            pair.ours.reset(seed=seed)
        except echoexam.InputError:
            failed.append(seed)
            with pytest.raises(RecursionError):
                pair.env.reset(seed=seed)
        else:
            pair.env.reset(seed=seed)
    assert failed


WRAPPERS = {
    "full": minigrid.wrappers.FullyObsWrapper,
    "one_hot": minigrid.wrappers.OneHotPartialObsWrapper,
    "flat": minigrid.wrappers.FlatObsWrapper,
    "rgb": minigrid.wrappers.RGBImgObsWrapper,
    "rgb_partial": minigrid.wrappers.RGBImgPartialObsWrapper,
}


@pytest.mark.parametrize("form", WRAPPERS)
@pytest.mark.parametrize("name", ["ObstructedMaze-1Dlhb", "LockedRoom", "DistShift2"])
def test_forms_equal_the_wrappers(name, form):
    env, world = WRAPPERS[form](theirs(name)), ours(name, observation=form)
    assert_same(world.reset(seed=5), env.reset(seed=5))
    for action in itertools.islice(Script(env.unwrapped, random.Random(0)).actions(), 14):
        assert_same(world.step(action), env.step(action))


@pytest.mark.parametrize("tile_size", [1, 5, 12, 32] if SEEDS < 200 else range(1, 41))
@pytest.mark.parametrize("name", ["ObstructedMaze-1Dlhb", "LavaGapS5"])
def test_pictures_equal_the_packages(name, tile_size):
    pair = Pair(name, {})
    env = pair.env
    pair.reset(3)
    script = itertools.chain([0] * 4, Script(env, random.Random(0)).actions())
    done = False
    while not done and env.steps_remaining > 0:
        done = pair.play(script, 1 if env.step_count < 4 else 7)
        for highlight, agent_pov in [(True, False), (False, False), (True, True)]:
            how = highlight, tile_size, agent_pov
            assert_same(pair.ours.get_frame(*how), env.get_frame(*how))


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
@pytest.mark.parametrize("name", ["Fetch-5x5-N2", "Dynamic-Obstacles-Random-6x6"])
def test_the_vector_environment_equals_gymnasiums(name, mode):
    count = 9
    synced = gymnasium.vector.SyncVectorEnv(
        [lambda: theirs(name, max_steps=9)] * count, autoreset_mode=mode
    )
    envs = our_vector(name, count, max_steps=9, autoreset_mode=mode)
    assert envs.action_space == synced.action_space
    chance = np.random.default_rng(0)
    for seed in (7, None, [2**64 - 1, None, 3] * 3):
        assert_same(envs.reset(seed=seed), synced.reset(seed=seed))
        for actions in chance.integers(0, 5, (4 + 4 * SEEDS, count)):
            outcome = envs.step(actions)
            assert_same(outcome, synced.step(actions))
            assert outcome[0] in envs.observation_space
            ended = outcome[2] | outcome[3]
            if mode.name == "DISABLED" and ended.any():
                got = envs.reset(options={"reset_mask": ended})
                assert_same(got, synced.reset(options={"reset_mask": ended}))
