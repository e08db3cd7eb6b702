"""Our own small games, through the official toolkit."""

import json
import re
import shutil
import subprocess

import own_code
import pytest
from harness import ROOT, TOOLS, echoexam, episodes, refused, report
from programs import Run, showing
from tiny_model import write_provider

GAMES = ROOT / "tests/backends/arc_games"
PYTHON = TOOLS / "arc/bin/python"
OLDEST = TOOLS / "arc-oldest/bin/python"

SCORECARD = """
import json, os, sys
from arc_agi import Arcade, OperationMode
from arcengine import GameAction
scores = []
for actions in json.load(sys.stdin):
    arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir=sys.argv[1])
    os.environ["ONLY_RESET_LEVELS"] = "false"  # the scorecard opens a play at a full reset
    game = arcade.make("walk")
    os.environ["ONLY_RESET_LEVELS"] = "true"
    for action in actions:
        game.step(GameAction.from_id(action))
    scores.append(arcade.get_scorecard().score)
print(json.dumps(scores))
"""


def game(name, games=GAMES, **more):
    return {"arc": name, "games": str(games), "interpreter": str(PYTHON), **more}


def settings(games, python=PYTHON):
    return "--set", f"games={games}", "--set", f"python={python}"


def test_rhae_equals_the_toolkits_scorecard(tmp_path):
    plays = [
        [4] * 15,
        [4] * 3,
        [3, 3],
        [4, 1, 0, 4, 4, 4, 0, 0, 3, 4, 4, 4, 4, 4, 4, 4],
        [3] * 9 + [4] * 9 + [1, 0] + [4] * 7,
    ]
    arms = {
        f"play {number}": {"agent": "programmer", "script": [f"[*map(echo.act, {actions})]"]}
        for number, actions in enumerate(plays)
    }
    protocol = own_code.write_protocol(tmp_path, arms, game("walk"), episodes=1)
    echoexam("run", protocol, "--out", tmp_path / "out")
    rows = episodes(tmp_path / "out")
    assert [int(row["steps"]) for row in rows] == [*map(len, plays)]
    assert [row["levels"] for row in rows] == list("31023")
    printed = subprocess.check_output(
        [PYTHON, "-c", SCORECARD, GAMES], input=json.dumps(plays), text=True, cwd=tmp_path
    )
    scores = json.loads(printed.splitlines()[-1])
    assert [float(row["rhae"]) for row in rows] == pytest.approx(scores, abs=1e-9)
    assert len(set(scores)) == len(plays)


def test_the_toolkits_traps_are_avoided(tmp_path):
    program = showing(
        "echo.execute([4] * 9)['stopped']",
        "[echo.act(0)['levels_completed'] for _ in range(3)]",
        "echo.act(6, data={'x': 1, 'y': 1})['veto']",
        "echo.act(1)['state']",
        "[echo.act(4)['veto'], echo.observe()['levels_completed']]",
        "echo.act(0)['state']",
    )
    printed = Run(tmp_path, world=game("walk"), script=[program]).printed()
    assert printed == [
        "new_level",
        [1] * 3,
        "not_legal",
        "GAME_OVER",
        ["terminal", 1],
        "NOT_FINISHED",
    ]


def test_a_long_animation_is_sampled(tmp_path):
    program = showing(
        "echo.act(6, data={'x': 64, 'y': 0})['veto']",
        "echo.act(5)['ok'] and echo.observe()['frames']",
        "[frame[10][10] for frame in echo.observe()['animation']]",
    )
    printed = Run(tmp_path, world=game("tapz"), script=[program]).printed()
    assert printed == ["out_of_range", 300, [1, 150 % 16, 299 % 16]]


def test_a_users_agent_plays_and_an_illegal_action_fails(tmp_path):
    act = "assert observation['frame'].shape == (64, 64)\nreturn [{}, 0, 0]"
    files = {f"{name}.py": own_code.agent(act.format(n)) for name, n in [("walks", 4), ("taps", 6)]}
    arms = {name: {"python": f"{name}.py:Agent"} for name in ("walks", "taps")}
    protocol = own_code.write_protocol(tmp_path, arms, game("walk"), files, episodes=1)
    echoexam("run", protocol, "--out", tmp_path / "out")
    walks, taps = episodes(tmp_path / "out")
    assert (walks["success"], walks["steps"], taps["steps"]) == ("1", "15", "0")
    assert "illegal_action" in json.dumps(report(tmp_path / "out"))


