"""The stratified test against enumeration, SciPy and counts in Python's integers."""

import itertools
import math
import random
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import signal, stats
from stats_driver import ask, ask_one


def share_won(a, b):
    return Fraction(sum(2 * (x > y) + (x == y) for x in a for y in b), 2 * len(a) * len(b))


def splits(a, b):
    runs = a + b
    for chosen in itertools.combinations(range(len(runs)), len(a)):
        yield [runs[i] for i in chosen], [x for i, x in enumerate(runs) if i not in chosen]


def enumerated_p(a, b):
    sums = Counter({0: 1})
    for world in zip(a, b, strict=True):
        shares = Counter(share_won(*split) for split in splits(*world))
        before, sums = sums, Counter()
        for (x, first), (y, second) in itertools.product(before.items(), shares.items()):
            sums[x + y] += first * second
    observed = sum(map(share_won, a, b))
    return Fraction(sum(count for x, count in sums.items() if x >= observed), sums.total())


def untied_chances(m, n):
    """The chance of each Mann-Whitney count, from the Gaussian binomial coefficient."""
    counts = np.zeros(m * n + 1, dtype=object)
    counts[0] = 1
    for i in range(1, m + 1):
        counts[n + i :] = counts[n + i :] - counts[: max(m * n + 1 - n - i, 0)]
        for start in range(i):
            counts[start::i] = np.cumsum(counts[start::i])
    return (counts / math.comb(m + n, m)).astype(float)


def untied_p(a, b):
    (worlds, m), n = a.shape, b.shape[1]
    one, chances = untied_chances(m, n), [1]
    for _ in range(worlds):
        chances = signal.fftconvolve(chances, one)
    return chances[int((a[:, :, None] > b[:, None, :]).sum()) :].sum()


def normal_runs(seed, worlds, runs, z):
    """Shifted so that the statistic is about z standard deviations high."""
    draw = np.random.default_rng(seed)
    a, b = draw.normal(size=(2, worlds, runs))
    return a - a.mean() + z * math.sqrt(2 / worlds / runs), b - b.mean()


def test_ties_and_unequal_runs_against_enumeration():
    draw = random.Random(1)

    def arm(worlds, spread, shift):
        sizes = draw.choices(range(1, 5), k=worlds)
        return [[draw.randint(0, spread) + shift for _ in range(size)] for size in sizes]

    cases = []
    for _ in range(150):
        worlds, spread = draw.randint(1, 4), draw.choice([0, 1, 3, 100])
        cases.append({"a": arm(worlds, spread, draw.randint(0, 1)), "b": arm(worlds, spread, 0)})
    for case, result in ask("stratified", cases):
        assert result["exact"]
        assert result["p"] == float(enumerated_p(**case))
        assert result["p"] >= result["floor"]
        effect = sum(map(share_won, case["a"], case["b"])) / len(case["a"])
        assert result["effect"] == pytest.approx(float(effect), abs=1e-15)


@pytest.mark.parametrize(("m", "n"), [(3, 3), (20, 20), (7, 60), (60, 7)])
def test_one_world_is_scipys_mann_whitney_test(m, n):
    draw = np.random.default_rng(m)
    a, b = draw.normal(0.7, size=m), draw.normal(size=n)
    expected = stats.mannwhitneyu(a, b, alternative="greater", method="exact")
    result = ask_one("stratified", a=[a], b=[b])
    assert result["p"] == pytest.approx(expected.pvalue, rel=1e-12)
    assert result["effect"] == pytest.approx(expected.statistic / m / n)


def test_successes_and_failures_follow_the_hypergeometric_law():
    """Two scores are the most ties there can be. The wins then rise with the arm's successes."""
    successes = np.random.default_rng(2).binomial(20, [[0.6], [0.4]], size=(2, 57))
    a, b = ([[1] * k + [0] * (20 - k) for k in arm] for arm in successes)
    chances = [1]
    for total in successes.sum(axis=0):
        chances = np.convolve(chances, stats.hypergeom.pmf(range(21), 40, total, 20))
    expected = chances[successes[0].sum() :].sum()
    assert expected < 1e-12
    assert ask_one("stratified", a=a, b=b)["p"] == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("worlds", "runs", "exact", "most"),
    [(57, 20, True, 1), (26, 100, False, 1.1), (1, 182, False, 8)],
)
def test_large_samples_get_the_exact_p_or_a_bound_above_it(worlds, runs, exact, most):
    a, b = normal_runs(3, worlds, runs, 2)
    expected = untied_p(a, b)
    assert 0.005 < expected < 0.1
    result = ask_one("stratified", a=a, b=b)
    assert result["exact"] == exact
    assert 1 - 1e-9 <= result["p"] / expected <= most + 1e-9


def test_many_denominators_get_a_close_bound():
    """The arm has one run, so its rank in each world is uniform."""
    sizes = [7, 11, 13, 17, 19, 23]
    ranks = [size - 2 for size in sizes]
    result = ask_one("stratified", a=[[r] for r in ranks], b=[[*range(n)] for n in sizes])
    sums, observed = np.zeros(1), 0
    for size, rank in zip(sizes, ranks, strict=True):
        pooled = [*range(size), rank]
        shares = [float(share_won([x], pooled[:i] + pooled[i + 1 :])) for i, x in enumerate(pooled)]
        sums, observed = np.add.outer(sums, shares).ravel(), observed + shares[-1]
    assert not result["exact"]
    assert 1 <= result["p"] / np.mean(sums >= observed - 1e-12) <= 1.001


def test_a_clean_sweep_gives_the_floor():
    for worlds, runs, floor in [(1, 3, 1 / 20), (4, 5, 252**-4), (57, 20, sys.float_info.min)]:
        result = ask_one("stratified", a=[[1] * runs] * worlds, b=[[0] * runs] * worlds)
        assert result["p"] == result["floor"] == pytest.approx(floor, rel=1e-15, abs=0)
    result = ask_one("stratified", a=[[1] * 20] * 27, b=[[0] * 20] * 27)
    assert result["p"] == pytest.approx(1 / math.comb(40, 20) ** 27, rel=1e-13, abs=0)


def test_scores_within_the_tolerance_tie():
    scores = {"a": [[0.1 + 0.2] * 4], "b": [[0.3] * 4]}
    assert ask_one("stratified", **scores)["p"] == 1 / 70
    tied = ask_one("stratified", **scores, tolerance=1e-12)
    assert (tied["p"], tied["effect"]) == (1, 0.5)
    assert ask_one("improvement", **scores, tolerance=1e-12) == [0.5, 0.5, 0.5]
