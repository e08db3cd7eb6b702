"""Results among desktops, git, schedulers and file systems with no locks."""

import os
import shutil
import subprocess

import pytest
from exams import Exam, answer, own_protocol, protocol, renew_sums, run
from harness import ROOT, echoexam, refused

LITTER = [
    ".DS_Store",
    "traces/._000000.zst",
    "Thumbs.db",
    "report.html:Zone.Identifier",
    ".~lock.episodes.csv#",
    ".git/objects/ab/cd",
    ".ipynb_checkpoints/episodes-checkpoint.csv",
]


def drop(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("stray")


@pytest.fixture
def exam(tmp_path):
    return Exam(protocol(tmp_path, seeds="sealed", claims=[]))


def test_an_audit_passes_over_litter_and_names_it_but_none_can_be_listed(tmp_path):
    out = run(protocol(tmp_path), tmp_path / "out")
    assert "passed over" not in echoexam("audit", out).stdout
    drop(out, *LITTER, ".gitignore")
    (out / ".gitattributes").unlink()
    notes = " ".join(answer("audit", out, "--self-test")["not_checked"])
    assert all(name in notes for name in [*LITTER[:5], ".git,", ".gitignore", ".ipynb_checkpoints"])
    shutil.rmtree(out / ".git")
    shutil.rmtree(out / ".ipynb_checkpoints")
    renew_sums(out)
    refused("file_unexpected", "audit", out, status=3)


def test_a_rerun_agent_sees_no_litter(tmp_path):
    source = "import os\nclass Agent:\n    def __init__(self, *spaces, **seed): pass\n"
    source += "    def act(self, observation, reward): return len(os.listdir('data'))\n"
    drop(tmp_path, "data/one")
    path = own_protocol(tmp_path, source, {"folders": ["data"]}, episodes=1, step_limit=2)
    out = run(path, tmp_path / "out")
    drop(out, "inputs/files/data/._one")
    assert answer("audit", out, "--rerun")["levels"]["rerun"]


def test_no_stray_file_spoils_a_sealed_run_or_its_merge(exam, tmp_path):
    for shard in range(2):
        drop(tmp_path / f"s{shard}", *LITTER)
        echoexam(*exam.command(f"s{shard}", "--shard", f"{shard}/2", "--resume"))
    drop(tmp_path / "s1", "nohup.out", "traces/000001 copy.zst")
    out = tmp_path / "out"
    drop(out, "UNFINISHED", "notes.txt", "inputs/files/extra.py", *LITTER)
    os.mkfifo(out / "pipe")
    echoexam("keygen", tmp_path / "key")
    options = ("--out", out, "--resume", "--seal", exam.seal, "--sign", tmp_path / "key")
    said = echoexam("merge", tmp_path / "s0", tmp_path / "s1", *options).stderr
    assert all(name in said for name in ("nohup.out", "notes.txt", "pipe", ".DS_Store"))
    refused("file_unlisted", "audit", out, status=3)
    for name in ("notes.txt", "inputs/files/extra.py", "pipe"):
        (out / name).unlink()
    echoexam("audit", out, "--key", tmp_path / "key.pub")


def through_git(repository, clone):
    def git(*words):
        settings = ["core.autocrlf=true", "user.name=a", "user.email=a@example.invalid"]
        options = [word for setting in settings for word in ("-c", setting)]
        subprocess.run(["git", *options, *words], cwd=repository, check=True, capture_output=True)

    git("init")
    git("add", ".")
    git("commit", "-m", "A result")
    git("clone", ".", clone)
    return clone


def test_a_result_survives_git_and_an_older_one_is_told_why_not(tmp_path):
    repository = tmp_path / "repository"
    path = own_protocol(tmp_path / "exam", episodes=1, step_limit=2)
    source = path.with_name("agent.py")
    source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n", 3))
    run(path, repository / "new")
    old = shutil.copytree(ROOT / "tests/samples/result", repository / "old")
    (repository / ".gitignore").write_text("/new/*.csv\n/new/traces/\n")
    (repository / ".gitattributes").write_text("*.json text eol=crlf\n")
    clone = through_git(repository, tmp_path / "clone")
    echoexam("audit", clone / "new")
    assert "CRLF line ends" in refused("sums_malformed", "audit", clone / "old", status=3)
    shutil.copy(old / "SHA256SUMS", clone / "old")
    assert "line ends" in refused("hash_mismatch", "audit", clone / "old", status=3)


def test_names_that_another_system_cannot_hold_get_a_warning(tmp_path):
    drop(tmp_path, "data/a", "data/b")
    path = own_protocol(tmp_path, arm={"folders": ["data"]})
    assert not echoexam("validate", path).stderr
    drop(tmp_path, "data/A", "data/12:30.pt", "data/aux.py")
    said = echoexam("validate", path).stderr
    assert all(name in said for name in ("data/a", "data/12:30.pt", "data/aux.py"))


def with_sbatch(folder, refuses):
    """The environment of a cluster that refuses jobs with such an option, and runs none."""
    script = folder / "sbatch"
    script.write_text(f'#!/bin/sh\ncase "$*" in *{refuses}*) exit 1;; esac\necho 7\n')
    script.chmod(0o755)
    return {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}


@pytest.mark.parametrize("refuses", ["--array", "--dependency"])
def test_a_refused_job_leaves_the_seal_sealed(exam, tmp_path, refuses):
    submit = exam.command("out", "--resume", "--slurm")
    refused("sbatch_failed", *submit, 6, status=4, env=with_sbatch(tmp_path, refuses))
    assert exam.state() == "sealed"
    echoexam(*submit, 4, env=with_sbatch(tmp_path, "--nothing"))
    assert exam.state() == "opened"


def test_the_count_of_shards_may_change_until_one_has_started(exam, tmp_path):
    cluster = with_sbatch(tmp_path, "--nothing")
    echoexam(*exam.command("out", "--slurm", 4), env=cluster)
    echoexam(*exam.command("s0", "--shard", "0/2"))
    for other in (("--slurm", 4, "--resume"), ("--shard", "0/3"), ()):
        refused("seal_shard_count", *exam.command("out", *other), status=3, env=cluster)
    echoexam(*exam.command("s1", "--shard", "1/2"))


def test_a_file_system_without_locks_serves_one_run_of_a_seal(exam, tmp_path):
    source = "#include <errno.h>\nint flock(int file, int kind) { errno = ENOLCK; return -1; }\n"
    library = tmp_path / "no_flock.so"
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(compiler, input=source, text=True, check=True)
    lockless = {**os.environ, "LD_PRELOAD": str(library)}
    (exam.seal / "opener").write_text("a rival that came first")
    refused("seal_busy", *exam.command("a"), status=3, env=lockless)
    (exam.seal / "opener").unlink()
    assert "has no locks" in echoexam(*exam.command("a"), env=lockless).stderr
    echoexam("audit", tmp_path / "a")
    refused("seal_already_consumed", *exam.command("b"), status=3, env=lockless)
