"""SIM-3 on MuJoCo, as a user runs it."""

import hashlib
import json
import os
import shutil

from harness import echoexam, refused, report
from rooms import check_self_test, check_study
from second_auditor import check_evidence


def test_the_study_is_green_and_its_audit_rejects_the_nine_mutants(tmp_path):
    echoexam("preflight", "sim3", "--out", tmp_path / "lock.json")
    echoexam("run", "sim3", "--lock", tmp_path / "lock.json", "--out", tmp_path / "run")
    check_study(tmp_path / "run", "MuJoCo", contact_steps=478, rest_error_mm=0.004)
    result = report(tmp_path / "run")
    assert result["grade"] == "locked"
    check_evidence(tmp_path / "run")
    ticks = "".join(f'{{"seq":{n},"sim_time_ns":{n * 10**6},"v":1}}\n' for n in range(1001))
    transcripts = {run["transcript_sha256"] for run in result["study"]["runs"][:48]}
    assert transcripts == {hashlib.sha256(ticks.encode()).hexdigest()}

    # An audit needs no backend.
    without = {**os.environ, "ECHOEXAM_MUJOCO": str(tmp_path / "absent")}
    audit = echoexam("audit", tmp_path / "run", "--self-test", "--json", env=without)
    check_self_test(json.loads(audit.stdout))
    refused("backend_missing", "audit", tmp_path / "run", "--replay", status=4, env=without)
    audit = echoexam("audit", tmp_path / "run", "--replay", "--json")
    assert json.loads(audit.stdout)["levels"]["episodes_replayed"] == 72


def test_episodes_that_are_cut_short_are_red(tmp_path):
    echoexam("run", "sim3", "--set", "step_limit=10", "--out", tmp_path / "run", status=1)
    groups = report(tmp_path / "run")["study"]["groups"]
    assert (groups["physics"]["state"], groups["isolation"]["state"]) == ("fail", "not_run")
    assert groups["mutants"]["state"] == "pass"
    assert "isolation, room 0, run 1: not_run" in (tmp_path / "run/report.html").read_text()


def test_the_study_keeps_its_shape(tmp_path):
    for change in ["episodes=3", "worlds.renamed.drop=plain", "worlds.second.backend=gazebo"]:
        refused("study_unsuited", "run", "sim3", "--set", change, "--out", tmp_path / "run")


def test_without_a_backend_nothing_is_measured(tmp_path):
    run = ["run", "sim3", "--out", tmp_path / "run"]
    absent = {
        **os.environ,
        "ECHOEXAM_MUJOCO": str(tmp_path / "x"),
        "ECHOEXAM_GAZEBO": str(tmp_path),
    }
    assert "ECHOEXAM_MUJOCO" in refused("backend_missing", *run, status=4, env=absent)
    message = refused("backend_missing", *run, "--set", "backend=gazebo", status=4, env=absent)
    assert "scripts/backends/gazebo" in message
    shutil.copy(__file__, tmp_path / "x")
    assert "cannot load MuJoCo" in refused("backend_no_ready", *run, status=4, env=absent)
    assert not (tmp_path / "run").exists()
