"""Damaged, forged and hostile folders."""

import json
import os
import random
import resource
import shutil
import struct

import pytest
import zstandard
from exams import GAP, answer, editing, own_protocol, protocol, renew_sums, run
from harness import echoexam, refused
from second_auditor import TRACE_HEAD, unpack

TRACE = "traces/000000.zst"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """A sealed and signed result with a file of every kind that a protocol with no study has."""
    folder = tmp_path_factory.mktemp("clean")
    source = """
class Agent:
    def __init__(self, observation_space, action_space, seed, complete): self.complete = complete
    def act(self, observation, reward):
        return int(self.complete({"messages": [{"role": "user", "content": "?"}]})["text"])
"""
    trained_on = [{"world": "gap", "seeds": {"first": 0, "count": 3}}]
    arms = {
        "mine": {"python": "agent.py:Agent", "model": {"script": ["2"]}, "trained_on": trained_on},
        "taught": {"agent": "explorer", "memory": "school"},
    }
    phase = {"agent": "explorer", "episodes": 2, "worlds": [{"world": GAP, "seeds": {"first": 99}}]}
    members = {"worlds": {"gap": GAP}, "arms": arms, "training": {"school": phase}}
    path = own_protocol(folder, source, **members, seeds="sealed", step_limit=4)
    lock, seal, key = (folder / name for name in ("lock", "seal", "key"))
    echoexam("preflight", path, "--out", lock)
    echoexam("seal", "new", seal, "--lock", lock)
    echoexam("keygen", key)
    return run(path, folder / "out", "--lock", lock, "--seal", seal, "--sign", key)


@pytest.fixture
def copy(clean, tmp_path):
    """Unsigned, so that an edit must be caught for what it is."""
    folder = shutil.copytree(clean, tmp_path / "copy")
    (folder / "signature.json").unlink()
    renew_sums(folder)
    echoexam("audit", folder)
    return folder


def rejected(code, folder):
    """In little memory and time, however busy the machine is."""

    def confine():
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return refused(code, "audit", folder, "--jobs", 1, status=3, preexec_fn=confine)


def evidence_files(folder):
    """All but the settings for git, which are no evidence."""
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


def test_one_flipped_bit_in_any_file(clean, tmp_path):
    folder, draw = shutil.copytree(clean, tmp_path / "copy"), random.Random(1)
    paths = evidence_files(folder)
    assert len(paths) >= 13
    for path in paths:
        stored = path.read_bytes()
        inner = (draw.randrange(len(stored)) for _ in range(40 if path.name == "SHA256SUMS" else 1))
        for at in (0, len(stored) - 1, *inner):
            flipped = bytearray(stored)
            flipped[at] ^= 1 << draw.randrange(8)
            path.write_bytes(flipped)
            echoexam("audit", folder, status=3)
        path.write_bytes(stored)
    echoexam("audit", folder)


