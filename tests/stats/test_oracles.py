"""The exact tests against SciPy, and against their definitions in exact arithmetic."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from stats_driver import ask


def drive(test, cases):
    """Each case is (alpha, a) or (alpha, a, b)."""
    requests = [dict(zip(("alpha", "a", "b"), case, strict=False)) for case in cases]
    return zip(cases, [answer for _, answer in ask(test, requests)], strict=True)


def interval(result):
    low, high = result["low"], result["high"]
    return -math.inf if low is None else low, math.inf if high is None else high


def signed_rank_p(differences):
    """Counts sign patterns in Python's integers."""
    kept = [value for value in differences if value]
    sizes = [abs(value) for value in kept]
    ranks = [2 * sum(other < size for other in sizes) + sizes.count(size) + 1 for size in sizes]
    counts = np.zeros(sum(ranks) + 1, dtype=object)
    counts[0] = 1
    for rank in ranks:
        counts[rank:] = counts[rank:] + counts[:-rank]
    observed = sum(rank for rank, value in zip(ranks, kept, strict=True) if value > 0)
    return Fraction(counts[observed:].sum(), 2 ** len(kept))


def signed_rank_bound(values, alpha):
    """Tries a shift below every pair average of whole numbers. Says if the test at 0 moved it."""
    averages = {(x + y) / 2 for x in values for y in values}
    rejected = [s for s in averages if signed_rank_p([x - s + 0.25 for x in values]) <= alpha]
    bound = max(rejected, default=-math.inf)
    assert all(average in rejected for average in averages if average <= bound)
    moved = bound < 0 if signed_rank_p(values) <= alpha else bound > 0
    return (0 if moved else bound), moved


def tied_samples(seed, count, sizes):
    draw = random.Random(seed)
    for _ in range(count):
        spread = draw.choice([1, 2, 4, 9])
        shift = draw.randint(-2, 2)
        values = [draw.randint(-spread, spread) + shift for _ in range(draw.choice(sizes))]
        yield draw.choice([0.01, 0.05, 0.125]), values


def test_wilcoxon_equals_scipy_without_ties():
    draw = np.random.default_rng(1)
    cases = [(0.01, list(draw.normal(0.3, 1, size))) for size in [*range(1, 30), 50, 120, 300]]
    for (_, values), result in drive("wilcoxon", cases):
        expected = stats.wilcoxon(values, alternative="greater", method="exact")
        assert result["statistic"] == expected.statistic
        assert result["p"] == pytest.approx(expected.pvalue, rel=1e-9, abs=1e-13)


def test_wilcoxon_equals_scipy_with_ties_and_zeros():
    cases = [case for case in tied_samples(2, 20, range(4, 9)) if np.count_nonzero(case[1]) > 1]
    method = stats.PermutationMethod(n_resamples=np.inf)
    for (_, values), result in drive("wilcoxon", cases):
        expected = stats.wilcoxon(values, alternative="greater", method=method)
        assert (result["statistic"], result["p"]) == (expected.statistic, expected.pvalue)


def test_wilcoxon_equals_a_count_in_integers():
    for (_, values), result in drive("wilcoxon", list(tied_samples(3, 20, [20, 53, 54, 130]))):
        expected = signed_rank_p(values)
        assert result["p"] == pytest.approx(expected, rel=1e-13, abs=0)
        assert len(values) > 53 or result["p"] == expected


def test_wilcoxon_interval_inverts_the_test():
    # Pratt's paradox: significant once the zero is made slightly negative, but not as it is.
    paradox = (0.015, [0, 2, 3, 4, 6, 7, 8, 9, 11, 14, 15, 17, -18])
    cases = [paradox, *tied_samples(4, 120, range(1, 15))]
    moves = 0
    for (alpha, values), result in drive("wilcoxon", cases):
        low, moved = signed_rank_bound(values, alpha)
        high, _ = signed_rank_bound([-value for value in values], alpha)
        assert interval(result) == (low, -high), values
        pairs = itertools.combinations_with_replacement(values, 2)
        assert result["effect"] == np.median([(x + y) / 2 for x, y in pairs])
        moves += moved
    assert moves


def test_wilcoxon_at_its_limit_equals_the_sign_test_when_all_tie():
    cases = [(0.01, [1] * wins + [-1] * (2000 - wins)) for wins in (1040,)]
    for (_, values), result in drive("wilcoxon", cases):
        ways = sum(math.comb(2000, wins) for wins in range(values.count(1), 2001))
        assert result["p"] == pytest.approx(ways / 2**2000, rel=1e-12, abs=0)


def permutation_p(a, b):
    sums = [sum(chosen) for chosen in itertools.combinations(a + b, len(a))]
    return Fraction(sum(total >= sum(a) for total in sums), len(sums))


def test_permutation_equals_scipy():
    draw = np.random.default_rng(5)
    sizes = [(2, 2), (3, 7), (7, 3), (8, 8), (2, 40)]
    cases = [(0.01, list(draw.normal(0.5, 1, m)), list(draw.normal(0, 1, n))) for m, n in sizes]
    for (_, a, b), result in drive("permutation", cases):
        expected = stats.permutation_test(
            (a, b),
            lambda x, y, axis: x.mean(axis) - y.mean(axis),
            alternative="greater",
            n_resamples=np.inf,
        )
        assert result["p"] == expected.pvalue
        assert result["effect"] == pytest.approx(expected.statistic)


def test_permutation_ties_sums_of_tenths_and_its_interval_inverts_it():
    draw = random.Random(6)
    cases = []
    for _ in range(150):
        a = [draw.randint(1, 9) / 10 for _ in range(draw.randint(1, 6))]
        b = [draw.randint(0, 6) / 10 for _ in range(draw.randint(1, 6))]
        cases.append((draw.choice([0.01, 0.05, 0.2]), a, b))
    for (alpha, *samples), result in drive("permutation", cases):
        # In units of 1/6000, every mean of up to six tenths is a multiple of ten.
        a, b = ([round(value * 6000) for value in sample] for sample in samples)
        assert result["p"] == float(permutation_p(a, b))
        low, high = interval(result)
        assert (low > 0) == (result["p"] <= alpha)
        for bound, x, y in ((low, a, b), (-high, b, a)):
            if bound == -math.inf:
                assert 1 / math.comb(len(a + b), len(a)) > alpha
                continue
            shift = round(bound * 6000)
            assert float(permutation_p([value - shift for value in x], y)) > alpha
            assert float(permutation_p([value - shift + 1 for value in x], y)) <= alpha


def test_permutation_of_twenty_against_twenty_equals_fishers_test():
    case = (0.01, [0.3] * 15 + [0.1] * 5, [0.3] * 7 + [0.1] * 13)
    ((_, result),) = drive("permutation", [case])
    expected = stats.fisher_exact([[15, 5], [7, 13]], alternative="greater").pvalue
    assert result["p"] == pytest.approx(expected, rel=1e-12)


def test_holm_follows_its_definition():
    draw = random.Random(7)
    choices = [0.01 / k for k in range(1, 7)] + [1 / 1024, 1 / 128, 0.3, 1.0]
    cases = [(0.01, draw.choices(choices, k=draw.randint(1, 6))) for _ in range(300)]
    for (alpha, p), rows in drive("holm", cases):
        going, highest = True, 0
        for place, index in enumerate(np.argsort(p)):
            going = going and p[index] <= alpha / (len(p) - place)
            highest = max(highest, min(1, p[index] * (len(p) - place)))
            assert rows[index] == [going, highest]
