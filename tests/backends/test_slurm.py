"""`run --slurm` on a real Slurm."""

import json
import shlex

import pytest
from harness import BUILD, COMMAND, echoexam, report, save
from manual import commands, section
from slurm import Cluster, wait_until

LEARNER = """
import time

class Agent:
    def __init__(self, observation_space, action_space, seed, pause):
        self.episodes = 0
        self.pause = pause

    def act(self, observation, reward):
        self.steps += 1
        return 2 if self.steps % (3 + self.episodes % 3) else 1

    def reset(self, *_):
        self.episodes += 1
        self.steps = 0
        time.sleep(self.pause)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    running = Cluster(tmp_path_factory.mktemp("slurm"))
    yield running
    running.close()


def protocol(folder, pause=0.0, **keys):
    (folder / "agent.py").write_text(LEARNER)
    document = {
        "format": 1,
        "worlds": {"empty": {"id": "MiniGrid-Empty-Random-5x5-v0"}},
        "arms": {
            "learner": {"python": "agent.py:Agent", "arguments": {"pause": pause}},
            "chance": {"agent": "random"},
        },
        "blocks": 3,
        "episodes": 10,
    }
    return save(folder / "protocol.json", document | keys)


def submit(cluster, folder, *arguments):
    done = cluster.run(COMMAND, "run", "protocol.json", "--json", *arguments, cwd=folder)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def finish(cluster, out):
    cluster.drain()
    logs = [log.read_text() for log in out.with_name(f"{out.name}.shards").glob("*.log")]
    assert (out / "SHA256SUMS").exists(), logs
    return report(out)


def test_an_array_with_a_requeued_task_gives_the_evidence_of_a_plain_run(cluster, tmp_path):
    echoexam("run", protocol(tmp_path, pause=0.15), "--out", tmp_path / "plain")
    jobs = submit(cluster, tmp_path, "--out", "far", "--slurm", 2, "--sbatch=--comment=mine")
    assert "Comment=mine" in cluster.run("scontrol", "show", "job", jobs["merge_job"]).stdout

    task = f"{jobs['array_job']}_0"
    wait_until(lambda: any((tmp_path / "far.shards/0").glob("traces/*.zst")))
    assert cluster.run("scontrol", "requeue", task).returncode == 0

    result = finish(cluster, tmp_path / "far")
    assert result["evidence_sha256"] == report(tmp_path / "plain")["evidence_sha256"]
    assert result["costs"]["interruptions"] == 1
    echoexam("audit", tmp_path / "far", "--rerun")


def test_a_sealed_array_keeps_odd_names_as_text(cluster, tmp_path):
    folder = tmp_path / "it's $(touch pwned) 100%a é\n#SBATCH --hold"
    folder.mkdir()
    mix_in = "'; touch pwned; `touch pwned`\n#SBATCH --hold"
    echoexam("preflight", protocol(folder, seeds="sealed"), "--out", folder / "lock.json")
    made = echoexam("seal", "new", folder / "seal", "--lock", folder / "lock.json", "--json")
    sealed = ["--lock", "lock.json", "--seal", "seal", "--mix-in", mix_in, "--slurm", 3]
    submit(cluster, folder, "--out", "far away", *sealed)

    assert finish(cluster, folder / "far away")["grade"] == "sealed"
    assert json.loads((folder / "far away/seal.json").read_text())["mix_in"] == mix_in
    echoexam("audit", folder / "far away", "--commitment", json.loads(made.stdout)["commitment"])
    assert not list(tmp_path.rglob("pwned"))

    again = cluster.run(COMMAND, "run", "protocol.json", "--out", "again", *sealed, cwd=folder)
    assert again.returncode == 3
    assert "seal_already_consumed" in again.stderr


def test_a_refused_submission_can_be_taken_up(cluster, tmp_path):
    protocol(tmp_path)
    arguments = ["--out", "far", "--slurm", 2]
    refused = cluster.run(
        COMMAND, "run", "protocol.json", *arguments, "--sbatch=--partition=absent", cwd=tmp_path
    )
    assert refused.returncode == 4
    assert "sbatch_failed" in refused.stderr
    assert "absent" in refused.stderr
    submit(cluster, tmp_path, *arguments, "--resume")
    assert finish(cluster, tmp_path / "far")["costs"]["episodes"] == 60


def test_doctor_finds_the_sandbox_on_a_compute_node(cluster):
    done = cluster.run("srun", COMMAND, "doctor", "--json")
    assert done.returncode == 0, done.stderr + done.stdout


def test_the_guides_commands(cluster, tmp_path):
    protocol(tmp_path)
    script = commands(section("docs/guides/clusters.md", "Slurm"))
    search = f"PATH={shlex.quote(str(BUILD))}:$PATH\n"
    done = cluster.run("bash", "-e", "-c", search + script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert finish(cluster, tmp_path / "runs/1")["costs"]["episodes"] == 60
