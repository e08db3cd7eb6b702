"""The examples that train with Stable-Baselines3, with fewer runs and steps."""

import json
import shutil
import subprocess

from harness import ROOT, TOOLS, echoexam, episodes, report, save

PYTHON = TOOLS / "learning/bin/python"


def train(tmp_path, monkeypatch, name, replicates, steps):
    monkeypatch.setenv("ECHOEXAM_PYTHON", str(PYTHON))
    document = json.loads((ROOT / "examples" / name / "protocol.json").read_text())
    for arm in document["arms"].values():
        if "replicates" in arm:
            arm["replicates"] = replicates
    protocol = save(tmp_path / "protocol.json", {**document, "episodes": 2})
    shutil.copy(ROOT / "examples" / name / "train.py", tmp_path)
    subprocess.run([PYTHON, "train.py", str(steps)], cwd=tmp_path, check=True)
    return protocol


def test_two_methods_are_compared_over_worlds_and_runs(tmp_path, monkeypatch):
    protocol = train(tmp_path, monkeypatch, "stable-baselines3", replicates=2, steps=64)
    echoexam("run", protocol, "--out", tmp_path / "out", "--set", "claims.0.decides=false")
    result = report(tmp_path / "out")
    (test,) = result["claims"][0]["requirements"]
    assert not result["failures"] and test["shows"] == "method"
    rows = [row for row in episodes(tmp_path / "out") if row["world"] == "Pendulum-v1"]
    assert len({row["return"] for row in rows}) == 2 * 2 * 2


def test_atari(tmp_path, monkeypatch):
    protocol = train(tmp_path, monkeypatch, "atari", replicates=1, steps=8)
    echoexam("run", protocol, "--out", tmp_path / "out", "--set", "step_limit=30")
    rows = episodes(tmp_path / "out")
    assert {row["world"] for row in rows} == {"ALE/Pong-v5", "ALE/Boxing-v5"}
    assert {(row["steps"], row["failure"]) for row in rows} == {("30", "")}
