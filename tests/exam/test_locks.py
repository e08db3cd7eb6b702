"""preflight, and what `run --lock` refuses."""

import json
import shutil

import pytest
from exams import (
    GAP,
    LEARNER,
    SLOW_LEARNER,
    answer,
    editing,
    own_protocol,
    protocol,
    run,
    running,
    stored_bytes,
)
from harness import echoexam, refused, report
from own_code import bare_python


def stale(path, lock, *options, **keywords):
    out = lock.parent / "refused"
    arguments = ("run", path, "--lock", lock, "--out", out, *options)
    message = refused("lock_stale", *arguments, status=3, **keywords)
    assert not out.exists()
    return message


def test_a_lock_raises_the_grade_and_freezes_overrides(tmp_path):
    path, lock = protocol(tmp_path), tmp_path / "exam.lock"
    assert report(run(path, tmp_path / "free"))["grade"] == "exploratory"
    locked = answer("preflight", path, "--out", lock, "--set", "episodes=2")
    text = echoexam("run", path, "--lock", lock, "--out", tmp_path / "a").stdout
    assert "Verdict: green (locked, --set episodes=2)" in text
    assert report(tmp_path / "a")["lock_sha256"] == locked["lock_sha256"]
    assert "(locked, --set episodes=2)" in echoexam("audit", tmp_path / "a").stdout
    assert "overrides" in stale(path, lock, "--set", "episodes=3")
    refused("output_exists", "preflight", path, "--out", lock)
    # A run's own lock was not made beforehand, whoever passes it on.
    again = run(path, tmp_path / "again", "--lock", tmp_path / "free/lock.json")
    assert report(again)["grade"] == "exploratory"


def test_a_lock_as_an_editor_saves_it_is_the_same_lock(tmp_path):
    path, lock = protocol(tmp_path), tmp_path / "exam.lock"
    locked = answer("preflight", path, "--out", lock)
    text = json.dumps(json.loads(lock.read_text()), indent=7)
    lock.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert report(run(path, tmp_path / "a", "--lock", lock))["lock_sha256"] == locked["lock_sha256"]


def test_a_changed_threshold_is_named(tmp_path):
    path, lock = protocol(tmp_path, alpha=0.01), tmp_path / "exam.lock"
    echoexam("preflight", path, "--out", lock)
    assert "protocol.parts.alpha" in stale(protocol(tmp_path, alpha=0.05), lock)


@pytest.mark.parametrize(
    ("member", "key", "value"),
    [("build", "source_sha256", "0" * 64), ("rules", "agent random", 99)],
)
def test_another_build_is_named(tmp_path, member, key, value):
    path, lock = protocol(tmp_path), tmp_path / "exam.lock"
    echoexam("preflight", path, "--out", lock)
    with editing(lock) as document:
        document[member][key] = value
    assert f"{member}.{key}" in stale(path, lock)


def test_trained_memories_are_locked_by_their_heads(tmp_path):
    phase = {"agent": "explorer", "episodes": 2, "worlds": [{"world": GAP, "seeds": {"first": 99}}]}
    arms = {"mine": {"agent": "explorer", "memory": "school"}}
    path = protocol(tmp_path, training={"school": phase}, arms=arms, blocks=1, claims=[])
    lock = tmp_path / "exam.lock"
    echoexam("preflight", path, "--out", lock)
    run(path, tmp_path / "a", "--lock", lock)
    with editing(lock) as document:
        document["memories"]["school"][0]["head"] = "0" * 64
    assert "memories.school[0].head" in stale(path, lock)


def test_a_lock_holds_wherever_the_files_lie_and_names_the_one_that_changed(tmp_path):
    path = own_protocol(tmp_path / "here", arm={"files": ["data"]})
    (tmp_path / "here/data").mkdir()
    (tmp_path / "here/data/weights").write_text("1")
    lock = tmp_path / "exam.lock"
    echoexam("preflight", path, "--out", lock)
    assert str(tmp_path) not in lock.read_text()
    there = shutil.move(tmp_path / "here", tmp_path / "there")
    path = there / "protocol.json"
    run(path, tmp_path / "a", "--lock", lock)
    (there / "data/more").write_text("2")
    assert "data/more" in stale(path, lock)
    (there / "data/more").unlink()
    (there / "data/weights").write_text("3")
    assert "data/weights" in stale(path, lock)


def test_a_package_is_locked_by_its_files_and_checked_again_at_the_end(tmp_path):
    python = bare_python(tmp_path / "venv")
    module = next((tmp_path / "venv").glob("lib/*/site-packages")) / "helper.py"
    module.write_text("GAIN = 1\n")
    source = "import helper\n" + SLOW_LEARNER
    path = own_protocol(tmp_path / "exam", source, {"interpreter": python}, episodes=40)
    lock = tmp_path / "exam.lock"
    echoexam("preflight", path, "--out", lock)
    out = tmp_path / "a"
    with running("run", path, "--lock", lock, "--out", out, until=lambda: stored_bytes(out)) as job:
        module.write_text("GAIN = 2\n")
        assert "lock_stale: environments.arms.mine.packages.helper" in job.communicate()[1]
        assert job.returncode == 3
    assert not (out / "report.json").exists()
    assert "packages.helper" in stale(path, lock)


def test_no_episode_of_an_agent_that_was_edited_during_the_run_is_kept(tmp_path):
    path = own_protocol(tmp_path, arm={"fresh": True}, episodes=5)
    clean, out = report(run(path, tmp_path / "clean")), tmp_path / "a"
    with running("run", path, "--out", out, until=lambda: stored_bytes(out)) as job:
        (tmp_path / "agent.py").write_text(LEARNER.replace("return self.last", "return 0"))
        assert "lock_stale" in job.communicate()[1]
    (tmp_path / "agent.py").write_text(LEARNER)
    assert report(run(path, out, "--resume"))["evidence_sha256"] == clean["evidence_sha256"]


def test_an_agent_that_does_not_import_gets_no_lock(tmp_path):
    path = own_protocol(tmp_path, "import no_such_module")
    assert "no_such_module" in echoexam("preflight", path, "--out", tmp_path / "l", status=2).stderr
    assert not (tmp_path / "l").exists()
