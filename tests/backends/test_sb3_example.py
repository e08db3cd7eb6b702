"""The Stable-Baselines3 example, by the commands at the top of its training script."""

import os
import re
import shutil
import subprocess

from harness import BUILD, ROOT, TOOLS, episodes, report


def test_it_runs_as_written_and_shows_a_method(tmp_path):
    ignored = shutil.ignore_patterns("checkpoints", "runs")
    folder = shutil.copytree(ROOT / "examples/stable-baselines3", tmp_path / "it", ignore=ignored)
    commands = re.findall(r"^ *((?:python|echoexam) .*)", (folder / "train.py").read_text(), re.M)
    activated = {**os.environ, "PATH": f"{TOOLS}/learning/bin:{BUILD}:{os.environ['PATH']}"}
    subprocess.run(" && ".join(commands), shell=True, cwd=folder, env=activated, check=True)

    result = report(folder / "runs/1")
    (test,) = result["claims"][0]["requirements"]
    assert result["verdict"] == "green" and not result["failures"]
    assert (test["unit"], test["units"], test["shows"]) == ("replicate", 4, "method")
    rows = [row for row in episodes(folder / "runs/1") if row["arm"] == "ppo"]
    returns = {tuple(row["return"] for row in rows if row["replicate"] == n) for n in "0123"}
    assert len(returns) == 4
