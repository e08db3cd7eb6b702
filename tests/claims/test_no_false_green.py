"""Whole runs in which an ordinary mistake must not give a green, or a better rank."""

import json
import shutil

import own_code
import pytest
from harness import ROOT, echoexam, report
from reports import beats, run

CHANCE = {"agent": "random"}
DAWDLER = """
import random
class Agent:
    def __init__(self, observation_space, action_space, seed, path):
        self.dawdle = float(open(path.removeprefix("--from=")).read())
    def reset(self, seed):
        self.plan, self.random = [2, 2, 1, 2, 2], random.Random(seed)
    def act(self, observation, reward):
        return 6 if self.random.random() < self.dawdle else self.plan.pop(0)
"""


def claim(*requirements):
    return [{"name": "c", "require": list(requirements)}]


def first(out):
    return report(out)["claims"][0]["requirements"][0]


def dawdlers(folder, chances, status, spelling="{}"):
    files = {"agent.py": DAWDLER}
    arms = {}
    for arm, row in chances.items():
        names = [f"runs/{arm}/{i}/weights.txt" for i in range(len(row))]
        files |= dict(zip(names, map(str, row), strict=True))
        runs = [{"arguments": {"path": spelling.format(name)}, "note": name} for name in names]
        arms[arm] = {"python": "agent.py:Agent", "folders": [f"runs/{arm}"], "replicates": runs}
    test = beats(*chances, test="permutation")
    return run(folder, arms, status, files, episodes=10, alpha=0.05, claims=claim(test))


@pytest.mark.parametrize("spelling", ["{}", "--from=./{}"])
def test_copies_of_a_checkpoint_are_one_training_run(tmp_path, spelling):
    apart = dawdlers(
        tmp_path / "apart", {"a": [0, 0.01, 0.02], "b": [0.7, 0.71, 0.72]}, 0, spelling
    )
    assert (first(apart)["shows"], report(apart)["warnings"]) == ("method", [])
    copies = dawdlers(tmp_path / "copies", {"a": [0, 0.01, 0], "b": [0.7, 0.71, 0.72]}, 1, spelling)
    assert (first(copies)["units"], first(copies)["p_value"]) == (2, 0.1)
    assert "replicates 0 and 2 of a are identical" in report(copies)["warnings"][0]


def test_blocks_that_repeat_count_as_one(tmp_path):
    def blocks(name, world, status):
        arms = {"one": {"agent": "explorer"}, "other": {"agent": "prior"}}
        test = claim(beats(*arms, test="wilcoxon", metric="steps"))
        members = {"blocks": 8, "episodes": 10, "alpha": 0.05, "claims": test}
        return first(run(tmp_path / name, arms, status, world={"board": world}, **members))

    assert blocks("apart", "MiniGrid-Empty-Random-6x6-v0", 0)["units"] == 8
    repeated = blocks("same", "MiniGrid-Empty-6x6-v0", 1)
    assert (repeated["units"], repeated["repeats"], repeated["p_value"]) == (1, 7, 0.5)


def test_a_green_that_rests_on_no_test_says_so_beside_the_verdict(tmp_path):
    arms = {"one": CHANCE, "still": {"python": "agent.py:Agent"}}
    members = {"files": {"agent.py": own_code.agent()}, "blocks": 7, "episodes": 10}
    margin, test = beats(*arms, margin=0), beats(*arms, test="wilcoxon")
    tested = run(tmp_path / "tested", arms, claims=claim(margin, test), **members)
    assert report(tested)["warnings"] == []
    lost = {**test, "is": "less"}
    out = run(tmp_path / "untested", arms, claims=claim({"any": [margin, lost]}), **members)
    for command in (["audit"], ["report"]):
        assert "luck is not ruled out" in echoexam(*command, out).stdout.splitlines()[-2]
    assert "luck is not ruled out" in echoexam("report", out, "--markdown").stdout
    assert "luck is not ruled out" in (out / "report.html").read_text().split("</header>")[0]


@pytest.mark.parametrize(
    ("bounds", "score"), [([-200, 0], -200), ([None, 0], None), ([-9, 0], None)]
)
def test_a_crash_never_ranks_first_and_no_success_is_made_up(tmp_path, bounds, score):
    arms = {"crash": {"python": "agent.py:Agent"}, "chance": CHANCE}
    files = {"agent.py": own_code.agent("raise KeyError")}
    world = {"gymnasium": "MountainCar-v0"}
    out = run(tmp_path, arms, files=files, world=world, bounds={"return": bounds})
    echoexam("report", out, "--out", tmp_path / "paper")
    scores = json.loads((tmp_path / "paper/scores/return.json").read_text())
    assert scores["failures"] == {"crash": 2}
    assert scores["scores"] == {"chance": [[-200]], **({"crash": [[score]]} if score else {})}
    tables = (tmp_path / "paper/tables.md").read_text()
    assert "(2 failed)" in tables
    assert "success" not in tables


def test_an_earlier_false_green_is_sound_and_the_audit_says_what_it_is(tmp_path):
    sample = ROOT / "tests/samples/result-ratio-1"
    lines = echoexam("audit", sample).stdout.splitlines()
    assert lines[-1].startswith("Verdict: green")
    assert (
        'the claim "half as much again" would not hold, and the verdict would be red' in lines[-2]
    )
    protocol = shutil.copy(sample / "protocol.json", tmp_path)
    echoexam("run", protocol, "--out", tmp_path / "out", status=1)
    assert report(tmp_path / "out")["evidence_sha256"] == report(sample)["evidence_sha256"]
