"""The commands of the manual, as they stand there."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import BUILD, ROOT, report


def commands_of(page):
    return "".join(re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S))


def follow(commands, folder, **variables):
    done = subprocess.run(
        ["bash", "-e", "-c", commands],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_readme_and_then_the_tutorial(tmp_path):
    clone = tmp_path / "a clöne"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "build", "dist", "runs"))
    # `make test` is a step of CI already. Optimising would take several times as long.
    readme = commands_of("README.md").replace("make test\n", "")
    quick = "CMAKE_C_FLAGS_RELEASE=-O0"
    shown = follow(readme, clone, CMAKE_FLAGS=f"-D{quick}", SKBUILD_CMAKE_DEFINE=quick)
    assert "36000 episodes, 2080926 steps" in shown
    assert report(clone / "runs/mine")["verdict"] == "green"

    work = tmp_path / "déjà vu"
    work.mkdir()
    search = f"{clone}/.venv/bin:{os.environ['PATH']}"
    shown = follow(commands_of("docs/guides/tutorial.md"), work, PATH=search)
    page = (ROOT / "docs/guides/tutorial.md").read_text()
    for promised in ["0.00397", *re.findall(r"```text\n(.*?)```", page, re.S)]:
        assert promised in shown
    assert report(work / "methods")["results"][0]["seen_share"] == 1
    assert list((work / "paper/figures").glob("*.svg"))


def test_a_sealed_exam_and_shards_by_the_page_alone(tmp_path):
    folder = shutil.copytree(ROOT / "examples/python-agent", tmp_path / "exam")
    search = f"{BUILD}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    follow(commands_of("docs/evidence.md"), folder, PATH=search)
    audit = json.loads((folder / "audit.json").read_text())
    assert (audit["verdict"], audit["grade"]) == ("green", "sealed")
    assert all(audit["levels"].values())
    assert {"commitment", "signature"} <= {check.split(":")[0] for check in audit["checks"]}
    assert report(folder / "runs/merged")["costs"]["episodes"] > 0
