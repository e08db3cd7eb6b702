"""The room world on MuJoCo."""

import json
import os
import shutil
import signal

import pytest
from harness import echoexam, episodes, refused, report
from PIL import Image
from rooms import EXAMPLE, check_senses, doctor_s_row, protocol, signal_backend

RANDOM = {"agent": "random"}


def test_the_example_beats_chance_under_a_seal(tmp_path):
    example, lock, seal = EXAMPLE / "protocol.json", tmp_path / "lock.json", tmp_path / "seal"
    echoexam("preflight", example, "--set", "seeds=sealed", "--set", "episodes=2", "--out", lock)
    echoexam("seal", "new", seal, "--lock", lock, "--rehearsal")
    echoexam("run", example, "--lock", lock, "--seal", seal, "--out", tmp_path / "run")
    assert (report(tmp_path / "run")["verdict"], report(tmp_path / "run")["grade"]) == (
        "green",
        "rehearsal",
    )
    own = [row for row in episodes(tmp_path / "run") if row["world"] == "mine"]
    assert {row["success"] for row in own if row["arm"] == "surveyor"} == {"1"}
    audit = json.loads(echoexam("audit", tmp_path / "run", "--replay", "--json").stdout)
    assert audit["levels"]["replay"]


def test_the_sensors_agree_with_geometry_and_newton(tmp_path):
    check_senses(tmp_path, "mujoco")


def test_play_draws_the_path(tmp_path):
    arguments = ["--protocol", EXAMPLE / "protocol.json", "--agent", "surveyor", "--seed", 2]
    played = echoexam("play", "generated", *arguments, "--gif", tmp_path / "path.gif", "--json")
    assert json.loads(played.stdout)["success"] == 1
    with Image.open(tmp_path / "path.gif") as film:
        orange = []
        for frame in (0, film.n_frames - 1):
            film.seek(frame)
            counts = {colour: count for count, colour in film.convert("RGB").getcolors()}
            orange.append(counts.get((230, 159, 0), 0))
    assert orange[0] == 0 and orange[1] > 500


def test_a_batch_plays_as_single_episodes_do(tmp_path):
    (tmp_path / "steady.py").write_text(
        "class Agent:\n"
        "    def __init__(self, observation_space, action_space, seed): pass\n"
        "    def act_batch(self, observations, rewards): return [[0.3, 0, 0.49]] * len(rewards)\n"
    )
    for batch in (1, 3):
        arm = {"python": "steady.py:Agent", "batch": batch}
        path = protocol(tmp_path / f"{batch}.json", {"max_steps": 60}, arm, episodes=3)
        echoexam("run", path, "--out", tmp_path / str(batch))
    rows = episodes(tmp_path / "1")
    assert rows == episodes(tmp_path / "3")
    assert int(rows[0]["collisions"]) > 0 and rows[0]["steps"] == "60"
    assert "1" in {row["left_room"] for row in rows}


def test_a_backend_that_dies_stops_the_run_and_a_resume_gives_the_clean_result(tmp_path):
    path = protocol(tmp_path / "p.json", {}, RANDOM, episodes=30)
    echoexam("run", path, "--out", tmp_path / "clean")
    status, error = signal_backend(path, tmp_path / "run", signal.SIGKILL)
    assert status == 4 and "backend_crashed" in error, error
    echoexam("run", path, "--out", tmp_path / "run", "--resume")
    assert episodes(tmp_path / "run") == episodes(tmp_path / "clean")


def test_a_backend_that_freezes_stops_the_run(tmp_path):
    world = {"limits": {"step_seconds": 0.3, "startup_seconds": 10}}
    path = protocol(tmp_path / "p.json", world, RANDOM, episodes=5000)
    status, error = signal_backend(path, tmp_path / "run", signal.SIGSTOP)
    assert status == 4 and "backend_timeout" in error, error
    assert not (tmp_path / "run/report.json").exists()


@pytest.mark.parametrize(
    ("world", "code"),
    [
        ({"splits": "AD"}, "unknown_value"),
        ({"backend": "bullet"}, "unknown_value"),
        ({"packages": []}, "out_of_range"),
        ({"packages": ["room"], "splits": "A"}, "conflicting_keys"),
        ({"packages": ["room"]}, "sdf_hash_mismatch"),
    ],
)
def test_a_faulty_entry_is_refused(tmp_path, world, code):
    shutil.copytree(EXAMPLE / "one-wall", tmp_path / "room")
    with (tmp_path / "room/world.sdf").open("a") as sdf:
        sdf.write("\n")
    refused(code, "run", protocol(tmp_path / "p.json", world, RANDOM), "--out", tmp_path / "run")


def test_doctor_finds_mujoco_and_gives_the_cure_for_gazebo(tmp_path):
    without_gazebo = {**os.environ, "ECHOEXAM_GAZEBO": str(tmp_path)}
    assert doctor_s_row("mujoco", env=without_gazebo)["ok"]
    row = doctor_s_row("gazebo", env=without_gazebo)
    assert not row["ok"] and "scripts/backends/gazebo" in row["detail"]
