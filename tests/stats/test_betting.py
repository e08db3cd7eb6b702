"""The betting test against its definition in 60 digits, and against enumeration."""

import itertools
import math
import random
import sys
from decimal import Decimal, localcontext

import pytest
from stats_driver import ask, ask_one

STAKES = [0.95, 0.75, 0.5, 0.35, 0.25, 0.18, 0.12, 0.08, 0.04, 0.02, 0.01, 0.005, 0.0025, 0.00125]
SHARES = [14] * 8 + [6, 4, 2, 2, 1, 1]
UNIT = {"lowest": 0, "highest": 1, "alpha": 0.05}


def defined_p(values, lowest, mean):
    with localcontext(prec=60):
        wealth, most = [Decimal(share) / sum(SHARES) for share in SHARES], 1
        for value in values:
            x = (Decimal(value) - Decimal(mean)) / (Decimal(mean) - Decimal(lowest))
            wealth = [w * (1 + Decimal(s) * x) for w, s in zip(wealth, STAKES, strict=True)]
            most = max(most, sum(wealth))
        return float(1 / most)


def test_p_and_bounds_follow_the_definition():
    draw = random.Random(1)
    cases = []
    for lowest, highest in [(0, 1), (-1, 1), (-500, -20), (-1e308, 1.5e308)] * 8:
        shares = [draw.random() ** 0.5 for _ in range(draw.randint(15, 90))]
        mean, *a = (lowest * (1 - s) + highest * s for s in [draw.uniform(0.3, 0.8), *shares])
        cases.append({"a": a, "lowest": lowest, "highest": highest, "mean": mean, "alpha": 0.05})
    for case, result in ask("betting", cases):
        a, lowest, highest, mean, alpha = case.values()
        assert result["p"] == pytest.approx(defined_p(a, lowest, mean), rel=1e-11, abs=0)
        assert result["effect"] == pytest.approx(sum(x / len(a) for x in a))
        assert (result["low"] >= mean) == (result["p"] <= alpha)
        assert defined_p(a, lowest, result["low"]) == pytest.approx(alpha)
        assert defined_p([-x for x in a], -highest, -result["high"]) == pytest.approx(alpha)
        best = defined_p([highest] * len(a), lowest, mean)
        assert result["floor"] == pytest.approx(best, rel=1e-11, abs=0)


@pytest.mark.parametrize("rate", [0.2, 0.5, 0.7])
def test_of_all_runs_of_ten_blocks_no_more_than_alpha_are_ever_green(rate):
    cases = [
        {"a": a, "mean": rate, **UNIT, "alpha": 0.2} for a in itertools.product((0, 1), repeat=10)
    ]
    green = sum(
        math.prod(rate if x else 1 - rate for x in case["a"])
        for case, result in ask("betting", cases)
        if result["p"] <= 0.2
    )
    assert 0.02 < green <= 0.2


def test_wealth_neither_overflows_nor_is_lost():
    assert ask_one("betting", a=[1] * 5000, mean=0.5, **UNIT)["p"] == sys.float_info.min
    comeback = [0] * 400 + [1] * 2400  # the largest stake falls to 1e-520, and ends ahead
    result = ask_one("betting", a=comeback, mean=0.57, **UNIT)
    assert result["p"] == pytest.approx(defined_p(comeback, 0, 0.57), rel=1e-10, abs=0)
    assert sys.float_info.min < result["p"] < 1e-150


def test_a_value_outside_the_bounds_voids_the_test():
    wins = [1] * 5000
    null = {"mean": 0.5, "tolerance": 1e-12, **UNIT}
    assert ask_one("betting", a=[*wins, 1 + 1e-15, -1e-15], **null)["p"] < 0.05
    for a in ([*wins, 1.001], [-0.001, *wins]):
        result = ask_one("betting", a=a, **null)
        assert (result["valid"], result["p"], result["low"]) == (False, 1, None)


def test_rounding_above_the_lowest_bound_shows_nothing():
    case = {"a": [0.1 + 0.2] * 50, **UNIT, "lowest": 0.3, "mean": 0.3}
    assert ask_one("betting", **case)["p"] < 0.05
    result = ask_one("betting", **case, tolerance=1e-12)
    assert (result["p"], result["low"]) == (1, 0.3)


def test_a_null_mean_at_or_past_a_bound():
    for value, mean, holds in [
        (0, 0, False),
        (0.1, 0, True),
        (0, -1, True),
        (1, 1, False),
        (1, 2, False),
    ]:
        result = ask_one("betting", a=[value] * 50, mean=mean, **UNIT)
        assert (result["p"] <= 0.05) == holds
        assert 0 <= result["low"] <= value <= result["high"] <= 1
