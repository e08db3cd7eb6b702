"""A world's scale, and the aggregates, tables and figures that a paper takes from a result."""

import json
import re
import sys

import numpy as np
import own_code
import pytest
import reports
from harness import echoexam, episodes, refused
from reports import run
from scipy import stats

CHANCE = {"agent": "random"}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return reports.games(tmp_path_factory.mktemp("games"), arms=3, worlds=57, runs=4)


def exported(out, metric="return"):
    if not (out.parent / "paper").exists():
        echoexam("report", out, "--out", out.parent / "paper")
    return json.loads((out.parent / f"paper/scores/{metric}.json").read_text())


def test_every_aggregate_is_of_the_normalised_scores(suite):
    paper, scores = suite
    found = json.loads((paper / "scores/return.json").read_text())
    summary = echoexam("report", paper.parent / "out").stdout
    texts = [summary, (paper / "tables.md").read_text()]
    for arm, matrix in zip(found["scores"], scores, strict=True):
        np.testing.assert_allclose(found["scores"][arm], matrix, atol=1e-12)
        expected = {
            "median": np.median(matrix.mean(axis=0)),
            "iqm": stats.trim_mean(matrix, 0.25, axis=None),
            "mean": matrix.mean(),
            "optimality_gap": 1 - np.minimum(matrix, 1).mean(),
        }
        for name, value in expected.items():
            low, high = found[name][arm]["interval"]
            assert low < found[name][arm]["value"] == pytest.approx(value)
            assert all(f"{value:.3f} ({low:.3f} to {high:.3f})" in text for text in texts)
        low, high = np.transpose(found["bands"][arm])
        assert all(low <= found["profiles"][arm])
        assert any(high > found["profiles"][arm])
    for pair, control in zip(found["improvement"], (1, 2), strict=True):
        assert (pair["arm"], pair["than"]) == ("Method0", f"Method{control}")
        wins = (1 + np.sign(scores[0][:, None] - scores[control])) / 2
        assert pair["value"] == pytest.approx(wins.mean())
        assert all(f"{pair['value']:.3f} ({pair['interval'][0]:.3f} to" in text for text in texts)


def test_all_games_are_in_one_table_with_intervals_and_even_digits(suite):
    table = (suite[0] / "tables.md").read_text().split("### Mean return")[1].split("###")[0]
    cells = re.findall(r"\| (\S+) \((\S+) to (\S+)\) ", table)
    assert len(cells) == 57 * 3
    assert len({len(number.partition(".")[2]) for cell in cells for number in cell}) == 1
    plain = str.maketrans("\N{MINUS SIGN}", "-", ",")
    mean, low, high = np.array([[float(n.translate(plain)) for n in cell] for cell in cells]).T
    assert all((low < mean) & (mean < high))


def test_a_world_without_a_scale_uses_its_bounds_or_is_left_out_and_named(tmp_path):
    worlds = {
        "scaled": {**own_code.GRID, "scale": [-1, 3]},
        "bounded": own_code.GRID,
        "boundless": {"gymnasium": "CartPole-v1", "interpreter": sys.executable},
    }
    out = run(tmp_path, {"chance": CHANCE}, worlds=worlds, blocks=4, episodes=1)
    returns = np.array([float(row["return"]) for row in episodes(out)]).reshape(3, 4)
    found = exported(out)
    assert (found["worlds"], found["unscaled"]) == (["scaled", "bounded"], ["boundless"])
    assert returns[:2].any(axis=1).all()
    np.testing.assert_allclose(found["scores"]["chance"], np.c_[(returns[0] + 1) / 4, returns[1]])
    assert not exported(out, "success")["normalised"]
    assert "nor finite bounds: boundless." in echoexam("report", out).stdout


@pytest.mark.parametrize(("scale", "score"), [([0.5, 1], [[-1], [-1]]), ([1, 0.5], None)])
def test_a_failure_gets_the_lower_bound_and_no_scale_makes_that_good(tmp_path, scale, score):
    arms = {"crash": {"python": "agent.py:Agent"}, "chance": CHANCE}
    files = {"agent.py": own_code.agent("raise KeyError")}
    world = {**own_code.GRID, "scale": scale}
    found = exported(run(tmp_path, arms, files=files, world=world, blocks=2, episodes=1))
    assert found["scores"].get("crash") == score
    assert list(found["mean"]) == list(found["scores"])
    assert len(found["improvement"]) == bool(score)


@pytest.mark.parametrize(
    ("scale", "code"),
    [([1, 1], "out_of_range"), ([0], "wrong_type"), ([0, None], "wrong_type"), (1, "wrong_type")],
)
def test_a_scale_is_two_different_numbers(tmp_path, scale, code):
    def protocol(value):
        world = {**own_code.GRID, "scale": value}
        return own_code.write_protocol(tmp_path, {"chance": CHANCE}, world)

    echoexam("validate", protocol([0, 2]))
    refused(code, "validate", protocol(scale))
