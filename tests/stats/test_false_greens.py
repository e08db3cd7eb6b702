"""Whole exams that compare a training method with itself, so that every green claim is false.

A "training run" draws a seed for the random agent. On a world with one start, that seed fixes how
well it plays in every block, as a checkpoint's weights would."""

import itertools
import random

from harness import echoexam, report, save
from scipy.stats import binom

ALPHA = 0.05


def greens(folder, studies, test, blocks=1):
    """Each study is two lists of runs. Gives the requirement of each study's claim."""

    def arm(runs):
        entries = [{"public_seed": {"first": run, "block_stride": 0}} for run in runs]
        return {"agent": "random", **({"replicates": entries} if len(runs) > 1 else entries[0])}

    arms, claims = {}, []
    for i, (ours, theirs) in enumerate(studies):
        arms |= {f"a{i}": arm(ours), f"b{i}": arm(theirs)}
        sides = {"arm": f"a{i}", "is": "greater", "than": f"b{i}"}
        require = [{"test": test, "metric": "return", **sides}]
        claims.append({"name": f"study {i}", "require": require, "decides": False})
    protocol = {
        "format": 1,
        "title": "Equal methods",
        "worlds": {"world": {"id": "MiniGrid-Empty-5x5-v0"}},
        "arms": arms,
        "blocks": blocks,
        "episodes": 6,
        "seeds": {"first": 0, "block_stride": 100},
        "alpha": ALPHA,
        "claims": claims,
    }
    folder.mkdir()
    echoexam("run", save(folder / "protocol.json", protocol), "--out", folder / "out")
    return [claim["requirements"][0] for claim in report(folder / "out")["claims"]]


def draw_studies(seed, count, replicates):
    runs = iter(random.Random(seed).sample(range(2**31), 2 * count * replicates))
    return [[list(itertools.islice(runs, replicates)) for _ in "ab"] for _ in range(count)]


def test_replicates_keep_false_greens_within_alpha(tmp_path):
    tests = []
    for seed in range(4):
        tests += greens(tmp_path / str(seed), draw_studies(seed, 100, 5), "permutation")
    assert {test["shows"] for test in tests} == {"method"}
    # Five against five can be green in 12 of 252 orders. The lower bound guards against a test
    # that is never green.
    low, high = binom.ppf(0.005, 400, 12 / 252), binom.ppf(0.995, 400, ALPHA)
    assert low <= sum(test["holds"] for test in tests) <= high


def test_of_all_ways_to_split_eight_runs_no_more_than_alpha_are_green(tmp_path):
    ((runs, _),) = draw_studies(0, 1, 8)
    splits = [(a, [r for r in runs if r not in a]) for a in itertools.combinations(runs, 4)]
    count = sum(test["holds"] for test in greens(tmp_path / "all", splits, "permutation"))
    assert 0 < count <= ALPHA * len(splits)


def test_blocks_of_one_checkpoint_say_nothing_about_the_method(tmp_path):
    tests = greens(tmp_path / "blocks", draw_studies(0, 40, 1), "wilcoxon", blocks=6)
    assert sum(test["effect"] > 0 for test in tests) > 5 * ALPHA * len(tests)
    assert {(test["units"], test["holds"]) for test in tests} == {(1, False)}
    assert {test["shows"] for test in tests} == {"agent"}
    assert "not about the method" in " ".join(report(tmp_path / "blocks/out")["limitations"])
