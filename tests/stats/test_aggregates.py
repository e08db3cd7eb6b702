"""Aggregates against SciPy's bootstrap. tests/backends/test_rliable.py has rliable's own."""

import numpy as np
import pytest
from scipy import stats
from stats_driver import ask_one

THRESHOLDS = [1.5, -1, 0.5, 99]
NAMES = ["median", "iqm", "mean", "optimality_gap"]


def figures(*worlds, axis):
    means = np.array([world.mean(axis) for world in worlds])
    pooled = np.concatenate(worlds, axis)
    overall = [np.median(means, 0), stats.trim_mean(pooled, 0.25, axis), means.mean(0)]
    shares = [(pooled > threshold).mean(axis) for threshold in THRESHOLDS]
    return np.array([*overall, 1 - np.minimum(pooled, 1).mean(axis), *means, *shares])


def ours(worlds):
    found = ask_one("aggregates", a=worlds, thresholds=THRESHOLDS)
    return np.array([*(found[name] for name in NAMES), *found["worlds"], *found["profile"]])


def check(found, samples, statistic):
    found = np.atleast_2d(found)
    np.testing.assert_allclose(found[:, 0], statistic(*samples, axis=-1), atol=1e-12)
    low, high = stats.bootstrap(
        samples, statistic, method="percentile", n_resamples=5000, rng=0
    ).confidence_interval
    # Two bootstraps agree only within their sampling error.
    assert np.all(abs(found[:, 1] - low) <= (high - low) / 12)
    assert np.all(abs(found[:, 2] - high) <= (high - low) / 12)


@pytest.mark.parametrize("count", [5, 6])
def test_values_and_intervals(count):
    draw = np.random.default_rng(count)
    worlds = [draw.gamma(2, scale, 23).round(1) for scale in draw.uniform(0.2, 1, count)]
    check(ours(worlds), worlds, figures)


def test_a_world_weighs_the_same_with_fewer_runs():
    draw = np.random.default_rng(1)
    worlds = [draw.gamma(2, 0.5, runs) for runs in (12, 4, 6, 3)]
    repeated = [np.repeat(world, 12 // len(world)) for world in worlds]
    found = ours(worlds)
    np.testing.assert_allclose(found[:, 0], figures(*repeated, axis=-1), atol=1e-12)
    (_, low, high), (_, narrow_low, narrow_high) = found[2], ours(repeated)[2]
    assert low < narrow_low < narrow_high < high


def test_probability_of_improvement():
    draw = np.random.default_rng(2)
    a = [draw.integers(1, 9, runs) * 1.0 for runs in (8, 12, 5)]
    b = [draw.integers(0, 8, runs) * 1.0 for runs in (10, 7, 9)]

    def chance(*samples, axis):
        shares = [
            stats.mannwhitneyu(x, y, axis=axis, method="asymptotic").statistic
            / (x.shape[axis] * y.shape[axis])
            for x, y in zip(samples[:3], samples[3:], strict=True)
        ]
        return np.mean(shares, 0)

    found = ask_one("improvement", a=a, b=b)
    check(found, a + b, chance)
    assert found[0] == ask_one("stratified", a=a, b=b)["effect"]
