"""The echo object, the quotas and the record, on the corridor."""

import hashlib

import pytest
from harness import echoexam, episodes, refused
from programs import Run, showing, write_protocol


def test_perception_follows_the_player(tmp_path):
    program = showing(
        "echo.changes()['cells']",
        "[o for o in echo.objects() if o['color'] == 9]",
        "echo.execute([4, 4, 4])['executed']",
        "echo.changes()['moved']",
        "[h for h in echo.agency() if h['color'] == 9]",
        "echo.execute([3, 3, 3, 3, 3], stop_if_unchanged=True)['stopped']",
        "[c for c in echo.contacts() if c['by'] == 9 and c['color'] == 1]",
        "{**(seen := echo.observe()), 'frame': seen['frame'][31][:8]}",
    )
    cells, [player], executed, [moved], [follower], stopped, [wall], seen = Run(
        tmp_path, script=[program]
    ).printed()
    assert (cells, executed, stopped) == (0, 3, "unchanged")
    assert (player["box"], player["size"]) == ([31, 1, 31, 1], 1)
    assert (moved["x"], moved["dx"], moved["dy"], moved["shape"]) == (4, 1, 0, player["shape"])
    assert [follower[key] for key in ("action", "dx", "seen", "of")] == [4, 1, 3, 3]
    assert (wall["effect"], wall["seen"]) == ("blocked", 1)
    assert seen["frame"] == [1, 9, 0, 0, 0, 0, 14, 1]
    assert (seen["terminal"], seen["available_actions"]) == (False, [1, 2, 3, 4])
    assert seen["quotas_left"] == {"episode_actions": 1993, "program_actions": 249}


def test_plan_uses_its_own_numbers_and_abstains(tmp_path):
    calls = {
        "[[0, 1, 0], [0, 0, 0]], [0, 0], (0, 2)": "found",
        "[[0] * 64] * 64, [0, 0], [0, 0], wall_colors={3}": "found",
        "[[0, 2, 0], [0, 1, 0]], [0, 0], [0, 2], wall_colors=[1, 2]": "no_path",
        "[[0, 0]], [0, 0], [0, 1]": "abstained",
        "[[0] * 65] * 64, [0, 0], [0, 1]": "abstained",
        "[[0] * 2000] * 2000, [0, 0], [0, 1]": "abstained",
        "[[0, 0], [0]], [0, 0], [0, 1]": "abstained",
        "[[0, 0], [0, 0]], [0, 0], [-1, 1]": "abstained",
    }
    plans = Run(tmp_path, script=[showing(*(f"echo.plan({call})" for call in calls))]).printed()
    assert [plan["status"] for plan in plans] == list(calls.values())
    assert (plans[0]["path"], plans[0]["arc_actions"]) == ([2, 1, 1, 0], [2, 4, 4, 1])
    assert plans[1]["path"] == []


def test_a_veto_takes_no_action(tmp_path):
    first = ["act(5)", "act(9)", "act('4')", "act(6, data={'x': 1, 'y': 1})", "act(4)"]
    script = [
        showing(
            *(f"echo.{call}['veto']" for call in first), "echo.execute([4] * 4)['results'][-1]"
        ),
        showing("echo.execute([4] * 3)['stopped']", "echo.act(0)['veto']"),
    ]
    run = Run(tmp_path, script=script, program_actions=3)
    *vetoes, spent, stopped, after_the_win = run.printed()
    assert vetoes == ["not_legal", "out_of_range", "out_of_range", "not_legal", None]
    assert (spent["ok"], spent["veto"]) == (False, "out_of_quota")
    assert (stopped, after_the_win) == ("terminal", "terminal")
    counts = ("program_requests", "physical_actions", "opening_resets", "vetoes", "stopped")
    assert [run.results[key] for key in counts] == [2, 5, 1, 6, "won"]


