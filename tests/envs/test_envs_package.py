"""Code written for the `minigrid` package: its wrappers, and what it reads from `unwrapped`."""

import functools
import inspect
import itertools
import pickle
import random

import echoexam.wrappers
import minigrid.wrappers
import numpy as np
import pytest
from minigrid.core.world_object import Goal, Key, Wall, WorldObj
from minigrid_pairs import assert_same, assert_same_play, our_vector, ours, theirs
from minigrid_script import Script

ARGUMENTS = {
    "NoDeath": {"no_death_types": ("lava", "ball")},
    "ReseedWrapper": {"seeds": [4, 9]},
    "StochasticActionWrapper": {"prob": 0.5},
    "ViewSizeWrapper": {"agent_view_size": 9},
}
WRAPPERS = [
    name
    for name, found in inspect.getmembers(minigrid.wrappers, inspect.isclass)
    if found.__module__ == "minigrid.wrappers"
]


@pytest.mark.filterwarnings("ignore:.*is ignored")
@pytest.mark.parametrize("name", ["LavaCrossingS9N2", "Dynamic-Obstacles-Random-6x6"])
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_each_of_the_packages_wrappers_gives_the_same_over_ours(wrapper, name):
    wrap = functools.partial(getattr(minigrid.wrappers, wrapper), **ARGUMENTS.get(wrapper, {}))
    assert_same_play(wrap(ours(name, max_steps=12)), wrap(theirs(name, max_steps=12)), steps=30)


@pytest.mark.parametrize(
    "stack",
    [[name] for name in echoexam.wrappers.__all__]
    + [
        ["FullyObsWrapper", "FlatObsWrapper"],
        ["OneHotPartialObsWrapper", "FlatObsWrapper"],
        ["RGBImgPartialObsWrapper", "ImgObsWrapper"],
    ],
    ids=str,
)
def test_our_wrappers_equal_the_packages(stack):
    env, other = ours("KeyCorridorS3R1", max_steps=9), theirs("KeyCorridorS3R1", max_steps=9)
    for name in stack:
        env = getattr(echoexam.wrappers, name)(env)
        other = getattr(minigrid.wrappers, name)(other)
    assert_same_play(pickle.loads(pickle.dumps(env)), other, steps=25)
    assert env.reset()[0] in env.observation_space


@pytest.mark.parametrize(
    "make",
    [
        lambda: our_vector("Empty-5x5", 2),
        lambda: theirs("Empty-5x5"),
        lambda: ours("Empty-5x5", image_only=True),
    ],
)
def test_our_wrappers_refuse_what_they_cannot_wrap(make):
    with pytest.raises(TypeError, match="FullyObsWrapper"):
        echoexam.wrappers.FullyObsWrapper(make())


def facts_of(thing):
    return thing and (
        *(thing.type, thing.color, thing.encode(), thing.__class__),
        *(thing.can_overlap(), thing.can_pickup(), thing.see_behind()),
        thing.type == "door" and (thing.is_open, thing.is_locked),
    )


def reading_of(env):
    squares = list(itertools.product(range(env.width), range(env.height)))
    view, visible = env.gen_obs_grid(5)
    return [
        (env.width, env.height, env.agent_view_size, env.mission, env.steps_remaining),
        (*env.agent_pos, env.agent_dir, *env.dir_vec, *env.right_vec, *env.front_pos),
        [facts_of(thing) for thing in (env.carrying, *env.grid.grid, env.grid.get(*env.front_pos))],
        [(env.get_view_coords(*at), env.relative_coords(*at), env.in_view(*at)) for at in squares],
        [env.agent_sees(*at) for at in squares[::5] if env.grid.get(*at)],
        (env.gen_obs(), view.encode(), visible, env.pprint_grid(), env.hash(), env.hash(5)),
        env.np_random.bit_generator.state["state"],
        {action.name: action.value for action in env.actions},
    ]


def test_the_attributes_equal_the_packages():
    env, other = ours("BlockedUnlockPickup").unwrapped, theirs("BlockedUnlockPickup").unwrapped
    assert_same_play(env, other, steps=0)
    for action in itertools.islice(Script(other, random.Random(0)).actions(), 40):
        env.step(action)
        other.step(action)
        assert_same(reading_of(env), reading_of(other))
    assert env.grid.encode()[5, :, 2].max() == 0, "the script should have opened the door"


def test_things_pass_for_the_packages_classes_but_cannot_be_changed():
    env = ours("Empty-5x5").unwrapped
    env.reset()
    goal = pickle.loads(pickle.dumps(env.grid.get(3, 3)))
    assert isinstance(goal, Goal) and isinstance(goal, WorldObj) and not isinstance(goal, Wall)
    with pytest.raises(AttributeError):
        goal.color = "red"


@pytest.mark.parametrize(
    ("name", "value"),
    [("agent_pos", (1, 3)), ("agent_dir", 1), ("max_steps", 5), ("see_through_walls", True)],
)
def test_setting_an_attribute_does_the_same(name, value):
    envs = [make("DoorKey-8x8").unwrapped for make in (ours, theirs)]
    for env in envs:
        env.reset(seed=1)
        assert getattr(env, name) != value
        setattr(env, name, value)
    for action in [2, 0, 2, 1] * 3:
        assert_same(envs[0].step(action), envs[1].step(action))


def test_a_generator_can_be_put_in():
    envs = [make("MultiRoom-N6").unwrapped for make in (ours, theirs)]
    for env in envs:
        env.np_random = np.random.default_rng(2**100)
        env.reset()
    assert envs[0].hash() == envs[1].hash()
    with pytest.raises(TypeError, match="PCG64"):
        envs[0].np_random = np.random.Generator(np.random.MT19937())


@pytest.mark.parametrize(
    ("change", "error", "hint"),
    [
        (lambda env: env.grid.set(1, 1, Key()), NotImplementedError, "cannot be edited"),
        (lambda env: env.place_obj(Key()), AttributeError, "cannot be edited"),
        (lambda env: env.target_pos, AttributeError, "grid"),
        (lambda env: env.grid.get(-1, 0), IndexError, "not on"),
        (lambda env: setattr(env, "agent_start_pos", (2, 2)), AttributeError, "gymnasium.make"),
        (lambda env: setattr(env, "carrying", Key()), AttributeError, "carrying"),
        (lambda env: setattr(env, "step_count", 0), AttributeError, "step_count"),
        (lambda env: setattr(env, "agent_pos", (0, 0)), ValueError, "cannot stand"),
        (lambda env: setattr(env, "agent_pos", (1, 257)), ValueError, "cannot stand"),
        (lambda env: setattr(env, "agent_dir", 4), ValueError, "0 to 3"),
        (lambda env: setattr(env, "max_steps", -1), ValueError, "max_steps"),
    ],
)
def test_what_cannot_work_fails_clearly(change, error, hint):
    env = ours("Empty-5x5").unwrapped
    env.reset(seed=0)
    state = env.get_state()
    with pytest.raises(error, match=hint):
        change(env)
    assert env.get_state() == state