def test_the_toolkit_decides_on_illegal_actions_that_are_passed(tmp_path):
    """Up loses the game, and every further one comes after its end."""
    entry = game("walk", illegal="pass", actions=4)
    (row,) = own_code.play(tmp_path, own_code.agent("return [1, 0, 0]"), world=entry, episodes=1)
    assert [row[key] for key in ("failure", "game_overs", "illegal_actions")] == ["", "1", "3"]
    echoexam("audit", tmp_path / "out", "--replay", "--interpreter", PYTHON)


def test_a_game_that_raises_may_count_as_a_failure(tmp_path):
    games = shutil.copytree(GAMES, tmp_path / "games")
    source = games / "walk/v1/walk.py"
    source.write_text(
        source.read_text().replace(
            "self.complete_action()",
            "1 / 0 if self.action.id.value == 4 else self.complete_action()",
        )
    )
    entry = game("walk", games, on_error="fail")
    rows = own_code.play(tmp_path, own_code.agent("return [4, 0, 0]"), world=entry)
    assert [(row["failure"], row["steps"]) for row in rows] == [("world_raised", "1")] * 2
    echoexam("audit", tmp_path / "out", "--replay", "--interpreter", PYTHON)


def test_arc_plays_every_game_in_the_folder(tmp_path):
    out = tmp_path / "out"
    echoexam(
        "run", "arc", *settings(GAMES), "--set", "actions=150", "--set", "blocks=1", "--out", out
    )
    levels = {(row["world"], row["arm"]): int(row["levels"]) for row in episodes(out)}
    assert (levels["tapz", "graph"], levels["walk", "graph"]) == (2, 3)
    assert levels["tapz", "random"] + levels["walk", "random"] < 5
    assert "levels against actions" in (out / "report.html").read_text()
    assert "--replay" in echoexam("audit", out).stdout


def test_smoke_replays_on_the_oldest_toolkit_and_notices_another_game(tmp_path):
    games = shutil.copytree(GAMES, tmp_path / "games")
    out = tmp_path / "out"
    ours = ["--set", "worlds.bp35.arc=walk", "--set", "worlds.s5i5.arc=tapz-v1"]
    echoexam("run", "arc-smoke", *settings(games, OLDEST), *ours, "--out", out)
    lock = (out / "lock.json").read_text()
    assert all(fact in lock for fact in ('"0.9.3"', "walk.py", "tapz-v1"))
    audit = ("audit", out, "--replay", "--interpreter", OLDEST)
    assert "replay: 2 of 2" in echoexam(*audit).stdout
    source = games / "walk/v1/walk.py"
    source.write_text(source.read_text().replace("background=5", "background=4"))
    assert "walk" in refused("input_missing", *audit, status=4)


def test_a_game_that_breaks_stops_the_run(tmp_path):
    games = shutil.copytree(GAMES, tmp_path / "games")
    source = games / "walk/v1/walk.py"
    source.write_text(source.read_text().replace("self.lose()", "raise KeyError('no floor')"))
    arms = {"a": {"agent": "programmer", "script": ["echo.act(1)"]}}
    protocol = own_code.write_protocol(tmp_path, arms, game("walk", games))
    message = refused("backend_crashed", "run", protocol, "--out", tmp_path / "out", status=4)
    assert "no floor" in message


def test_calibration_against_the_real_server_audits_with_no_model(tmp_path):
    out = tmp_path / "out"
    provider = write_provider(tmp_path)
    budget = "arms.model.model=" + json.dumps({"output_tokens": 16})
    echoexam("run", "arc-calibrate", "--provider", provider, "--set", budget, "--out", out)
    [accounts] = report(out)["models"]
    assert (accounts["calls"] >= 3, accounts["failed_calls"]) == (True, 0)
    charged = sum(int(row["tokens"]) for row in episodes(out))
    assert charged == accounts["input_tokens"] + accounts["output_tokens"]
    (tmp_path / "tiny.gguf").unlink()
    assert "rerun: in 3 of 3" in echoexam("audit", out, "--rerun").stdout


TOOLKIT_AGENTS = ROOT / "tests/backends/toolkit_agents.py"


def run_toolkit_agents(folder, arms, world, **more):
    arms = {
        name: {"python": f"theirs.py:{name}", "interpreter": str(PYTHON), **keys}
        for name, keys in arms.items()
    }
    files = {"theirs.py": TOOLKIT_AGENTS.read_text()}
    folder.mkdir(exist_ok=True)
    protocol = own_code.write_protocol(folder, arms, world, files, **{"episodes": 1, **more})
    return echoexam("run", protocol, "--out", folder / "out").stdout, episodes(folder / "out")


