"""The bundled MEMORIA-X protocols, from the command to the figures that ECHO published."""

import csv
import json
import re
from collections import Counter

from harness import ROOT, echoexam, episodes, report

DATA = ROOT / "tests/data"
TABLES = json.loads((DATA / "memoria-x-tables.json").read_text())


def total(rows, metric):
    return sum(int(row[metric] or 0) for row in rows)


def by_cell(rows):
    cells = {}
    for row in rows:
        cells.setdefault(row["world"], {}).setdefault(row["arm"], []).append(row)
    return cells


def table_of(rows):
    """As published: UnlockPickup never harms, and shows waste in its place."""

    def entry(world, cell):
        second = "waste" if world.startswith("unlockpickup") else "harm"
        return f"{total(cell, 'success')}/{total(cell, second) if cell[0][second] else '-'}"

    return {
        world: {arm: entry(world, cell) for arm, cell in arms.items()}
        for world, arms in by_cell(rows).items()
    }


def check_figures(rows):
    assert (len(rows), total(rows, "steps")) == (36_000, 2_080_926)
    assert table_of(rows) == TABLES["exam"]
    assert not total([row for row in rows if row["world"].startswith("unlockpickup")], "harm")
    # The random arm has no explorer to blame, so all of its harm is "other".
    auto, probe = total(rows, "harm_auto"), total(rows, "harm_probe")
    other = total(rows, "harm_other") + total([r for r in rows if r["arm"] == "random"], "harm")
    assert (auto, probe, other) == (1473, 4709, 8520)

    with (DATA / "memoria-x-macro1.csv").open(newline="") as file:
        published = list(csv.DictReader(file))
    ours = {(row["world"], row["arm"], row["seed"]): row for row in rows}
    assert len(published) == 360
    for row in published:
        assert row.items() <= ours[row["world"], row["arm"], row["seed"]].items()


def check_claims(result):
    assert result["verdict"] == "green"
    assert {claim["name"]: claim["holds"] for claim in result["claims"]} == {
        "P1": True, "P2": True, "P3": True, "P3_dyn_only": True, "P4": True, "P5": False,
    }  # fmt: skip
    tests = {
        (claim["name"], test["metric"], test["than"]): 1 / test["p_value"]
        for claim in result["claims"]
        for test in claim["requirements"]
        if "test" in test
    }
    assert tests.pop(("P1", "harm", "shuffled")) == 128
    assert tests.pop(("P3", "waste", "empty")) == 512
    assert Counter(tests.values()) == {1024: 10}
    heads = {name: blocks[0]["head"][:16] for name, blocks in result["memories"].items()}
    assert heads == {
        "learned": "e6d65fbef7be1c1a",
        "orthogonal": "69a8ab1b90ebd8d6",
        "ceiling": "b669ebd8fca0cdc0",
    }


def check_summary(text):
    assert "36,000 episodes" in text and "2,080,926 steps" in text
    assert re.search(r"^ +World +empty +learned +shuffled .* random$", text, re.MULTILINE)
    assert re.search(r"^  distshift2-a2 +1.000 +0.988 +0.212 ", text, re.MULTILINE)
    assert "yes The harm of learned is at most 0.5 times that of empty on dynobs16-a2.\n" in text
    assert "about the agent" in text and "so about the method" not in text
    assert "This exam needs no memory." in text
    assert "Claims that do not hold: P5 (reported only)\n" in text
    assert text.endswith("Verdict: green (exploratory)\n")


def test_the_exam_gives_the_published_figures_on_any_number_of_threads(tmp_path):
    """One test, so that the exam is played no more often when tests run in parallel."""
    summary = echoexam("run", "memoria-x", "--jobs", 1, "--out", tmp_path / "1").stdout
    result = report(tmp_path / "1")
    check_figures(episodes(tmp_path / "1"))
    check_claims(result)
    check_summary(summary)
    for jobs in (2, 7):
        echoexam("run", "memoria-x", "--jobs", jobs, "--out", tmp_path / str(jobs))
        assert report(tmp_path / str(jobs))["evidence_sha256"] == result["evidence_sha256"]
    assert result["evidence_sha256"] in echoexam("audit", tmp_path / "7").stdout


def test_development_gives_the_published_figures(tmp_path):
    echoexam("run", "memoria-x-dev", "--out", tmp_path / "run")
    rows = episodes(tmp_path / "run")
    assert (len(rows), total(rows, "steps")) == (11_200, 290_072)
    assert table_of(rows) == TABLES["development"]
    result = report(tmp_path / "run")
    assert result["verdict"] == "none"
    learned = [row for row in rows if row["arm"] == "learned"]
    assert result["claims"][0]["requirements"][0]["measured_mean"] == total(
        learned, "answers"
    ) / total(learned, "queries")
    doorkey = by_cell(rows)["doorkey6-a2"]
    assert (total(doorkey["empty"], "waste"), total(doorkey["learned"], "waste")) == (1690, 600)
