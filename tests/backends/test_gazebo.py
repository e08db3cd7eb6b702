"""SIM-3 and the room world on Gazebo, which only ever runs in the sandbox's own network."""

import json
import shutil
import signal

import pytest
from gazebo_worlds import OFFICE
from harness import echoexam, episodes
from rooms import (
    EXAMPLE,
    check_self_test,
    check_senses,
    check_study,
    doctor_s_row,
    protocol,
    signal_backend,
)


def test_the_study_gives_the_published_figures(tmp_path):
    echoexam("run", "sim3", "--set", "backend=gazebo", "--out", tmp_path / "run")
    check_study(tmp_path / "run", "Gazebo", contact_steps=560, rest_error_mm=1.206)
    check_self_test(json.loads(echoexam("audit", tmp_path / "run", "--self-test", "--json").stdout))


def test_the_sensors_agree_with_geometry_and_newton(tmp_path):
    check_senses(tmp_path, "gazebo")


def test_the_example_agent_docks_and_is_replayed(tmp_path):
    shutil.copy(EXAMPLE / "agent.py", tmp_path)
    arm = {"python": "agent.py:Agent"}
    path = protocol(tmp_path / "p.json", {"backend": "gazebo"}, arm, episodes=3)
    echoexam("run", path, "--out", tmp_path / "run")
    assert [row["success"] for row in episodes(tmp_path / "run")] == ["1"] * 3
    audit = json.loads(echoexam("audit", tmp_path / "run", "--replay", "--json").stdout)
    assert audit["levels"]["replay"]


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGKILL, "backend_crashed"), (signal.SIGSTOP, "backend_timeout")]
)
def test_a_backend_that_dies_or_freezes_stops_the_run(tmp_path, number, code):
    world = {"backend": "gazebo", "limits": {"step_seconds": 2, "startup_seconds": 20}}
    path = protocol(tmp_path / "p.json", world, {"agent": "random"}, episodes=5000)
    status, error = signal_backend(path, tmp_path / "run", number)
    assert status == 4 and code in error, error
    assert not (tmp_path / "run/report.json").exists()


def test_validate_gives_libsdformat_s_opinion(tmp_path):
    def opinion():
        return json.loads(echoexam("validate", room, "--json").stdout)["libsdformat"]

    room = shutil.copytree(EXAMPLE / "one-wall", tmp_path / "room")
    assert opinion()["state"] == "valid"
    # libsdformat reserves names like this one. We take any, since no backend sees them.
    sdf = room / "world.sdf"
    sdf.write_text(sdf.read_text().replace('"wall"', '"__wall__"'))
    echoexam("room", "pack", room)
    found = opinion()
    assert found["state"] == "invalid" and "__wall__" in found["detail"]


@pytest.mark.parametrize("backend", ["mujoco", "gazebo"])
def test_a_world_that_gazebo_saved_packs_and_flies(tmp_path, backend):
    shutil.copy(EXAMPLE / "agent.py", tmp_path)
    (tmp_path / "office.world").write_text(OFFICE)
    echoexam("room", "pack", "office.world", "--spawn", "-3,0", "--out", "office", cwd=tmp_path)
    world = {"backend": backend, "packages": ["office"]}
    path = protocol(tmp_path / "p.json", world, {"python": "agent.py:Agent"}, episodes=1)
    echoexam("run", path, "--out", tmp_path / "run")
    assert [row["success"] for row in episodes(tmp_path / "run")] == ["1"]


def test_doctor_finds_gazebo():
    row = doctor_s_row("gazebo")
    assert row["ok"] and "Gazebo 8." in row["detail"]
