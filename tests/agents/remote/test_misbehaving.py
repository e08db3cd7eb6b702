"""Agents that misbehave, through the command. Each does so in its second episode of three, and
stops by itself soon after its limit, so a broken limit fails the test and not the machine."""

import json
import uuid

import pytest
from harness import echoexam, episodes, refused, report
from own_code import GRID, agent, bare_python, play, write_protocol
from processes import running_with

LIMITS = {"scratch_mib": 4, "output_kib": 128, "step_seconds": 120}
SHORT = {**GRID, "options": {"max_steps": 3}}

# The process after a failure is a new one, in which the count starts again.
COUNT = "episode = 0\ndef reset(self):\n    self.episode += 1"

FORKS = """
for _ in range(12):
    if os.fork() == 0:
        time.sleep(60)
        os._exit(0)
time.sleep(60)"""

CASES = {
    "prints": ("print('{\"v\":1}'); os.write(1, b'raw\\n')", {}, "", ""),
    "reads its input": ("assert sys.stdin.read() == ''", {}, "", ""),
    "waits for input": ("input()", {}, "agent_crashed", "EOFError"),
    "hangs": ("time.sleep(60)", {"step_seconds": 2}, "agent_timeout", "line 8 in act"),
    "spins": (
        "while time.process_time() < 9: pass",
        {"cpu_seconds": 1},
        "agent_cpu",
        "cpu_seconds",
    ),
    "raises": ("print('near'); 1 / 0", {}, "agent_crashed", 'agent.py", line 8, in act'),
    "segfaults": ("import ctypes; ctypes.string_at(0)", {}, "agent_crashed", "signal 11"),
    "calls exit": ("sys.exit(3)", {}, "agent_crashed", "SystemExit: 3"),
    "calls exit with 0": ("sys.exit(0)", {}, "agent_exited", "status 0"),
    "exits": ("os._exit(0)", {}, "agent_exited", "status 0"),
    "forks": (FORKS, {"processes": 1}, "agent_processes", "limits.processes is 1"),
    "forks too often": (FORKS, {"processes": 3}, "agent_processes", "limits.processes is 3"),
    "eats memory": (
        "[bytes(1 << 24) + b'x' for _ in range(40)]",
        {"memory_mib": 256},
        "agent_memory",
        "is 256",
    ),
    "fills the disk": ("open('/tmp/x', 'wb').write(bytes(1 << 24))", {}, "agent_scratch", "is 4"),
    "floods": ("for _ in range(4000): print('x' * 1000)", {}, "agent_output", "is 128"),
    "answers NaN": ("return float('nan')", {}, "illegal_action", "not a number"),
    "answers a list": ("return [0, 1]", {}, "illegal_action", "shape"),
    "answers nothing": ("return None", {}, "illegal_action", "not a number"),
    "answers a half": ("return 0.5", {}, "illegal_action", "not whole"),
    "answers 99": ("return 99", {}, "illegal_action", "bounds"),
}


def detail(folder):
    return "\n".join(failure["first"]["detail"] for failure in report(folder / "out")["failures"])


@pytest.mark.parametrize("name", CASES)
def test_a_failure_is_named_and_the_run_goes_on(tmp_path, name):
    deed, limits, code, words = CASES[name]
    mark = uuid.uuid4().hex
    act = "if self.episode == 2:\n    " + deed.strip().replace("\n", "\n    ") + "\nreturn 0"
    # The interpreter's path is in the command line of each of the agent's processes.
    arm = {"limits": {**LIMITS, **limits}, "interpreter": bare_python(tmp_path / mark)}
    if code == "illegal_action":
        del arm["interpreter"]  # with NumPy, the host answers in frames where it can
    rows = play(tmp_path, agent(act, more=COUNT), arm, SHORT, episodes=3)
    assert [row["failure"] for row in rows] == ["", code, ""]
    assert rows[2]["steps"] == "3"
    assert words in detail(tmp_path)
    assert not running_with(mark)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("[0.5]", None),
        ("[float('nan')]", "NaN"),
        ("[[0.5]]", "the shape is (1, 1), not (1,)"),
        ("'left'", "not an array of numbers"),
        ("[2.5]", "bounds"),
    ],
)
def test_a_continuous_action_is_checked(tmp_path, answer, words):
    world = {"gymnasium": "Pendulum-v1", "max_steps": 2}
    (row,) = play(tmp_path, agent(f"return {answer}"), world=world, episodes=1)
    assert row["failure"] == ("illegal_action" if words else "")
    assert (words or "") in detail(tmp_path)


