"""However a protocol's cells are spread out or cut off, the evidence is the same."""

import random
import resource
import shlex
import signal
import subprocess

import pytest
from exams import (
    SLOW_LEARNER,
    answer,
    evidence,
    kill_repeatedly,
    own_protocol,
    protocol,
    run,
    running,
    stored_bytes,
)
from harness import COMMAND, echoexam, episodes, refused, report
from second_auditor import records


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A run that is long enough to be stopped, and its protocol."""
    folder = tmp_path_factory.mktemp("whole")
    path = own_protocol(folder, SLOW_LEARNER, episodes=50)
    return path, run(path, folder / "out", "--jobs", 1)


def shards_of(path, folder, count, *options):
    return [run(path, folder / f"s{i}", "--shard", f"{i}/{count}", *options) for i in range(count)]


def assert_same(out, clean):
    assert evidence(out) == evidence(clean)
    assert (out / "episodes.csv").read_bytes() == (clean / "episodes.csv").read_bytes()
    echoexam("audit", out)


def test_two_jobs_and_five_shards(tmp_path):
    path = protocol(tmp_path, episodes=20)
    clean = run(path, tmp_path / "one", "--jobs", 1)
    assert evidence(run(path, tmp_path / "two", "--jobs", 2)) == evidence(clean)
    echoexam("merge", *reversed(shards_of(path, tmp_path, 5)), "--out", tmp_path / "merged")
    assert_same(tmp_path / "merged", clean)


def test_merge_refuses_a_missing_a_repeated_and_a_foreign_shard(tmp_path):
    path, merge = protocol(tmp_path), ("merge", "--out", tmp_path / "merged")
    first, second = shards_of(path, tmp_path, 2)
    of_three = run(path, tmp_path / "of-three", "--shard", "1/3")
    other = run(path, tmp_path / "other", "--shard", "1/2", "--set", "episodes=2")
    assert "1/2" in refused("shard_missing", *merge, first, status=3)
    refused("shard_repeated", *merge, first, second, first, status=3)
    for foreign in (of_three, other, run(path, tmp_path / "whole")):
        refused("shard_foreign", *merge, first, foreign, status=3)
    refused("usage", "audit", first)
    assert not (tmp_path / "merged").exists()
    echoexam(*merge, first, second)
    next(second.glob("traces/*")).write_bytes(b"")
    refused("hash_mismatch", "merge", "--out", tmp_path / "again", first, second, status=3)


def test_more_shards_than_cells(tmp_path):
    path = protocol(tmp_path, blocks=1, claims=[])
    echoexam("merge", *shards_of(path, tmp_path, 3), "--out", tmp_path / "merged")
    assert_same(tmp_path / "merged", run(path, tmp_path / "whole"))


def test_kills(tmp_path):
    """tests/backends/test_fifty_kills.py has many more."""
    path, out = protocol(tmp_path, episodes=300), tmp_path / "out"
    clean = run(path, tmp_path / "clean")
    kill_repeatedly(("run", path, "--jobs", 1), out, stored_bytes(clean), 8, random.Random(1))
    assert_same(run(path, out, "--resume"), clean)


def test_a_resume_feeds_an_agent_that_learns(whole, tmp_path):
    (path, clean), out = whole, tmp_path / "out"
    with running("run", path, "--out", out, until=lambda: stored_bytes(out) > 1000):
        pass
    refused("run_unfinished", "audit", out, status=3)
    costs = report(run(path, out, "--resume"))["costs"]
    assert (costs["interruptions"], costs["restarted_episodes"]) == (1, 1)
    assert_same(out, clean)


def test_a_resume_keeps_every_finished_episode(tmp_path):
    """This agent never plays the same twice, so a replayed episode would show."""
    source = """
import os, time

class Agent:
    def __init__(self, observation_space, action_space, seed): pass
    def act(self, observation, reward): return os.urandom(1)[0] % 3
    def end(self, observation, reward, terminated, truncated): time.sleep(0.02)
"""
    path, out = own_protocol(tmp_path, source, episodes=40), tmp_path / "out"
    with running("run", path, "--out", out, until=lambda: stored_bytes(out) > 1000):
        pass
    before = records(out / "traces/000000.zst")
    run(path, out, "--resume")
    assert 0 < len(before) < len(episodes(out)) == 40
    assert records(out / "traces/000000.zst")[: len(before)] == before
    refused("agent_not_deterministic", "audit", out, "--rerun", status=4)


def test_ctrl_c(whole, tmp_path):
    (path, clean), out = whole, tmp_path / "out"
    with running("run", path, "--out", out, until=lambda: stored_bytes(out)) as job:
        job.send_signal(signal.SIGINT)
        assert "--resume" in job.communicate()[1]
        assert job.returncode == -signal.SIGINT
    assert "--resume" in refused("output_exists", "run", path, "--out", out)
    assert report(run(path, out, "--resume"))["costs"]["interruptions"] == 1
    assert_same(out, clean)


def test_a_run_does_not_spoil_a_result_above_it(tmp_path):
    path = protocol(tmp_path)
    outer = run(path, tmp_path / "runs/outer")
    assert "within the result" in refused("usage", "run", path, "--out", outer / "runs/inner")
    echoexam("audit", outer)


def test_two_runs_cannot_share_a_folder(whole, tmp_path):
    (path, clean), out = whole, tmp_path / "out"
    with running("run", path, "--out", out, until=lambda: stored_bytes(out)) as job:
        job.send_signal(signal.SIGSTOP)
        refused("folder_busy", "run", path, "--out", out, "--resume")
        job.send_signal(signal.SIGCONT)
        assert job.wait() == 0
    assert evidence(out) == evidence(clean)


def test_a_resume_refuses_another_protocol_a_lost_key_and_a_strangers_folder(whole, tmp_path):
    path, out, key = whole[0], tmp_path / "out", tmp_path / "key"
    public = answer("keygen", key)["public_key"]
    with running("run", path, "--out", out, "--sign", key, until=lambda: stored_bytes(out)):
        pass
    refused("lock_stale", "run", path, "--out", out, "--resume", "--set", "alpha=0.2", status=3)
    assert "--sign" in refused("usage", "run", path, "--out", out, "--resume")
    refused("output_exists", "run", path, "--out", tmp_path, "--resume")
    echoexam("audit", run(path, out, "--resume", "--sign", key), "--key", public)


@pytest.mark.parametrize("limit", [0, 100, 700, 3000, 20000])
def test_a_write_that_fails_at_any_file(tmp_path, limit):
    path, out = protocol(tmp_path, episodes=100), tmp_path / "out"

    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    refused("disk_full", "run", path, "--out", out, status=4, preexec_fn=cap)
    assert_same(run(path, out, "--resume"), run(path, tmp_path / "clean"))


def test_a_full_disk(tmp_path):
    path, disk = protocol(tmp_path, episodes=200), tmp_path / "disk"
    disk.mkdir()
    command = shlex.join(map(str, [COMMAND, "run", path, "--out", disk / "out", "--resume"]))
    script = f"""head -c 1900000 /dev/zero >ballast; {command}; echo "exit $?" >&2
                 rm ballast; {command} && cp -r out .."""
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", "2000000", "--tmpfs", disk]
    done = subprocess.run(
        [*small_disk, "--chdir", disk, "sh", "-c", script],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "disk_full" in done.stderr and "exit 4" in done.stderr
    assert_same(tmp_path / "out", run(path, tmp_path / "clean"))
