"""Worlds as a list, labels of replicates, and a checkpoint for each world and replicate."""

import json
import subprocess
import sys
import time
import zipfile

import pytest
from harness import COMMAND, echoexam, episodes, refused, save

WORLDS = ["MiniGrid-Empty-5x5-v0", "MiniGrid-Empty-6x6-v0"]

# It sees nothing but its own checkpoint, and ends its episode with the action that this holds.
AGENT = """
import pathlib
class Agent:
    def __init__(self, observation_space, action_space, seed, checkpoint):
        (path,) = [path for path in pathlib.Path("runs").rglob("*") if path.is_file()]
        assert path.resolve().is_relative_to(checkpoint)
        self.steps = int(path.read_text())
    def act(self, observation):
        self.steps -= 1
        return 0 if self.steps >= 0 else 99
"""

READER = """
import zipfile
class Agent:
    def __init__(self, observation_space, action_space, seed, checkpoint):
        int(zipfile.ZipFile(checkpoint).read("policy.pth"))
    def act(self, observation):
        return 0
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def protocol(folder, worlds=WORLDS, **arm):
    arm = {"checkpoint": "runs/{world}/{replicate}", "replicates": [7, "a,b"], **arm}
    if "sb3" not in arm and "command" not in arm:
        arm["python"] = "agent.py:Agent"
    (folder / "agent.py").write_text(AGENT)
    document = {"format": 1, "worlds": worlds, "arms": {"mine": arm}, "blocks": 1, "episodes": 1}
    return save(folder / "protocol.json", document)


def fill(folder, numbers=(1, 2, 3, 4)):
    names = [f"{world}/{end}" for world in WORLDS for end in ("7.zip", "a,b/weights")]
    for name, number in zip(names, numbers, strict=True):
        write(folder / "runs" / name, str(number))


def test_each_cell_gets_its_own_and_the_result_keeps_them(tmp_path):
    fill(tmp_path)
    done = echoexam("run", protocol(tmp_path), "--out", tmp_path / "out")
    rows = episodes(tmp_path / "out")
    assert [(row["world"], row["replicate"]) for row in rows] == [
        (world, label) for world in WORLDS for label in ("7", "a,b")
    ]
    assert [int(row["steps"]) for row in rows] == [1, 2, 3, 4]
    assert "identical" not in done.stdout + done.stderr
    (tmp_path / "runs").rename(tmp_path / "gone")
    echoexam("audit", tmp_path / "out", "--rerun")


def test_a_copy_under_another_name_is_found(tmp_path):
    fill(tmp_path, (1, 2, 3, 3))
    done = echoexam("run", protocol(tmp_path), "--out", tmp_path / "out")
    assert "7 and a,b of mine are identical" in done.stdout + done.stderr


def test_a_lock_holds_the_checkpoints(tmp_path):
    fill(tmp_path)
    echoexam("preflight", protocol(tmp_path), "--out", tmp_path / "lock.json")
    fill(tmp_path, (1, 2, 3, 5))
    run = ("run", tmp_path / "protocol.json", "--lock", tmp_path / "lock.json")
    assert "a,b/weights" in refused("lock_stale", *run, "--out", tmp_path / "out", status=3)


def test_one_that_does_not_fit_a_later_world_stops_the_run(tmp_path):
    fill(tmp_path, (1, 2, "misfit", 4))
    assert WORLDS[1] in refused("agent_crashed", "run", protocol(tmp_path), "--out", tmp_path / "o")
    assert not (tmp_path / "o").exists()


def test_a_later_model_is_tried_if_its_weights_have_another_size(tmp_path):
    path = protocol(tmp_path, replicates=2)
    (tmp_path / "agent.py").write_text(READER)

    def save_model(name, weights):
        (tmp_path / "runs" / name).parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(tmp_path / "runs" / f"{name}.zip", "w") as archive:
            archive.writestr("policy.pth", weights)

    for number, name in enumerate(f"{world}/{run}" for world in WORLDS for run in (0, 1)):
        save_model(name, str(number))
    echoexam("run", path, "--out", tmp_path / "control", "--set", "step_limit=1")
    save_model(f"{WORLDS[1]}/1", "misfit")
    assert "misfit" in refused("agent_crashed", "run", path, "--out", tmp_path / "out")


def test_one_that_is_edited_during_the_run_stops_it(tmp_path):
    fill(tmp_path)
    path = protocol(tmp_path, WORLDS[:1])
    command = [
        COMMAND,
        "run",
        path,
        "--out",
        tmp_path / "out",
        "--jobs",
        "1",
        "--set",
        "blocks=500",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        while not list(tmp_path.glob("out/traces/*")) and run.poll() is None:
            time.sleep(0.01)
        fill(tmp_path, (9, 2, 3, 4))
        assert "7.zip" in run.communicate()[1] and run.returncode == 3
    assert len(list(tmp_path.glob("out/traces/*"))) < 1000


def test_all_missing_ones_are_listed(tmp_path):
    write(tmp_path / "runs/ALE-Pong-v5/0/weights", "1")
    write(tmp_path / "runs/ALE/Pong-v5/1", "1")
    write(tmp_path / "runs/Ant-v5/2.zip", "1")
    path = protocol(tmp_path, ["ale_py:ALE/Pong-v5", "Ant-v5"], replicates=3)
    listed = refused("file_missing", "validate", path).split()[-3:]
    assert listed == ["runs/ALE-Pong-v5/2", "runs/Ant-v5/0", "runs/Ant-v5/1"]


def test_a_program_gets_it_among_its_arguments(tmp_path):
    fill(tmp_path)
    program = ["sh", "-c", "head -n 1 | grep -o '\"checkpoint[^}]*' >&2; exit 1"]
    path = protocol(tmp_path, WORLDS[:1], command=program, replicates=[7])
    assert f"/work/runs/{WORLDS[0]}/7.zip" in refused("agent_crashed", "validate", path)


def test_a_list_is_stored_as_named_worlds(tmp_path, monkeypatch):
    monkeypatch.setenv("ECHOEXAM_PYTHON", sys.executable)
    worlds = ["CartPole-v1", {"id": WORLDS, "illegal": "pass"}]
    document = {"format": 1, "worlds": worlds, "arms": {"a": {"agent": "random"}}, "blocks": 1}
    path = save(tmp_path / "p.json", {**document, "episodes": 1})
    echoexam("run", path, "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out/protocol.json").read_text())["worlds"] == {
        "CartPole-v1": {"gymnasium": "CartPole-v1"},
        **{world: {"id": world, "illegal": "pass"} for world in WORLDS},
    }
    echoexam("audit", tmp_path / "out")


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ("bad_path", {"checkpoint": "runs/{seed}"}),
        ("path_outside", {"replicates": [".."]}),
        ("bad_name", {"replicates": [7, "7"]}),
        ("wrong_type", {"replicates": 0}),
        ("wrong_type", {"replicates": [0.5]}),
        ("too_many_arms", {"replicates": 2**62}),
        ("conflicting_keys", {"arguments": {"checkpoint": "x"}}),
        ("unknown_value", {"sb3": "ppo"}),
        ("bad_name", {"worlds": WORLDS * 2}),
        ("wrong_type", {"worlds": [3]}),
        ("unknown_world", {"worlds": ["MiniGrid-Emty-5x5-v0"]}),
    ],
)
def test_mistakes_are_refused(tmp_path, code, changes):
    fill(tmp_path)
    refused(code, "validate", protocol(tmp_path, **changes))


# A stand-in for the package, which accepts any model: these tests are of which files are found.
STAND_IN = """
import pathlib
seen = sorted(str(path) for path in pathlib.Path("runs").rglob("*") if path.is_file())
raise SystemExit(f"<{' '.join(seen)}>")
"""


@pytest.mark.parametrize(
    ("checkpoint", "own", "others"),
    [
        ("0", "0/last.zip 0/stats.pkl", "0/replay_buffer.pkl 0/._last.zip 1/last.zip"),
        ("1", "1.zip 1_vecnormalize.pkl", "11.zip 11_vecnormalize.pkl vecnormalize.pkl"),
        ("m_9_steps", "m_9_steps.zip m_vecnormalize_9_steps.pkl", "m.zip m_vecnormalize.pkl"),
        ("z", "z/W.zip z/W/config.yml z/W/vecnormalize.pkl", "z/best_model.zip"),
        ("z/best_model", "z/W/config.yml z/W/vecnormalize.pkl z/best_model.zip", "z/W.zip"),
    ],
)
def test_a_model_is_shown_with_its_own_statistics(tmp_path, checkpoint, own, others):
    for name in f"{own} {others}".split():
        write(tmp_path / "runs" / name, "" if "buffer" in name else "VecNormalize")
    write(tmp_path / "stable_baselines3.py", STAND_IN)
    arm = {"sb3": "PPO", "files": ["stable_baselines3.py"], "interpreter": sys.executable}
    path = protocol(tmp_path, WORLDS[:1], checkpoint=f"runs/{checkpoint}", replicates=1, **arm)
    seen = " ".join(f"runs/{name}" for name in own.split())
    assert f"<{seen}>" in echoexam("validate", path, status=2).stderr
