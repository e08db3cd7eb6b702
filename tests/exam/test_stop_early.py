"""Runs that end once they are green, and plans made from a pilot."""

import json
import shutil

import own_code
import pytest
from exams import renew_sums
from harness import echoexam, episodes, refused, report
from reports import beats
from scipy import stats

WALKER = """
import os, random
class Agent:
    def __init__(self, observation_space, action_space, seed, skill):
        self.skill = skill
    def reset(self, seed):
        arrives = random.Random(seed).random() < self.skill
        self.plan = [2, 2, 1, 2, 2] if arrives else []
    def act(self, observation, reward):
        return self.plan.pop(0) if self.plan else 0
"""
ARMS = {"one": {"agent": "prior"}, "other": {"agent": "random"}}
GAP = {"board": "MiniGrid-LavaGapS5-v0"}
BET = beats(*ARMS, test="betting", metric="success")


def write(folder, *claims, arms=ARMS, **members):
    listed = [{"name": "c", "require": [BET]}, *claims]
    members = {"blocks": 200, "episodes": 1, "stop_early": True, "claims": listed, **members}
    return own_code.write_protocol(folder, arms, **{"world": GAP, "step_limit": 7, **members})


def run(folder, *claims, status=0, options=(), **members):
    protocol = write(folder, *claims, **members)
    echoexam("run", protocol, "--out", folder / "out", *options, status=status)
    return folder / "out"


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    aside = {"name": "aside", "decides": False, "require": [beats(*ARMS, test="wilcoxon")]}
    return run(tmp_path_factory.mktemp("stopped"), aside, options=["--jobs", 1])


def test_it_ends_at_the_first_block_that_a_fixed_run_finds_green(stopped, tmp_path):
    played = report(stopped)["stop"]["blocks"]
    assert 5 < played < report(stopped)["stop"]["cap"] == 200
    assert len(episodes(stopped)) == len(list((stopped / "traces").iterdir())) == 2 * played
    run(tmp_path / "fewer", status=1, blocks=played - 1, stop_early=False)
    fixed = run(tmp_path / "as-many", blocks=played, stop_early=False)
    assert report(fixed)["claims"][0] == report(stopped)["claims"][0]
    assert episodes(fixed) == episodes(stopped)


def test_other_p_values_are_marked(stopped, tmp_path):
    echoexam("report", stopped, "--out", tmp_path / "paper")
    tables = (tmp_path / "paper/tables.md").read_text()
    assert (tables.count("(not valid)"), "could stop early" in tables) == (2, True)
    bet, aside = (claim["requirements"][0] for claim in report(stopped)["claims"])
    assert ("p_valid" in bet, aside["p_valid"]) == (False, False)


def test_jobs_and_resumes_change_nothing(stopped, tmp_path):
    protocol = stopped.parent / "protocol.json"
    echoexam("run", protocol, "--out", tmp_path / "many", "--jobs", 7)
    cut = shutil.copytree(stopped, tmp_path / "cut")
    for name in ("SHA256SUMS", "report.json", "episodes.csv", "report.html", "traces/000203.zst"):
        (cut / name).unlink()
    (cut / "UNFINISHED").touch()
    for _ in ("unfinished", "finished"):
        shown = echoexam("run", protocol, "--out", cut, "--resume", "--json").stdout
        assert json.loads(shown)["evidence_sha256"] == report(stopped)["evidence_sha256"]
    assert report(tmp_path / "many")["evidence_sha256"] == report(stopped)["evidence_sha256"]
    echoexam("audit", tmp_path / "many", "--rerun")


def test_a_fault_past_the_stop_changes_nothing(tmp_path):
    source = own_code.gymnasium_world(
        reset="self.seed = seed",
        step="assert self.seed != self.gain; reward = 1 - self.seed % 2 / 8",
    )
    claims = [{"name": "c", "require": [beats("one", 0.1, test="betting")]}]

    def digest(fault, jobs, status=0):
        folder = tmp_path / f"{fault}-{jobs}"
        world = {"gymnasium": "world.py:World", "arguments": {"gain": fault}}
        members = {"claims": claims, "bounds": {"return": [0, 3]}, "seeds": {"first": 0}}
        members |= {"world": world, "files": {"world.py": source}, "options": ["--jobs", jobs]}
        out = run(folder, status=status, arms={"one": ARMS["other"]}, **members)
        return None if status else report(out)["evidence_sha256"]

    assert digest(2, jobs=1) == digest(2, jobs=3)
    digest(1, jobs=3, status=4)


def test_the_audit_finds_the_stop_again(stopped, tmp_path):
    assert "stop: the rule ends the run" in echoexam("audit", stopped, "--self-test").stdout
    played = report(stopped)["stop"]["blocks"]
    longer = run(tmp_path / "longer", stop_early=False)
    for name, block in (("sooner", played - 1), ("later", played)):
        copy = shutil.copytree(stopped, tmp_path / name)
        for trace in (f"traces/{block:06}.zst", f"traces/{200 + block:06}.zst"):
            if name == "sooner":
                (copy / trace).unlink()
            else:
                shutil.copy(longer / trace, copy / trace)
        renew_sums(copy)
        refused("stop_mismatch", "audit", copy, status=3)


