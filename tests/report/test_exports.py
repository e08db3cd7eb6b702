"""`echoexam report`, and text that stays text. tests/backends holds these against real readers."""

import json
import re
import unicodedata
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import own_code
import pytest
import reports
from exams import renew_sums
from harness import ROOT, echoexam, episodes, refused
from reports import ATTACKS, run
from scipy import stats

CHANCE = {"agent": "random"}


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    return reports.hostile(tmp_path_factory.mktemp("hostile"))


@pytest.fixture(scope="module")
def paper(hostile):
    echoexam("report", hostile, "--out", hostile.parent / "paper", status=1)
    return hostile.parent / "paper"


def has_controls(text):
    return "\u202e" in text or any(unicodedata.category(c) == "Cc" and c != "\n" for c in text)


class Markup(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(attrs)

    def handle_data(self, data):
        self.text += data


def test_text_stays_text_in_the_page(hostile):
    source = (hostile / "report.html").read_text()
    page = Markup(source)
    assert all(attack in page.text for attack in ATTACKS)
    assert f"ValueError: {ATTACKS[0]}" in page.text
    assert "script" not in page.tags
    for name, value in page.attributes:
        assert not name.startswith("on")
        assert name not in ("src", "href") or value.startswith(("#part", "data:image/gif;"))
    assert not has_controls(source)


def test_text_stays_text_in_the_figures(paper):
    titles = ""
    for path in (paper / "figures").iterdir():
        assert re.fullmatch(r"[a-z0-9-]+\.(svg|pdf)", path.name)
    for path in paper.glob("figures/*.svg"):
        elements = list(ElementTree.parse(path).iter())
        tags = {element.tag.split("}")[1] for element in elements}
        assert tags <= {"svg", "title", "text", "path", "rect", "circle"}
        assert not re.search("nan|inf", " ".join(str(e.attrib.values()) for e in elements))
        titles += elements[1].text
    assert all(attack in titles for attack in ATTACKS[:4])


def test_text_stays_text_in_the_terminal_and_the_csv(hostile):
    for command in (["report"], ["report", "--markdown"], ["report", "--latex"], ["audit"]):
        done = echoexam(*command, hostile, status=1)
        assert not has_controls(done.stdout + done.stderr)
    assert "\n# x" not in echoexam("report", hostile, status=1).stdout
    assert {row["arm"] for row in episodes(hostile)} == set(ATTACKS)


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a\r=1"])
def test_a_name_cannot_be_a_formula(tmp_path, name):
    protocol = reports.own_code.write_protocol(tmp_path, {name: CHANCE})
    refused("bad_name", "validate", protocol)


def test_printed_tables_are_the_saved_ones(hostile, paper):
    for flag, name in (("--markdown", "tables.md"), ("--latex", "tables.tex")):
        assert echoexam("report", hostile, flag, status=1).stdout == (paper / name).read_text()


def test_report_leaves_the_result_and_other_files_alone(hostile, paper):
    refused("output_exists", "report", hostile, "--out", paper)
    refused("usage", "report", hostile, "--out", hostile / "paper")
    refused("usage", "report", hostile, "--latex", "--markdown")
    refused("not_a_result", "report", paper)
    echoexam("audit", hostile, status=1)


@pytest.mark.parametrize(("name", "status"), [("dream-v2", 1), ("arc-bench", 0)])
def test_a_script_is_labelled_in_all_that_can_be_copied_out(tmp_path, name, status):
    out, paper = tmp_path / "out", tmp_path / "paper"
    assert "(exploratory, scripted)" in echoexam("run", name, "--out", out, status=status).stdout
    assert {row["scripted"] for row in episodes(out)} == {"1"}
    echoexam("report", out, "--out", paper, status=status)
    figures = {b"scripted" in path.read_bytes() for path in paper.glob("figures/*")}
    scores = {json.loads(path.read_text())["labels"][0] for path in paper.glob("scores/*")}
    assert (figures, scores) == ({True}, {"scripted"})
    for tables, start in (("tables.md", "### "), ("tables.tex", r"\caption")):
        lines = (paper / tables).read_text().splitlines()
        assert {"(scripted)" in line for line in lines if line.startswith(start)} == {True}


def test_only_scripted_arms_are_marked_and_the_audit_wants_the_marks(tmp_path):
    arms = {"fixed": {"agent": "programmer", "script": ["echo.act(4)"]}, "chance": CHANCE}
    out = run(tmp_path, arms, worlds={"hall": {"corridor": 1}}, blocks=1, episodes=1)
    assert [row["scripted"] for row in episodes(out)] == ["1", "0"]
    table = out / "episodes.csv"
    table.write_text(re.sub(r"\w+,(failure|)$", r"\1", table.read_text(), flags=re.M))
    assert "scripted" not in episodes(out)[0]
    renew_sums(out)
    refused("csv_mismatch", "audit", out, status=3)


def test_nothing_else_is_labelled(hostile, paper):
    for path in (hostile / "episodes.csv", *paper.rglob("*.*")):
        assert b"scripted" not in path.read_bytes()


def test_the_tables_say_what_was_overridden(tmp_path):
    out = tmp_path / "out"
    protocol = reports.own_code.write_protocol(tmp_path, {"chance": CHANCE})
    echoexam("run", protocol, "--set", "episodes=7", "--out", out)
    for flag in ("--markdown", "--latex"):
        assert "episodes=7" in echoexam("report", out, flag).stdout


def test_scores_are_means_by_run_and_world(tmp_path):
    worlds = {size: {"id": f"MiniGrid-Empty-{size}-v0"} for size in ("5x5", "6x6", "8x8")}
    arms = {"blocks": CHANCE, "runs": {**CHANCE, "replicates": [{}, {}]}}
    out = run(tmp_path, arms, worlds=worlds, blocks=5, episodes=4, show=["success", "steps"])
    listed = json.loads(echoexam("report", out, "--out", tmp_path / "paper", "--json").stdout)
    assert all((tmp_path / "paper" / name).is_file() for name in listed["files"])
    for metric, bounds in (("success", 1), ("steps", [100, 144, 256])):
        expected = {"blocks": np.zeros((5, 3)), "runs": np.zeros((2, 3))}
        for row in episodes(out):
            place = int(row["replicate"] or row["block"]), list(worlds).index(row["world"])
            expected[row["arm"]][place] += float(row[metric]) / (20 if row["replicate"] else 4)
        found = json.loads((tmp_path / f"paper/scores/{metric}.json").read_text())
        assert found["normalised"] == (bounds != 1)
        assert found["runs"] == {"blocks": "block", "runs": "replicate"}
        for arm, matrix in expected.items():
            np.testing.assert_allclose(found["scores"][arm], matrix / bounds)
            middle = stats.trim_mean(matrix / bounds, 0.25, axis=None)
            assert found["iqm"][arm]["value"] == pytest.approx(middle)
    sample = json.loads((ROOT / "tests/samples/scores.json").read_text())
    today = json.loads((tmp_path / "paper/scores/success.json").read_text())
    assert sample == {member: today[member] for member in sample}


@pytest.mark.parametrize("scaled", [False, True])
def test_scores_have_format_2_once_a_scale_or_a_failure_changes_their_meaning(tmp_path, scaled):
    world = own_code.GRID | ({"scale": [-1, 1]} if scaled else {})
    files = {"agent.py": own_code.agent("return 0" if scaled else "return 99")}
    arms = {"chance": CHANCE, "mine": {"python": "agent.py:Agent"}}
    out = run(tmp_path, arms, world=world, files=files, blocks=2)
    printed = echoexam("report", out, "--out", tmp_path / "paper").stdout
    assert "report.html, tables.md, tables.tex, figures.tex, figures/, scores/\n" in printed
    today = json.loads((tmp_path / "paper/scores/return.json").read_text())
    assert today["format"] == 2
    if scaled:
        sample = json.loads((ROOT / "tests/samples/scores-2.json").read_text())
        assert sample == {member: today[member] for member in sample}


def test_a_single_run_has_no_interval(tmp_path):
    out = run(tmp_path, {"chance": CHANCE}, blocks=1)
    echoexam("report", out, "--out", tmp_path / "paper")
    found = json.loads((tmp_path / "paper/scores/success.json").read_text())
    assert found["iqm"]["chance"]["interval"] is None