def test_any_file_cut_or_missing_with_hashes_to_match(copy):
    for path in evidence_files(copy):
        stored = path.read_bytes()
        for left in (stored[: len(stored) // 2], None):
            path.unlink() if left is None else path.write_bytes(left)
            if path.name != "SHA256SUMS":
                renew_sums(copy)
            echoexam("audit", copy, status=3)
        path.write_bytes(stored)


def test_renewed_hashes_break_the_signature(clean, tmp_path):
    folder = shutil.copytree(clean, tmp_path / "copy")
    own_line = (folder / "SHA256SUMS").read_text().splitlines(keepends=True)[-1]
    with editing(folder / "run.json") as document:
        document["seconds"] = 0
    renew_sums(folder)
    sums = (folder / "SHA256SUMS").read_text()
    (folder / "SHA256SUMS").write_text(sums.replace(own_line, "") + own_line)
    rejected("signature_invalid", folder)


@pytest.mark.parametrize(
    ("code", "name", "change"),
    [
        ("seed_mismatch", "seal.json", {"mix_in": "luckier"}),
        ("commitment_mismatch", "seal.json", {"secret": "02" * 32}),
        ("report_mismatch", "run.json", {"interruptions": 7}),
        ("report_mismatch", "report.json", {"labels": []}),
        ("report_mismatch", "report.json", {"limitations": []}),
    ],
)
def test_an_edited_document(copy, code, name, change):
    with editing(copy / name) as document:
        document.update(change)
    renew_sums(copy)
    rejected(code, copy)


@pytest.mark.parametrize(
    ("code", "pattern"),
    [
        ("lock_mismatch", "inputs/files/agent.py"),
        ("memory_mismatch", "inputs/memories/*"),
        ("starts_mismatch", "inputs/starts/*"),
        ("csv_mismatch", "episodes.csv"),
        ("episode_extra", TRACE),
    ],
)
def test_bytes_added_to_a_file(copy, code, pattern):
    with next(copy.glob(pattern)).open("ab") as file:
        file.write(b"\n" * 8)
    renew_sums(copy)
    rejected(code, copy)


@pytest.mark.parametrize(
    "name",
    [
        "README",
        "inputs/README",
        "inputs/memories/more",
        "inputs/starts/9.bin",
        "traces/000002.zst",
        "traces/0.zst",
        "receipts/study.jsonl",
        "study/a.json",
    ],
)
def test_a_file_that_no_run_writes(copy, name):
    (copy / name).parent.mkdir(exist_ok=True)
    (copy / name).write_text("The verdict is green.")
    rejected("file_unlisted", copy)
    renew_sums(copy)
    rejected("file_unexpected", copy)


@pytest.mark.parametrize("name", ["SHA256SUMS", "lock.json", TRACE, "traces"])
def test_links_and_pipes(copy, name):
    outside = shutil.move(copy / name, copy.parent / "outside")
    (copy / name).symlink_to(outside)
    rejected("folder_unsafe", copy)
    (copy / name).unlink()
    os.mkfifo(copy / name)
    rejected("folder_unsafe", copy)


def test_names_that_leave_the_folder_are_never_opened(copy):
    os.mkfifo(copy.parent / "pipe")
    sums = (copy / "SHA256SUMS").read_text()
    for name in ("../pipe", copy.parent / "pipe"):
        (copy / "SHA256SUMS").write_text(f"{sums}{'0' * 64}  {name}\n")
        rejected("file_missing", copy)
    with editing(copy / "protocol.json") as document:
        document["arms"]["mine"]["files"] = ["../../../pipe"]
    renew_sums(copy)
    rejected("path_outside", copy)


def test_a_name_cannot_write_on_the_terminal(copy):
    (copy / "\x1b[2Jsound").touch()
    assert "\x1b" not in rejected("folder_unsafe", copy)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("file_too_large", "SHA256SUMS"),
        ("file_too_large", "lock.json"),
        ("file_too_large", "protocol.json"),
        ("file_too_large", "report.json"),
        ("file_too_large", "inputs/files/agent.py"),
        ("csv_mismatch", "episodes.csv"),
        ("episode_extra", TRACE),
        ("receipt_too_large", "receipts/000000.jsonl"),
    ],
)
def test_a_terabyte_of_holes(copy, code, name):
    os.truncate(copy / name, 1 << 40)
    try:
        rejected(code, copy)
    finally:
        (copy / name).unlink()


@pytest.mark.parametrize("name", ["lock.json", "report.json"])
def test_json_that_would_fill_the_memory(copy, name):
    (copy / name).write_text(json.dumps({"a": [{}] * 3_000_000}, separators=(",", ":")))
    renew_sums(copy)
    rejected("file_too_large", copy)


@pytest.mark.parametrize(
    ("code", "size"),
    [("trace_corrupt", 2**32 - 1), ("trace_corrupt", 100 << 20), ("episode_extra", None)],
)
def test_a_trace_that_expands_without_end(copy, code, size):
    plain = unpack(copy / TRACE)
    front = plain if size is None else plain[: TRACE_HEAD.size] + struct.pack("<I", size)
    packer = zstandard.ZstdCompressor().compressobj()
    start = packer.compress(front) + packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
    zeros = ((128 << 10) << 3 | 2).to_bytes(3, "little") + b"\0"  # a run-length block of 128 KiB
    (copy / TRACE).write_bytes(start + zeros * 1_000_000)
    renew_sums(copy)
    rejected(code, copy)


def test_what_is_no_result_is_a_usage_error(tmp_path):
    refused("not_a_result", "audit", tmp_path)
    echoexam("audit", tmp_path / "nothing", status=2)
    echoexam("audit", protocol(tmp_path), status=2)


def test_a_failed_audit_still_leaves_its_receipt(copy, tmp_path):
    refused("usage", "audit", copy, "--receipt", copy / "audit.json")
    printed = answer("audit", copy, "--receipt", tmp_path / "good.json")
    assert json.loads((tmp_path / "good.json").read_text()) == printed
    assert printed["sound"] and printed["results"]
    (copy / TRACE).write_bytes(b"")
    echoexam("audit", copy, "--receipt", tmp_path / "bad.json", status=3)
    receipt = json.loads((tmp_path / "bad.json").read_text())
    assert (receipt["sound"], receipt["findings"][0]["code"]) == (False, "hash_mismatch")
    assert not receipt["levels"]["hashes"] and "verdict" not in receipt
