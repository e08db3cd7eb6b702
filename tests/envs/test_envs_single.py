"""The single MiniGrid environment: Gymnasium's contract, states, rendering and bad input."""

import copy
import pickle
import sys

import echoexam
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from minigrid_pairs import assert_same, assert_same_play, ours, theirs

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*is out of date")

IDS = [name for name in gymnasium.registry if name.startswith("echoexam/")]


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.mark.parametrize("name", IDS)
def test_every_id_passes_gymnasiums_check(name):
    check_env(gymnasium.make(name).unwrapped, skip_render_check=True)


@pytest.mark.parametrize("name", ["MiniGrid-Fetch-5x5-N2-v0", *(name[9:] for name in IDS[-3:])])
def test_the_render_modes_pass_it(name):
    check_env(gymnasium.make(f"echoexam/{name}").unwrapped)


@pytest.mark.parametrize("form", ["partial", "full", "one_hot", "flat", "rgb", "rgb_partial"])
@pytest.mark.parametrize("image_only", [False, True])
def test_every_form_passes_it(form, image_only):
    env = ours("DistShift1", observation=form, image_only=image_only, observation_tile_size=3)
    check_env(env.unwrapped, skip_render_check=True)


@pytest.mark.parametrize("options", [{}, {"agent_pov": True}, {"highlight": False, "tile_size": 9}])
def test_rendering_equals_the_packages(options):
    envs = [make("DistShift1", render_mode="rgb_array", **options) for make in (ours, theirs)]
    assert_same_play(*envs, steps=5)
    assert_same(envs[0].render(), envs[1].render())


def test_the_window_shows_each_step_and_the_mission():
    import pygame

    env = ours("Empty-5x5", render_mode="human", screen_size=160)
    env.reset(seed=0)
    env.step(2)
    shown = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
    assert np.array_equal(shown, env.unwrapped.get_frame())
    assert pygame.display.get_caption()[0] == "get to the green goal square"
    assert copy.deepcopy(env).unwrapped.agent_pos == (2, 1)
    env.close()
    assert not pygame.display.get_init()


def test_a_window_without_pygame_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(gymnasium.error.DependencyNotInstalled, match="pygame-ce"):
        ours("Empty-5x5", render_mode="human").reset()


def play_on(env):
    return [env.step(action % 3) for action in range(20)] + [env.reset() for _ in range(3)]


@pytest.mark.parametrize("drawn", [False, True])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_as_the_original_does(clone, drawn):
    env = ours("Dynamic-Obstacles-Random-6x6", max_steps=15)
    env.reset(seed=3)
    env.step(0)
    if drawn:
        env.np_random.random()
    assert_same(play_on(clone(env)), play_on(env))


def test_copies_made_before_a_reset_play_different_episodes():
    env = ours("MultiRoom-N6", observation="full", image_only=True)
    assert not np.array_equal(copy.deepcopy(env).reset()[0], env.reset()[0])


def test_an_unseeded_episode_can_be_played_again():
    env = ours("MultiRoom-N6", observation="full")
    first = env.reset()
    assert_same(env.reset(seed=env.np_random_seed), first)


@pytest.mark.parametrize("drawn", [False, True])
def test_a_state_brings_back_the_world_and_its_stream(drawn):
    env, other = (ours("Dynamic-Obstacles-Random-6x6").unwrapped for _ in range(2))
    env.reset(seed=3)
    seen = env.step(1)[0]
    if drawn:
        env.np_random.random()
    state = env.get_state()
    future = play_on(env)
    for each in (env, other):
        assert_same(each.set_state(state), seen)
        assert_same(play_on(each), future)


def test_a_bad_state_is_refused_and_changes_nothing():
    env, other = ours("DoorKey-8x8").unwrapped, ours("Empty-8x8").unwrapped
    env.reset(seed=0)
    other.reset(seed=0)
    state = env.get_state()
    env.set_state(bytearray(state))
    damaged = state[:-40] + bytes([state[-40] ^ 1]) + state[-39:]
    for bad in (b"", state[:-1], state * 2, damaged, other.get_state()):
        with pytest.raises(ValueError, match="bad_state"):
            env.set_state(bad)
    with pytest.raises(TypeError):
        env.set_state("text")
    assert env.get_state() == state


@pytest.mark.parametrize(
    ("action", "error"),
    [(action, ValueError) for action in (7, -1, 2**32, 2**70, np.uint64(2**63))]
    + [(action, TypeError) for action in (1.0, None, "1", [1], np.array([1, 2]), np.float32(1))],
)
def test_a_bad_action_is_refused_and_changes_nothing(action, error):
    env = ours("DoorKey-8x8").unwrapped
    env.reset(seed=0)
    for good in (1, np.int8(1), np.array(1), env.actions.left):
        env.step(good)
    state = env.get_state()
    with pytest.raises(error):
        env.step(action)
    assert env.get_state() == state


@pytest.mark.parametrize(
    ("seed", "error"), [(-1, ValueError), (2**64, ValueError), (1.0, TypeError), ("1", TypeError)]
)
def test_a_bad_seed_is_refused(seed, error):
    env = ours("DoorKey-8x8")
    assert_same(env.reset(seed=np.uint64(2**64 - 1)), env.reset(seed=2**64 - 1))
    with pytest.raises(error, match="seed"):
        env.reset(seed=seed)


@pytest.mark.parametrize(
    ("arguments", "error", "hint"),
    [
        ({"sise": 9}, TypeError, "size"),
        ({"size": "9"}, TypeError, "size"),
        ({"size": object()}, TypeError, "argument"),
        ({"size": float("nan")}, ValueError, "float"),
        ({"size": 2}, ValueError, "size"),
        ({"size": 10**6}, ValueError, "size"),
        ({"size": 10**30}, ValueError, "integer"),
        ({"numObjs": 50}, ValueError, "no room"),
        ({"agent_view_size": 4}, ValueError, "odd"),
        ({"max_steps": 0}, ValueError, "max_steps"),
        ({"tile_size": 0}, ValueError, "tile_size"),
        ({"observation": "ful"}, ValueError, "'full'"),
        ({"observation": "rgb", "highlight": False}, ValueError, "RGBImgObsWrapper"),
        ({"render_mode": "ansi"}, ValueError, "rgb_array"),
    ],
)
def test_a_bad_argument_is_refused(arguments, error, hint):
    echoexam.envs.MiniGridEnv("MiniGrid-Fetch-8x8-N3-v0", size=9)
    with pytest.raises(error, match=hint):
        echoexam.envs.MiniGridEnv("MiniGrid-Fetch-8x8-N3-v0", **arguments)


def test_use_before_a_reset_is_refused():
    env = ours("DoorKey-8x8", render_mode="rgb_array")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    for call in (lambda: env.unwrapped.step(0), env.unwrapped.render, env.unwrapped.get_state):
        with pytest.raises(ValueError, match="reset_needed"):
            call()
    with pytest.raises(AttributeError, match="first reset"):
        _ = env.unwrapped.agent_pos
