"""The commands of the README and the guides, but for those that tests/backends follows."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from exams import editing
from harness import BUILD, ROOT, report
from manual import HEAVY, PAGES, TUTORIAL, check_quotes, commands, fences, follow

SEARCH = f"{BUILD}:{Path(sys.executable).parent}:{os.environ['PATH']}"
QUICK = {page: [fence for fence in fences(page) if fence[0] not in HEAVY] for page in PAGES}


def prepare(folder):
    """What the pages take a reader to have."""
    shutil.copytree(ROOT / "examples/starter", folder, dirs_exist_ok=True)
    with editing(folder / "protocol.json") as protocol:
        protocol |= {"blocks": 8, "episodes": 2}
    shutil.copytree(ROOT / "examples/model", folder / "examples/model")
    rows = [
        f"{arm},{world},{seed},{lead + seed}\n"
        for arm, lead in (("ppo", 10), ("a2c", 0))
        for world in ("Pong", "Qbert")
        for seed in range(3)
    ]
    (folder / "scores.csv").write_text("algorithm,env,seed,score\n" + "".join(rows))
    (folder / "human.csv").write_text("game,random,human\nPong,-20,15\nQbert,0,30\n")


def check_readme(folder):
    shown = json.loads(next(text for _, kind, _, text in fences("README.md") if kind == "json"))
    written = json.loads((folder / "mine/protocol.json").read_text())
    del written["worlds"]["lava"]["note"], written["seeds"]["note"]
    assert (written.pop("alpha"), written["arms"]["mine"].pop("files")) == (0.01, [])
    assert shown == written
    assert report(folder / "runs/scores")["grade"] == "imported"


def check_sealed_exam(folder):
    audit = json.loads((folder / "audit.json").read_text())
    assert (audit["verdict"], audit["grade"]) == ("green", "sealed")
    assert all(audit["levels"].values())
    assert {"commitment", "signature"} <= {check.split(":")[0] for check in audit["checks"]}


@pytest.mark.parametrize(
    "page", sorted(page for page in PAGES if page != TUTORIAL and commands(QUICK[page]))
)
def test_a_page_can_be_followed(tmp_path, page):
    prepare(tmp_path)
    check_quotes(QUICK[page], follow(commands(QUICK[page]), tmp_path, PATH=SEARCH))
    assert list(tmp_path.glob("runs/*/report.html"))
    if page == "README.md":
        check_readme(tmp_path)
    if page == "docs/guides/evidence.md":
        check_sealed_exam(tmp_path)
