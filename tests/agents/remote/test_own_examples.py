"""The examples of an agent in Python, an agent in C and a world of one's own run as written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT, echoexam, episodes, report


@pytest.mark.parametrize("name", ["python-agent", "c-agent", "custom-world"])
def test_an_example_goes_green_and_audits(tmp_path, name):
    folder = shutil.copytree(ROOT / "examples" / name, tmp_path / name)
    if name == "c-agent":
        (line,) = (x for x in (folder / "agent.c").read_text().splitlines() if " cc " in x)
        subprocess.run(line.split()[1:], cwd=folder, check=True)
    activated = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    echoexam("run", "protocol.json", "--out", "result", cwd=folder, env=activated)
    assert report(folder / "result")["verdict"] == "green"
    mine = [row for row in episodes(folder / "result") if row["arm"] == "mine"]
    assert {row["success"] for row in mine} == {"1"} or name == "custom-world"
    echoexam("audit", "result", "--replay", cwd=folder, env=activated)