def test_the_episode_cap_is_exact(tmp_path):
    program = showing("echo.execute([3] * 99)['executed']")
    run = Run(tmp_path, world={"corridor": 5, "actions": 80}, script=[program])
    assert run.printed() == [80]
    assert (episodes(run.out)[0]["steps"], run.results["stopped"]) == ("80", "actions_spent")


def test_only_kept_source_outlives_a_program(tmp_path):
    script = [
        "import sys\nsecret = sys.secret = 1\necho.keep('def two(): return 2')",
        "import sys\n" + showing("['secret' in globals(), hasattr(sys, 'secret'), two()]"),
    ]
    run = Run(tmp_path, script=script)
    assert run.printed() == [[False, False, 2]]
    assert run.results["stopped"] == "script_ended"
    assert episodes(run.out)[0]["success"] == "0"
    echoexam("audit", run.out, "--rerun")


WIRE = "import os\nos.write(echo._call.__self__.output.fileno(), {})\necho.observe()"
MISDEEDS = {
    "raises": ("1 / 0", "program_error", {}),
    "loops": ("while True: pass", "program_cpu", {"cpu_seconds": 1, "step_seconds": 300}),
    "sleeps": ("import time\ntime.sleep(600)", "program_timeout", {"step_seconds": 3}),
    "keeps asking": ("while True: echo.act(7)", "program_timeout", {"step_seconds": 3}),
    "forks": ("import os\nwhile True: os.fork()", "program_processes", {}),
    "floods": ("while True: print('x' * 999)", "program_output", {}),
    "eats": ("a = []\nwhile True: a.append(bytearray(1 << 24))", "program_memory", {}),
    "opens": ("try: open('/etc/passwd')\nexcept BaseException: pass", "program_file", {}),
    "connects": ("import socket\nsocket.socket()", "program_socket", {}),
    "scribbles": (WIRE.format(r"b'hello\n'"), "program_bad_answer", {}),
    "rambles": (WIRE.format("b'x' * 10**6"), "program_line_too_long", {}),
    "boasts": ("echo._call('finish', outcome='won')", "program_bad_answer", {}),
    "leaves": ("import os\nos._exit(0)", "program_exited", {}),
}


@pytest.mark.parametrize("name", MISDEEDS)
def test_a_bad_program_is_named_and_its_actions_stand(tmp_path, name):
    source, outcome, limits = MISDEEDS[name]
    script = ["echo.act(4)\n" + source, "echo.execute([4] * 4)"]
    run = Run(tmp_path, script=script, limits=limits)
    assert [ending["outcome"] for ending in run.events("outcome")] == [outcome, "ok"]
    assert (run.results["stopped"], run.results["all_processes_ended"]) == ("won", True)
    assert run.results["program_errors"] == 1
    assert run.log.stat().st_size < 50_000


def test_a_program_file_as_windows_saves_it(tmp_path):
    source = "\ufefffor _ in range(5):  # é\r\n    echo.act(4)\r\n".encode()
    (tmp_path / "walk.py").write_bytes(source)
    results = Run(tmp_path, programs=["walk.py"]).results
    assert results["stopped"] == "won"
    hashes = {"walk.py": hashlib.sha256(source).hexdigest()}
    assert results["source_sha256"] == {"before": hashes, "after": hashes}

    (tmp_path / "walk.py").write_text("echo.act(4)", encoding="utf-16")
    refused("program_not_text", "run", tmp_path / "protocol.json", "--out", tmp_path / "again")


@pytest.mark.parametrize(
    ("code", "arm", "world"),
    [
        ("programs_unclear", {"agent": "programmer"}, None),
        ("programs_unclear", {"agent": "programmer", "script": ["1"], "model": {}}, None),
        ("agent_unsuited", {"agent": "graph"}, {"id": "MiniGrid-Empty-5x5-v0"}),
    ],
)
def test_an_arm_that_cannot_play_is_refused(tmp_path, code, arm, world):
    refused(code, "run", write_protocol(tmp_path, {"a": arm}, world), "--out", tmp_path / "out")