def test_a_toolkit_agent_gets_the_toolkits_scorecard(tmp_path):
    printed, rows = run_toolkit_agents(tmp_path, {"Listed": {}}, game("*"))
    assert [(row["steps"], row["failure"]) for row in rows] == [("17", ""), ("15", "")]
    command = [PYTHON, TOOLKIT_AGENTS, GAMES]
    theirs = json.loads(subprocess.check_output(command, cwd=tmp_path).splitlines()[-1])
    assert re.search(rf"Listed +2 of 5 +{theirs['score']:.3f} +0 of 2", printed)
    assert "2 of 5" in (tmp_path / "out/report.html").read_text()
    assert report(tmp_path / "out")["warnings"] == []

    exported = echoexam("report", tmp_path / "out", "--out", tmp_path / "paper").stdout
    assert "scorecards/" in exported
    ours = json.loads((tmp_path / "paper/scorecards/0-listed-block-0.json").read_text())
    for environment in theirs["environments"]:
        for run in environment["runs"]:
            del run["guid"]
            run.pop("number_of_environments", None)
    shared = ours.keys() - {"card_id", "tags"}
    assert {key: ours[key] for key in shared} == {key: theirs[key] for key in shared}
    assert theirs.keys() - ours.keys() <= {"api_key", "tags_scores", "competition_mode"}
    for depth in ("--replay", "--rerun"):
        echoexam("audit", tmp_path / "out", depth, "--interpreter", PYTHON)


def test_a_protocol_may_still_fail_a_toolkit_agents_unoffered_action(tmp_path):
    _, (row,) = run_toolkit_agents(tmp_path, {"Listed": {}}, game("walk", illegal="fail"))
    assert (row["steps"], row["failure"]) == ("0", "illegal_action")


@pytest.mark.parametrize("told", [False, True])
def test_a_toolkit_agent_sees_every_frame_and_the_id_only_if_told(tmp_path, told):
    arms = {"Watcher": {"arguments": {"expected_id": "tapz-v1" if told else "hidden"}}}
    world = game("tapz", **({"info": ["game_id"]} if told else {}))
    printed, rows = run_toolkit_agents(tmp_path, arms, world, episodes=2)
    assert [(row["steps"], row["failure"]) for row in rows] == [("2", "")] * 2
    assert ("told the game's id" in printed) == told


def test_toolkit_agents_that_stall_crash_or_ask_a_server(tmp_path):
    arms = {"Stubborn": {}, "Watcher": {"arguments": {"expected_id": "walk-v1"}}, "Preview": {}}
    _, rows = run_toolkit_agents(tmp_path, arms, game("walk"))
    found = [(row["steps"], row["levels"], row["failure"]) for row in rows]
    assert found == [("1", "0", ""), ("0", "0", "agent_crashed"), ("8", "2", "")]


def test_any_agent_gets_the_info_that_the_world_lists(tmp_path):
    source = """class Agent:
    def __init__(self, *given): ...
    def act(self, observation, info):
        assert [*info] == ["frames"] and len(info["frames"]) == observation["frames"]
        return [5, 0, 0]
"""
    (row,) = own_code.play(
        tmp_path, source, world=game("tapz", actions=2, info=["frames"]), episodes=1
    )
    assert (row["steps"], row["failure"]) == ("2", "")
    protocol = own_code.write_protocol(
        tmp_path, {"a": {"agent": "random"}}, game("tapz", info=["id"])
    )
    assert "game_id" in refused("unknown_value", "validate", protocol)


def test_the_worst_replay_has_the_lowest_rhae(tmp_path):
    """Both are won with as many levels, but people need fewer actions for the second."""
    games = tmp_path / "games"
    for version, baseline in [("v1", [90] * 3), ("v2", [1] * 3)]:
        folder = shutil.copytree(GAMES / "walk/v1", games / "walk" / version)
        metadata = {"game_id": f"walk-{version}", "baseline_actions": baseline}
        (folder / "metadata.json").write_text(json.dumps(metadata))
    arms = {"a": {"agent": "programmer", "script": ["[echo.act(4) for _ in range(15)]"]}}
    protocol = own_code.write_protocol(tmp_path, arms, game("*", games), episodes=1)
    echoexam("run", protocol, "--out", tmp_path / "out")
    assert "The worst: walk-v2" in (tmp_path / "out/report.html").read_text()
