"""The binomial test and exact power, against SciPy and enumeration."""

import math
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from stats_driver import ask, ask_one


def test_small_tails_against_exact_sums():
    cases = [
        {"k": k, "n": n, "rate": rate, "alpha": 0.05}
        for n in (0, 1, 2, 7, 50, 51)
        for k in range(n + 1)
        for rate in (0, 1e-9, 0.3, 0.5, 0.99, 1)
    ]
    for case, result in ask("binomial", cases):
        k, n, rate = case["k"], case["n"], Fraction(case["rate"])
        exact = sum(math.comb(n, i) * rate**i * (1 - rate) ** (n - i) for i in range(k, n + 1))
        tolerance = 0 if rate == 0.5 and n <= 50 else 1e-13
        expected = max(float(exact), sys.float_info.min)
        assert result["p"] == pytest.approx(expected, rel=tolerance, abs=0)
        assert result["low"] >= rate if result["p"] <= 0.05 else result["low"] <= rate


def test_tails_bounds_and_power_against_scipy():
    cases = []
    for n in (30, 1000, 10**5, 10**8):
        for rate, z in [(0.5, 2), (0.9, -1), (0.999, 1), (1e-6, 3), (0.2, 30)]:
            k = min(n, math.ceil(n * rate + z * math.sqrt(n * rate * (1 - rate))))
            cases.append({"k": k, "n": n, "rate": rate, "alpha": 0.01, "truth": k / n})
    for case, result in ask("binomial", cases):
        k, n, rate, alpha, truth = case.values()
        assert result["p"] == pytest.approx(stats.binom.sf(k - 1, n, rate), rel=1e-8, abs=0)
        assert result["low"] == pytest.approx(stats.beta.ppf(alpha, k, n - k + 1), rel=1e-8, abs=0)
        high = stats.beta.isf(alpha, k + 1, n - k) if k < n else 1
        assert result["high"] == pytest.approx(high, rel=1e-8, abs=0)
        power = stats.binom.sf(stats.binom.isf(alpha, n, rate), n, truth)
        assert result["power"] == pytest.approx(power, abs=1e-9)


def test_clean_episodes_that_show_a_rate():
    for rate, least in [(0.9, 29), (0.95, 59), (0.99, 299)]:
        fewer, enough = (
            ask_one("binomial", k=n, n=n, rate=rate, alpha=0.05) for n in (least - 1, least)
        )
        assert enough["p"] <= 0.05 < fewer["p"]


def test_paired_power_is_the_chance_that_wilcoxons_test_holds():
    for n, alpha in [(4, 0.05), (5, 1 / 32), (16, 0.05)]:
        counts = [(w, k, n - w - k) for w in range(n + 1) for k in range(n + 1 - w)]
        cases = [{"a": [1] * w + [-1] * k + [0] * same, "alpha": alpha} for w, k, same in counts]
        holds = np.array([result["p"] <= alpha for _, result in ask("wilcoxon", cases)])
        for win, loss in [(0.5, 0.125), (0.25, 0.25), (0.75, 0.25), (1, 0), (0, 0.5), (0, 0)]:
            chances = stats.multinomial.pmf(counts, n, [win, loss, 1 - win - loss])
            power = ask_one("paired_power", n=n, win=win, loss=loss, alpha=alpha)
            assert power == pytest.approx(chances[holds].sum(), abs=1e-12)


def test_paired_power_of_many_pairs_against_scipy():
    """A variance of 1/9 and a gap of 0.03, for which the normal law gives 80% at 969 pairs."""
    discordant = 1 / 9 + 0.03**2
    win, loss = (discordant + 0.03) / 2, (discordant - 0.03) / 2
    counts = np.arange(1, 970)
    given = stats.binom.sf(stats.binom.isf(0.025, counts, 0.5), counts, win / discordant)
    power = ask_one("paired_power", n=969, win=win, loss=loss, alpha=0.025)
    assert power == pytest.approx(stats.binom.pmf(counts, 969, discordant) @ given, abs=1e-12)
    assert 0.75 < power < 0.8
