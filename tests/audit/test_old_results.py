"""A result that an earlier build stored must go on passing. Never make the sample again."""

import hashlib
import json
import shutil

import pytest
from exams import answer, editing, protocol, renew_sums, run
from harness import ROOT, echoexam, refused, report

SAMPLE = ROOT / "tests/samples/result"
COMMITMENT = "26f9481fef0833116dee53ed9e8e4cdac28bd33b0c24027c6754aca3e7214305"
KEY = "35a4fbf5c5d78a5c3d49a561981edf1a23ab8dc90bd053a818c5975b69b1c1c0"


@pytest.fixture
def copy(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "copy")
    (folder / "signature.json").unlink()
    return folder


def test_the_stored_result_passes_at_every_level():
    audit = answer("audit", SAMPLE, "--rerun", "--commitment", COMMITMENT, "--key", KEY)
    assert (audit["verdict"], audit["grade"]) == ("green", "sealed")
    assert all(audit["levels"].values())
    assert audit["evidence_sha256"] == report(SAMPLE)["evidence_sha256"]
    outcomes = answer("audit", SAMPLE, "--self-test")["self_test"]
    assert [row["edit"] for row in outcomes if "skipped" in row] == ["a changed page"]


def test_the_stored_result_of_format_2_passes_at_every_level():
    """It stopped early, and its agent called a mock of a model through the endpoint."""
    sample = ROOT / "tests/samples/result-2"
    commitment = "2cabfb4964128c282906a766995a36ad0fe8ef2b2980556da3c3d01036722f65"
    audit = answer("audit", sample, "--rerun", "--self-test", "--commitment", commitment)
    assert (audit["verdict"], audit["grade"]) == ("green", "sealed")
    assert all(audit["levels"].values())
    assert audit["levels"]["episodes_rerun"] == 8
    assert audit["evidence_sha256"] == report(sample)["evidence_sha256"]


def test_the_stored_shards_merge_into_the_result_of_a_whole_run(tmp_path):
    echoexam("merge", *(ROOT / "tests/samples/shards-1").iterdir(), "--out", tmp_path / "out")
    whole = "2becbc6294293b8bc591caed699e38ea8672481cbc244fc33d7a73a51673cf26"
    assert answer("audit", tmp_path / "out")["evidence_sha256"] == whole


def test_the_stored_lock_opens_and_is_stale_only_by_its_build(tmp_path):
    lock, seal = SAMPLE / "lock.json", tmp_path / "seal"
    made = answer("seal", "new", seal, "--lock", lock)
    assert made["lock_sha256"] == hashlib.sha256(lock.read_bytes()).hexdigest()
    exam = shutil.copytree(SAMPLE / "inputs/files", tmp_path / "exam")
    path = shutil.copy(SAMPLE / "protocol.json", exam)
    arguments = ("run", path, "--lock", lock, "--seal", seal, "--out", tmp_path / "out")
    assert "lock_stale: build." in refused("lock_stale", *arguments, status=3)


def test_another_build_may_word_its_report_and_its_page_otherwise(copy):
    with editing(copy / "report.json") as document:
        document.update(limitations=["Older words."], retired=1)
        del document["costs"]["receipts"]
    (copy / "report.html").write_text("<p>An older page")
    renew_sums(copy)
    notes = " ".join(answer("audit", copy)["not_checked"])
    assert "report.json" in notes and "report.html" in notes


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("verdict_mismatch", lambda old: old.update(verdict="red")),
        ("claim_mismatch", lambda old: old["claims"][0]["requirements"][0].update(effect=9)),
        ("claim_mismatch", lambda old: old["claims"].clear()),
        ("report_mismatch", lambda old: old["results"][0]["totals"].update(steps=1)),
        ("report_mismatch", lambda old: old.pop("labels")),
    ],
)
def test_but_not_its_figures(copy, code, change):
    with editing(copy / "report.json") as document:
        change(document)
    renew_sums(copy)
    refused(code, "audit", copy, status=3)


def relock(folder, old, new):
    lock, stored = folder / "lock.json", folder / "report.json"
    before = hashlib.sha256(lock.read_bytes()).hexdigest()
    assert old in lock.read_text()
    lock.write_text(lock.read_text().replace(old, new, 1))
    after = hashlib.sha256(lock.read_bytes()).hexdigest()
    stored.write_text(stored.read_text().replace(before, after))
    renew_sums(folder)


def test_a_result_of_today_cannot_borrow_the_rules_of_format_1(tmp_path):
    out = run(protocol(tmp_path), tmp_path / "out")
    assert "luck" not in " ".join(answer("audit", out)["not_checked"])
    assert "luck" in " ".join(answer("audit", SAMPLE)["not_checked"])
    relock(out, '"format": 2', '"format": 1')
    assert "format 1" in refused("lock_mismatch", "audit", out, status=3)


def test_changed_rules_and_a_later_format_are_named(tmp_path):
    out = run(protocol(tmp_path), tmp_path / "out")
    lock = json.loads((out / "lock.json").read_text())
    now = lock["rules"]["agent random"]
    relock(out, f'"agent random": {now}', '"agent random": 9')
    refused("lock_mismatch", "audit", out, status=3)
    relock(out, lock["build"]["source_sha256"], "0" * 64)
    relock(out, lock["build"]["release"], "0.0.1")
    done = echoexam("audit", out, "--json", status=4)
    assert f"agent random had rules 9 in this result and has rules {now} now" in done.stderr
    assert "release 0.0.1" in done.stderr
    levels = json.loads(done.stdout)["levels"]
    assert (levels["figures"], levels["replay"]) == (True, False)
    relock(out, '"format": 2', '"format": 3')
    refused("format_unknown", "audit", out, status=4)


def test_an_agent_of_earlier_rules_is_replayed_but_not_rerun(tmp_path):
    sample = ROOT / "tests/samples/result-graph-1"
    for flags in ([], ["--rerun"]):
        audit = answer("audit", sample, *flags)
        levels = audit["levels"]
        assert audit["sound"]
        assert audit["evidence_sha256"] == report(sample)["evidence_sha256"]
        assert (levels["episodes_replayed"], levels["episodes_rerun"]) == (4, 2)
        notes = "\n".join(audit["not_checked"])
        assert "agent graph, which could not be rerun: it had rules 1" in notes
        assert "--rerun" not in notes
    answer("audit", sample, "--self-test")

    copy = shutil.copytree(sample, tmp_path / "copy")
    relock(copy, '"world corridor": 1', '"world corridor": 9')
    refused("rules_changed", "audit", copy, status=4)


def test_an_audits_receipt_keeps_the_members_of_the_stored_one(tmp_path):
    def holds(new, old):
        if isinstance(old, dict):
            return all(key in new and holds(new[key], old[key]) for key in old)
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return new == old

    stored = json.loads((ROOT / "tests/samples/audit-receipt.json").read_text())
    echoexam("audit", SAMPLE, "--rerun", "--receipt", tmp_path / "receipt.json")
    receipt = json.loads((tmp_path / "receipt.json").read_text())
    for worded in ("release", "checks", "not_checked"):
        assert type(receipt[worded]) is type(stored.pop(worded))
    assert holds(receipt, stored)
