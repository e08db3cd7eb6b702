"""A report in the programs that read it: Chromium, LaTeX, GitHub's Markdown parser and rliable."""

import html
import json
import re
import subprocess

import numpy as np
import pytest
import reports
from browser import Browser
from harness import TOOLS, echoexam
from reports import ATTACKS

RLIABLE = """
import json, sys
import numpy as np
from rliable import library, metrics
np.random.seed(0)
found = json.load(open(sys.argv[1]))
scores = {arm: np.array(found["scores"][arm]) for arm in sys.argv[2:]}
iqm = lambda matrix: np.array([metrics.aggregate_iqm(matrix)])
values, intervals = library.get_interval_estimates(scores, iqm, reps=3000)
profiles, _ = library.create_performance_profile(scores, found["thresholds"], reps=2)
print(json.dumps([values, intervals, profiles], default=lambda array: array.ravel().tolist()))
"""

# Text of a chart that its picture cuts off.
CLIPPED = """(() => {
    const box = e.getBBox(), view = e.ownerSVGElement.viewBox.baseVal;
    const over = [-box.x, box.x + box.width - view.width, box.y + box.height - view.height];
    return Math.max(...over) > 1 ? e.textContent : "";
})()"""


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    echoexam("report", reports.hostile(folder), "--out", folder / "hostile", status=1)
    for name in ("memoria-x", "sim3", "dream-v3", "arc-bench"):
        echoexam("run", name, "--out", folder / "runs" / name)
        echoexam("report", folder / "runs" / name, "--out", folder / name)
    return folder


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = Browser(tmp_path_factory.mktemp("profile"))
    yield chromium
    chromium.close()


def check_page(browser, path, section):
    backgrounds = set()
    for width, scheme in ((360, "dark"), (1200, "light")):
        browser.open(path, width, scheme)
        assert browser.value("document.documentElement.scrollWidth") == width
        assert browser.value("document.querySelector('#verdict').offsetTop") < 600
        assert not any(browser.each("svg text", CLIPPED))
        assert not any(browser.each(".table > div", "e.scrollWidth > e.clientWidth"))
        assert all(browser.each("img", "e.naturalWidth"))
        assert all(browser.each("nav a", "!!document.querySelector(e.hash)"))
        assert not browser.each("script, iframe, object, link, [onload], [onerror]", "1")
        requests = {event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")}
        assert {url for url in requests if not url.startswith("data:")} == {path.as_uri()}
        assert not browser.heard("Log.entryAdded")
        backgrounds.update(browser.each("body", "getComputedStyle(e).backgroundColor"))
    assert len(backgrounds) == 2
    assert any(section in heading for heading in browser.each("h2", "e.textContent"))
    (path.parent / "page.pdf").write_bytes(browser.pdf())
    printed = output("pdftotext", path.parent / "page.pdf", "-")
    assert section in printed
    assert "echoexam audit" in printed


def check_latex(paper, columns="onecolumn"):
    (paper / "paper.tex").write_text(
        rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs,graphicx}}"
        r"\begin{document}\input{tables}\input{figures}\end{document}"
    )
    log = output("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper", cwd=paper)
    assert "Float too large" not in log
    labels = re.findall(r"\\newlabel{(.*?)}", (paper / "paper.aux").read_text())
    assert len(labels) == len(set(labels))
    return output("pdftotext", "-layout", paper / "paper.pdf", "-")


def check_hostile(browser, paper):
    check_page(browser, paper / "report.html", "Failures")
    assert all(attack in browser.value("document.body.innerText") for attack in ATTACKS)
    typeset = check_latex(paper)
    assert r"\input{/etc/passwd}" in typeset
    assert "root:" not in typeset
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
    rendered = output("cmark-gfm", "--unsafe", *extensions, paper / "tables.md")
    tags = {"h2", "h3", "p", "strong", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    assert set(re.findall(r"<(\w+)", rendered)) <= tags
    heads = [html.unescape(cell) for cell in re.findall(r"<th[^>]*>(.*)</th>", rendered)]
    assert set(ATTACKS) <= set(heads)


def check_rliable(path):
    arms = ["learned", "shuffled", "marginal"]
    ours = json.loads(path.read_text())
    printed = output(TOOLS / "rliable/bin/python", "-c", RLIABLE, path, *arms)
    values, intervals, profiles = json.loads(printed)
    for arm in arms:
        assert ours["iqm"][arm]["value"] == pytest.approx(values[arm][0], abs=1e-12)
        np.testing.assert_allclose(ours["profiles"][arm], profiles[arm], atol=1e-12)
        # Two bootstraps agree only within their sampling error.
        low, high = intervals[arm]
        assert ours["iqm"][arm]["interval"] == pytest.approx([low, high], abs=(high - low) / 10)


# One test, so that parallel workers do not each run the four experiments.
def test_reports_in_their_readers(papers, browser):
    views = {
        "memoria-x": "The harm split",
        "sim3": "The laboratory",
        "dream-v3": "The campaign",
        "arc-bench": "Steps and requests",
    }
    for name, section in views.items():
        check_page(browser, papers / name / "report.html", section)
        assert "Verdict: green" in check_latex(papers / name)
    check_hostile(browser, papers / "hostile")
    check_rliable(papers / "memoria-x/scores/success.json")


def test_57_games_in_a_two_column_paper(tmp_path):
    paper, _ = reports.games(tmp_path, arms=3, worlds=57, runs=5)
    pages = check_latex(paper, "twocolumn").split("\f")
    assert "Overfull" not in (paper / "paper.log").read_text()
    (table,) = [page for page in pages if "Mean return per episode" in page]
    assert len(re.findall(r"Game\d\d .* to .* to .* to ", table)) == 57
    assert any("share of scores above" in page for page in pages)
    assert sum(page.count("Game56") for page in pages) == 2  # the table, and the chart of the claim
    for label in ("tab:mean-return-per-episode", "fig:performance-profile-of-normalised-return"):
        assert f"{{{label}}}" in (paper / "paper.aux").read_text()
    for figure in paper.glob("figures/*.pdf"):
        assert re.search(r"Page size: +234 x", output("pdfinfo", figure))
        drawn = re.findall(r">([^<]*)</text>", figure.with_suffix(".svg").read_text())
        printed = output("pdftotext", figure, "-").replace("\N{EN DASH}", "\N{MINUS SIGN}")
        assert sorted(printed.split()) == sorted(html.unescape(" ".join(drawn)).split())
