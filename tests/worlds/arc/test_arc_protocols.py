"""What needs no toolkit: the corridor, suites of games, and what is missing."""

import json
import shutil
import sys

from harness import ROOT, echoexam, episodes, refused, report
from programs import write_protocol

GAMES = ROOT / "tests/backends/arc_games"


def test_a_program_needs_fewer_requests_for_the_same_win(tmp_path):
    out = tmp_path / "out"
    echoexam("run", "arc-bench", "--out", out)
    rows = episodes(out)
    assert len(rows) == 10
    for row in rows:
        length = row["world"].removeprefix("corridor-")
        requests = length if row["arm"] == "scripted-single" else "1"
        assert (row["steps"], row["requests"], row["rhae"]) == (length, requests, "100")
    assert report(out)["verdict"] == "green"
    assert "Steps and requests" in (out / "report.html").read_text()
    assert "logs/" in echoexam("audit", out, "--self-test").stdout


def test_shards_keep_their_logs_and_evidence(tmp_path):
    arms = {"a/b": {"agent": "programmer", "script": ["echo.act(4)"]}}
    protocol = write_protocol(tmp_path, arms, blocks=2)
    echoexam("run", protocol, "--out", tmp_path / "whole")
    for shard in "01":
        echoexam("run", protocol, "--shard", f"{shard}/2", "--out", tmp_path / shard)
    merged = tmp_path / "merged"
    echoexam("merge", tmp_path / "0", tmp_path / "1", "--out", merged)
    logs = sorted(path.name for path in (merged / "logs").iterdir())
    assert logs == ["0-game-a-b-0", "1-game-a-b-0"]
    assert report(merged)["evidence_sha256"] == report(tmp_path / "whole")["evidence_sha256"]
    echoexam("audit", merged, "--rerun")


def test_graph_wins_the_corridor_and_chance_stays_legal(tmp_path):
    arms = {name: {"agent": name} for name in ("graph", "random")}
    protocol = write_protocol(tmp_path, arms, {"corridor": 61, "actions": 400}, blocks=3)
    echoexam("run", protocol, "--out", tmp_path / "out")
    rows = episodes(tmp_path / "out")
    assert [row["levels"] for row in rows] == ["1"] * 3 + ["0"] * 3
    assert [row["steps"] for row in rows[3:]] == ["400"] * 3
    echoexam("audit", tmp_path / "out")


def test_a_star_stands_for_every_game_and_version(tmp_path):
    games = shutil.copytree(GAMES, tmp_path / "my [games]")
    shutil.copytree(games / "walk/v1", games / "walk/v2")
    checked = echoexam("validate", "arc", "--set", f"games={games}", "--json")
    assert json.loads(checked.stdout)["worlds"] == 3


def test_a_missing_game_or_toolkit_is_named(tmp_path):
    def run(code, protocol, games, status=4):
        settings = ["--set", f"games={games}", "--set", f"python={sys.executable}"]
        return refused(code, "run", protocol, *settings, "--out", tmp_path / "out", status=status)

    assert "--set games=" in refused("parameter_missing", "run", "arc", "--out", tmp_path / "out")
    assert "environment_files" in run("game_missing", "arc", tmp_path / "nowhere")
    assert "bp35" in run("file_missing", "arc-smoke", GAMES, status=2)
    assert "pip install" in run("toolkit_missing", "arc", GAMES)
    assert not (tmp_path / "out").exists()