def test_each_block_keeps_its_own_memory(tmp_path):
    phase = {
        "agent": "relational",
        "worlds": [{"world": GAP, "seeds": {"first": 5}}],
        "episodes": 8,
    }
    arms = {**ARMS, "one": {"agent": "relational", "memory": "second"}}
    out = run(
        tmp_path, arms=arms, blocks=40, step_limit=99, training={"first": phase, "second": phase}
    )
    assert report(out)["stop"]["blocks"] < 40
    assert "rerun: in" in echoexam("audit", out).stdout


def test_a_false_claim_plays_to_the_cap(tmp_path):
    out = run(tmp_path, status=1, arms=dict.fromkeys(ARMS, ARMS["other"]), blocks=40)
    assert report(out)["stop"] == {"blocks": 40, "cap": 40}
    echoexam("audit", out, status=1)


def test_what_cannot_stop_is_refused(tmp_path):
    echoexam("validate", write(tmp_path))
    assert "shards" in refused(
        "usage", "run", write(tmp_path), "--out", tmp_path / "out", "--shard", "0/2"
    )
    ranks = {"name": "ranks", "require": [beats(*ARMS, test="wilcoxon")]}
    assert '"betting"' in refused("bad_claim", "validate", write(tmp_path, ranks))
    assert "deciding" in refused("bad_claim", "validate", write(tmp_path, claims=[]))


def sizes(folder, requirement, arms, **members):
    claims = [{"name": "c", "decides": False, "require": [requirement]}]
    members |= {"claims": claims, "alpha": 0.05, "files": {"agent.py": WALKER}, "step_limit": 6}
    members["world"] = own_code.GRID
    pilot = run(folder, arms=arms, stop_early=False, **members)
    (claim,) = json.loads(echoexam("plan", pilot, "--json").stdout)["claims"]
    return pilot, claim["unit"], {size["units"]: size for size in claim["sizes"]}


def walker(skill):
    return {"python": "agent.py:Agent", "arguments": {"skill": skill}}


def test_the_power_of_a_rate_is_scipys(tmp_path):
    test = beats("a", 0.5, test="binomial", metric="success")
    pilot, unit, found = sizes(tmp_path, test, {"a": walker(0.7)}, blocks=2, episodes=20)
    rate = report(pilot)["results"][0]["totals"]["success"] / 40
    assert (unit, len(found) > 1) == ("block", True)
    assert "very same episode" not in json.dumps(report(pilot))
    for blocks, size in found.items():
        least = stats.binom.isf(0.05, 20 * blocks, 0.5)
        assert size["power"] == pytest.approx(stats.binom.sf(least, 20 * blocks, rate))
    assert found[2]["seconds"] == pytest.approx(2 * found[1]["seconds"])


def test_drawn_power_starts_at_the_tests_floor_and_grows(tmp_path):
    def method(*skills):
        runs = [{"arguments": {"skill": skill}} for skill in skills]
        return {"python": "agent.py:Agent", "replicates": runs}

    arms = {"a": method(0.9, 0.7, 0.4), "b": method(0.5, 0.3, 0.1)}
    test = beats(*arms, test="permutation", metric="success")
    _, unit, found = sizes(tmp_path, test, arms, blocks=1, episodes=30)
    assert (unit, found[2]["power"], found[2]["exact"]) == ("replicate", 0, False)
    assert 0.1 < found[3]["power"] < found[6]["power"] <= 1


def test_a_pilot_may_be_too_small_for_the_exams_alpha(tmp_path):
    pilot = run(tmp_path, stop_early=False, blocks=30, alpha=0.25)

    def power(*options):
        (claim,) = json.loads(echoexam("plan", pilot, "--json", *options).stdout)["claims"]
        return next(size["power"] for size in claim["sizes"] if size["units"] == 10)

    assert power() == power("--alpha", 0.25) > power("--alpha", 0.001) == 0
    assert "0.25" in refused("usage", "plan", pilot, "--alpha", "5%")


def test_a_pilot_that_measured_nothing_or_only_repeats_gives_no_power(tmp_path):
    def rate(metric):
        return {"name": metric, "require": [beats("a", 0.2, test="binomial", metric=metric)]}

    members = {"claims": [rate("success"), rate("return")], "blocks": 2, "episodes": 5}
    members |= {"files": {"agent.py": WALKER}, "world": own_code.GRID, "stop_early": False}
    pilot = run(tmp_path, status=1, arms={"a": walker(1)}, **members)
    assert "the very same episode at every seed" in " ".join(report(pilot)["warnings"])
    repeats, unmeasured = json.loads(echoexam("plan", pilot, "--json").stdout)["claims"]
    assert repeats["sizes"] == unmeasured["sizes"] == []
    assert ("repeat" in repeats["reason"], "0 or 1" in unmeasured["reason"]) == (True, True)