ANSWER = """read line; echo '{"v":1,"ack":0}'; read line; """


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("""echo '{"v":1,"ack":1,"actions":[0]}'; read line""", ""),
        ("""echo '{"v":1,"ack":1}'; read line""", "illegal_action"),
        ("""echo '{"v":1,"ack":1,"actions":[NaN]}'""", "agent_bad_answer"),
        ("""echo '{"v":1,"ack":2,"actions":[0]}'""", "agent_bad_answer"),
        ("echo thinking", "agent_bad_answer"),
        ("printf %04000000d 0", "agent_line_too_long"),
        ("exit 9", "agent_crashed"),
    ],
)
def test_a_program_is_held_to_the_wire(tmp_path, script, code):
    world = {**GRID, "options": {"max_steps": 1}}
    arms = {"mine": {"command": ["sh", "-c", ANSWER + script]}}
    echoexam("run", write_protocol(tmp_path, arms, world, episodes=1), "--out", tmp_path / "out")
    assert [row["failure"] for row in episodes(tmp_path / "out")] == [code]


@pytest.mark.parametrize(
    ("source", "arm", "code", "words"),
    [
        ("import helper", {}, "agent_crashed", 'declares in "files"'),
        ("def broken(:", {}, "agent_crashed", "SyntaxError"),
        ("class Policy: pass", {}, "agent_crashed", "its classes are: Policy"),
        (agent(init="raise ValueError('no weights')"), {}, "agent_crashed", "no weights"),
        ("class Agent: pass", {}, "agent_crashed", "must take (observation_space, action_space"),
        (agent(init="len(1)"), {}, "agent_crashed", "line 5, in __init__"),
        (agent(init="open('log', 'w')"), {}, "agent_crashed", "Only /tmp can be written"),
        (
            "import multiprocessing as m; m.Lock()",
            {"limits": {"processes": 1}},
            "agent_crashed",
            "limits.processes",
        ),
        (agent().replace("reward", "greedy=True"), {}, "agent_crashed", "`greedy` would lose"),
        (agent().replace("seed", "rate=0.1"), {}, "agent_crashed", "put `seed` in its place"),
        (agent().replace("reward", "reward, done"), {}, "agent_crashed", "left for `done`"),
        (agent(), {"batch": 2}, "agent_crashed", "has no act_batch"),
        (agent(top="time.sleep(60)"), {"limits": {"startup_seconds": 0.2}}, "agent_timeout", "0.2"),
        (agent(), {"python": "agent.py"}, "bad_reference", "file.py:Name"),
        (agent(), {"files": ["."]}, "private_path_shown", "a folder of its own"),
        (agent(), {"limits": {"memory": 9}}, "unknown_key", "memory_mib"),
        (agent(), {"variables": {"SIZE": 9}}, "wrong_type", "double quotes"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_agent_that_cannot_start_stops_the_run(tmp_path, source, arm, code, words):
    arms = {"mine": {"python": "agent.py:Agent", **arm}}
    protocol = write_protocol(tmp_path, arms, files={"agent.py": source, "helper.py": ""})
    assert words in refused(code, "run", protocol, "--out", tmp_path / "out")
    assert not (tmp_path / "out/report.json").exists()


def test_the_limits_in_force_are_recorded(tmp_path):
    play(tmp_path, agent(), {"limits": {"memory_mib": 1234}}, SHORT)
    assert '"memory_mib": 1234' in json.dumps(report(tmp_path / "out"))


def test_a_crash_counts_against_the_claim_on_either_side_and_is_shown(tmp_path):
    def examine(name, mine, theirs):
        sources = {"a.py": agent(mine, more=COUNT), "b.py": agent(theirs, more=COUNT)}
        python = bare_python(tmp_path / "env")
        arms = {key: {"python": f"{key}.py:Agent", "interpreter": python} for key in "ab"}
        margin = {"margin": 2, "metric": "success", "arm": "a", "is": "at_least", "than": "b"}
        claims = [{"name": "always wins", "require": [margin]}]
        protocol = write_protocol(tmp_path / name, arms, GRID, sources, claims=claims)
        out = tmp_path / name / "out"
        return echoexam("run", protocol, "--out", out, status=int(name != "sound")).stdout, out

    wins = "return 1 if observation['image'][3][5][0] == 2 else 2"
    crash = "assert self.episode == 1, 'tired'\n"
    examine("sound", wins, "return 0")
    for case in (("mine", crash + wins, "return 0"), ("theirs", wins, crash + "return 0")):
        said, out = examine(*case)
        assert "AssertionError: tired" in said
        assert "AssertionError: tired" in (out / "report.html").read_text()
