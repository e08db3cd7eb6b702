"""Sealed runs, as a user makes them."""

import hashlib
import hmac
import shutil
import signal

import pytest
from exams import (
    SLOW_LEARNER,
    Exam,
    answer,
    evidence,
    own_protocol,
    protocol,
    run,
    running,
    stored_bytes,
)
from harness import echoexam, episodes, refused, report


@pytest.fixture
def exam(tmp_path):
    return Exam(protocol(tmp_path, seeds="sealed", claims=[]))


@pytest.fixture
def long_exam(tmp_path):
    return Exam(own_protocol(tmp_path, SLOW_LEARNER, seeds="sealed", episodes=50))


def test_the_seeds_and_the_commitment_follow_the_recipes(exam, tmp_path):
    assert exam.state() == "sealed"
    echoexam(*exam.command("a", "--mix-in", "dés 4 2"))
    assert exam.state() == "consumed"
    result = report(tmp_path / "a")
    assert (result["grade"], result["seal"]["mix_in"]) == ("sealed", "dés 4 2")
    secret = bytes.fromhex(result["seal"]["secret"])
    digests = bytes.fromhex(result["protocol_sha256"] + result["lock_sha256"])
    assert exam.commitment == hashlib.sha256(b"echoexam/v1/commit\0" + digests + secret).hexdigest()
    for row in episodes(tmp_path / "a"):
        place = b"".join(int(row[key]).to_bytes(4, "big") for key in ("block", "episode"))
        mac = hmac.digest(secret, b"echoexam/v1/seed\0" + place + "dés 4 2".encode(), "sha256")
        assert int(row["seed"]) == int.from_bytes(mac[:8], "big")
    assert "dés 4 2" in echoexam("audit", tmp_path / "a", "--commitment", exam.commitment).stdout
    refused("commitment_mismatch", "audit", tmp_path / "a", "--commitment", "0" * 64, status=3)


def test_a_public_secret_is_a_rehearsal(tmp_path):
    exam = Exam(protocol(tmp_path, seeds="sealed", claims=[]), "--rehearsal")
    assert "Verdict: none (rehearsal)" in echoexam(*exam.command("a")).stdout
    assert answer("audit", tmp_path / "a")["grade"] == "rehearsal"


def test_a_seal_opens_once(exam, tmp_path):
    echoexam(*exam.command("a"))
    refused("seal_already_consumed", *exam.command("b"), status=3)
    assert not (tmp_path / "b").exists()
    echoexam(*exam.command("a", "--resume"))


def test_nothing_that_can_be_seen_beforehand_opens_the_seal(tmp_path):
    exam = Exam(own_protocol(tmp_path, seeds="sealed"))
    (tmp_path / "taken").mkdir()
    refused("output_exists", *exam.command("taken"))
    echoexam(*exam.command("agent.py/below"), status=2)
    refused("key_unreadable", *exam.command("a", "--sign", exam.path))
    refused("seal_bad_text", *exam.command("a", "--mix-in", "x" * 2000))
    refused("seal_missing", "run", exam.path, "--lock", exam.lock, "--out", tmp_path / "a")
    refused("python_unavailable", *exam.command("a"), status=4, env={"PATH": "/nowhere"})
    assert exam.state() == "sealed"
    echoexam(*exam.command("a"))


def test_a_swapped_agent_and_a_changed_threshold_fail_for_their_own_causes(tmp_path):
    exam = Exam(own_protocol(tmp_path, seeds="sealed", alpha=0.01))
    with (tmp_path / "agent.py").open("a") as agent:
        agent.write("# better\n")
    assert "agent.py" in refused("lock_stale", *exam.command("a"), status=3)
    exam.lock.unlink()
    echoexam("preflight", exam.path, "--out", exam.lock)
    refused("seal_lock_mismatch", *exam.command("a"), status=3)
    own_protocol(tmp_path, seeds="sealed", alpha=0.05)
    assert "alpha" in refused("lock_stale", *exam.command("a"), status=3)
    exam.lock.unlink()
    echoexam("preflight", exam.path, "--out", exam.lock)
    refused("seal_protocol_mismatch", *exam.command("a"), status=3)
    assert exam.state() == "sealed"


def test_a_killed_run_goes_on_only_as_it_began(long_exam, tmp_path):
    exam, out = long_exam, tmp_path / "a"
    twin = shutil.copytree(exam.seal, tmp_path / "twin.seal")
    with running(*exam.command("a", "--mix-in", "1"), until=lambda: stored_bytes(out)) as job:
        job.send_signal(signal.SIGSTOP)
        refused("seal_busy", *exam.command("b", "--mix-in", "1"), status=3)
    assert exam.state() == "opened"
    assert "secret" not in (out / "run.json").read_text() and not (out / "seal.json").exists()
    assert "--mix-in" in refused("usage", *exam.command("a", "--resume", "--mix-in", "2"))
    other = tmp_path / "other.seal"
    exam.new_seal(other)
    assert "--seal" in refused("usage", *exam.command("a", "--resume", "--mix-in", "1", seal=other))
    assert exam.state(other) == "sealed"
    echoexam(*exam.command("a", "--resume", "--mix-in", "1"))
    echoexam(*exam.command("b", "--mix-in", "1", seal=twin))
    assert evidence(out) == evidence(tmp_path / "b")


def test_a_crash_gives_no_second_try(long_exam, tmp_path):
    with running(*long_exam.command("a"), until=lambda: stored_bytes(tmp_path / "a")):
        pass
    refused("seal_crash_consumed", *long_exam.command("b"), status=3)
    refused("seal_already_consumed", *long_exam.command("a", "--resume"), status=3)


def test_shards_share_one_opening_and_the_merge_consumes_it(exam, tmp_path):
    twin = shutil.copytree(exam.seal, tmp_path / "twin.seal")
    other = tmp_path / "other.seal"
    exam.new_seal(other)
    shards = [tmp_path / name for name in ("s0", "s1")]
    for number, shard in enumerate(shards):
        echoexam(*exam.command(shard, "--shard", f"{number}/2"))
    refused("seal_shard_taken", *exam.command("again", "--shard", "0/2"), status=3)
    merge = ("merge", "--out", tmp_path / "a", *shards, "--seal")
    refused("shard_foreign", *merge, other, status=3)
    assert (exam.state(), exam.state(other)) == ("opened", "sealed")
    echoexam(*exam.command("foreign", "--shard", "1/2", seal=other))
    refused("shard_foreign", *merge[:4], tmp_path / "foreign", "--seal", exam.seal, status=3)
    echoexam(*merge, exam.seal)
    assert exam.state() == "consumed"
    echoexam("audit", tmp_path / "a", "--commitment", exam.commitment)
    echoexam(*exam.command("whole", seal=twin))
    assert evidence(tmp_path / "a") == evidence(tmp_path / "whole")


def test_a_signature_names_its_author(tmp_path):
    path, key = protocol(tmp_path), tmp_path / "author.key"
    public = answer("keygen", key)["public_key"]
    other = answer("keygen", tmp_path / "other.key")["public_key"]
    signed, unsigned = run(path, tmp_path / "a", "--sign", key), run(path, tmp_path / "b")
    for given in (public, f"{key}.pub"):
        assert f"made with the key {public}" in echoexam("audit", signed, "--key", given).stdout
    assert any("who signed" in note for note in answer("audit", signed)["not_checked"])
    refused("signature_other_key", "audit", signed, "--key", other, status=3)
    refused("signature_missing", "audit", unsigned, "--key", public, status=3)
    refused("usage", "run", path, "--out", unsigned, "--resume", "--sign", key)
