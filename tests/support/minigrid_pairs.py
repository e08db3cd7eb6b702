"""Makes the same world here and in the `minigrid` package, and compares what they return."""

import echoexam  # noqa: F401 (so does this)
import gymnasium
import minigrid  # noqa: F401 (it registers the ids)
import numpy as np


def full_id(short):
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
