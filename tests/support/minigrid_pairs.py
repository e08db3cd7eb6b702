"""Makes the same world here and in the `minigrid` package, and compares what they return."""

import itertools
import os

import echoexam  # noqa: F401 (so does this)
import gymnasium
import minigrid  # noqa: F401 (it registers the ids)
import numpy as np

SEEDS = int(os.environ.get("MINIGRID_SEEDS", "3"))


def full_id(short):
    if short.startswith("BabyAI-"):
        return short
    return f"MiniGrid-{short}" if "-v" in short else f"MiniGrid-{short}-v0"


def ours(short, **arguments):
    return gymnasium.make(f"echoexam/{full_id(short)}", **arguments)


def theirs(short, **arguments):
    return gymnasium.make(full_id(short), **arguments)


def our_vector(short, count, **arguments):
    return gymnasium.make_vec(f"echoexam/{full_id(short)}", count, **arguments)


def assert_same(got, expected):
    """Containers and arrays must have the same type. Numbers need only be equal."""
    if isinstance(expected, dict):
        assert isinstance(got, dict) and got.keys() == expected.keys()
        for key in expected:
            assert_same(got[key], expected[key])
    elif isinstance(expected, np.ndarray):
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        if expected.dtype == object:
            assert_same(got.tolist(), expected.tolist())
        else:
            assert got.tobytes() == expected.tobytes()
    elif isinstance(expected, tuple | list):
        assert type(got) is type(expected)
        for one, other in zip(got, expected, strict=True):
            assert_same(one, other)
    else:
        assert got == expected


def assert_same_play(one, other, steps=60, seed=5):
    """Plays two single environments at random, with unseeded resets."""
    assert_same(one.reset(seed=seed), other.reset(seed=seed))
    for action in np.random.default_rng(seed).integers(one.action_space.n, size=steps):
        outcome = other.step(action)
        assert_same(one.step(action), outcome)
        if outcome[2] or outcome[3]:
            assert_same(one.reset(), other.reset())


def ids_under(prefix):
    found = (name for name in gymnasium.registry if name.startswith(prefix) and "WFC" not in name)
    return sorted(name.removeprefix(prefix) for name in found)


class Pair:
    """One world of each kind, compared after every call."""

    def __init__(self, name, arguments):
        self.env = theirs(name, **arguments).unwrapped
        self.ours = ours(name, **arguments).unwrapped
        for attribute in ("action_space", "reward_range", "see_through_walls"):
            assert getattr(self.ours, attribute) == getattr(self.env, attribute)

    def compare_hidden(self):
        env, world = self.env, self.ours
        assert_same(world.grid.encode(), env.grid.encode())
        assert (*world.agent_pos, world.step_count) == (*env.agent_pos, env.step_count)
        assert world.max_steps == env.max_steps
        assert (world.carrying and world.carrying.encode()) == (
            env.carrying and env.carrying.encode()
        )

    def reset(self, seed=None):
        outcome = self.ours.reset(seed=seed)
        assert_same(outcome, self.env.reset(seed=seed))
        assert outcome[0] in self.ours.observation_space
        self.compare_hidden()

    def play(self, actions, limit):
        """Stops at the end of the episode, and says whether it was a success."""
        reward = 0
        for action in itertools.islice(actions, limit):
            x, y = self.env.front_pos
            if not (0 <= x < self.env.width and 0 <= y < self.env.height):
                break  # the package would fail an assertion
            outcome = self.env.step(action)
            assert_same(self.ours.step(action), outcome)
            _, reward, terminated, truncated, _ = outcome
            if terminated or truncated:
                break
        self.compare_hidden()
        return reward > 0


def at_random(chance):
    while True:
        yield chance.choice([0, 1, 2, 2, 2, 3, 4, 5, 6])


def seeds_for(chance):
    return [0, 2**64 - 1] + [chance.getrandbits(64 if i % 2 else 20) for i in range(1, SEEDS - 1)]
