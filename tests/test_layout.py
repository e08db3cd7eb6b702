"""The order of folders in docs/architecture.md holds, and the manual's links lead somewhere."""

import graphlib
import re
from collections import Counter

from harness import ROOT


def test_a_folder_includes_only_from_those_above_it():
    table = (ROOT / "docs/architecture.md").read_text().split("| Outside")[0]
    cells = re.findall(r"^\| (`.*?`) \|", table, re.M)
    order = [name for cell in cells for name in re.findall(r"`(\w+)`", cell)]
    assert sorted(order) == sorted(path.name for path in (ROOT / "src").iterdir())
    for rank, folder in enumerate(order):
        allowed = {"echoexam", *order[: rank + 1]}
        for source in (ROOT / "src" / folder).rglob("*.[ch]"):
            assert set(re.findall(r'#include "(\w+)/', source.read_text())) <= allowed, source


def test_a_study_knows_the_engine_only_by_its_interface():
    engine = {"cell", "result", "report", "audit", "exam"}
    sources = list((ROOT / "src/studies").rglob("*.[ch]"))
    assert len(sources) > 20
    for source in sources:
        text = source.read_text()
        assert not engine & set(re.findall(r'#include "(\w+)/', text)), source
        assert not re.search(r"methods->(reset|step)\b", text), source


def test_no_header_includes_itself_through_others():
    includes = {
        str(path.relative_to(ROOT / "src")): re.findall(r'#include "(.*)"', path.read_text())
        for path in (ROOT / "src").rglob("*.h")
    }
    order = list(graphlib.TopologicalSorter(includes).static_order())
    assert order.index("base/status.h") < order.index("exam/exam.h")


def test_no_type_name_is_defined_twice():
    sources = [path for top in ("src", "include") for path in (ROOT / top).rglob("*.[ch]")]
    definition = re.compile(r"^(?:typedef )?(?:struct|enum|union) (ee_\w+) \{", re.M)
    names = Counter(name for path in sources for name in definition.findall(path.read_text()))
    assert names["ee_tally"] == 1
    assert [name for name, count in names.items() if count > 1] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_manual_leads_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/*.md")]
    pages += [p for top in ("src", "backends", "results") for p in (ROOT / top).rglob("*.md")]
    broken = []
    for page in pages:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert len(pages) > 20
    assert not broken, "\n".join(broken)
