"""An interruption is never an agent's failure. A terminal sends Ctrl-C to our process group; a
scheduler sends SIGTERM to every process of a job, and may reach a sandbox first."""

import contextlib
import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest
from harness import BUILD, COMMAND, echoexam, episodes, report
from own_code import GRID, agent, bare_python, write_protocol
from processes import running_with

# In its second episode it waits for as long as the file `hold` exists, under a name to be seen by.
WAITS = """
if self.episode == 2 and os.path.exists(self.hold):
    open("/proc/self/comm", "w").write(self.mark)
    for _ in range(6000):
        time.sleep(0.01)
return 0"""
FUNCTION = "import echoexam, sys; echoexam.run(sys.argv[2], sys.argv[4])"


def await_agent(process, mark):
    """Waits until this test's agent has taken that name. Gives its bubblewrap, above the holder."""
    while process.poll() is None:
        for path in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                _, name, _, parent, *_ = path.read_bytes().split()
                if name == f"({mark})".encode():
                    return int(Path(f"/proc/{int(parent)}/stat").read_text().split()[3])
        time.sleep(0.05)
    pytest.fail("the run ended first")


@pytest.mark.parametrize(
    ("start", "number", "status"),
    [
        ([COMMAND], signal.SIGINT, -signal.SIGINT),
        ([COMMAND], signal.SIGTERM, 4),
        ([sys.executable, "-c", FUNCTION], signal.SIGINT, -signal.SIGINT),
    ],
    ids=["command", "scheduler", "function"],
)
def test_an_interrupted_run_resumes_with_no_failure(tmp_path, start, number, status):
    mark = uuid.uuid4().hex[:15]
    python = bare_python(tmp_path / mark)
    hold = Path(python).with_name("hold")
    source = agent(
        WAITS,
        f"self.episode, self.hold, self.mark = 0, '{hold}', '{mark}'",
        "def reset(self):\n    self.episode += 1",
    )
    arm = {"python": "agent.py:Agent", "interpreter": python, "limits": {"step_seconds": 300}}
    world = {**GRID, "options": {"max_steps": 3}}
    protocol = write_protocol(tmp_path, {"mine": arm}, world, {"agent.py": source}, episodes=3)
    echoexam("run", protocol, "--out", tmp_path / "whole")

    hold.touch()
    words = ["run", protocol, "--out", tmp_path / "cut"]
    variables = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
    with subprocess.Popen(
        [*start, *words],
        env=variables,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        launcher = await_agent(process, mark)
        os.kill(launcher if number == signal.SIGTERM else -process.pid, number)
    assert process.returncode == status
    assert not running_with(mark) and not (tmp_path / "cut/report.json").exists()

    hold.unlink()
    echoexam(*words, "--resume")
    assert [row["failure"] for row in episodes(tmp_path / "cut")] == [""] * 3
    whole, cut = (report(tmp_path / name)["evidence_sha256"] for name in ("whole", "cut"))
    assert whole == cut


def test_time_spent_suspended_is_no_time_out(tmp_path):
    """Ctrl-Z stops us for longer than the agent may take, and it answers meanwhile."""
    mark = uuid.uuid4().hex[:15]
    python = bare_python(tmp_path / "env")
    go = Path(python).with_name("go")
    source = agent(f"""
        open("/proc/self/comm", "w").write("{mark}")
        for _ in range(6000):
            if os.path.exists("{go}"):
                return 0
            time.sleep(0.01)""")
    arm = {"python": "agent.py:Agent", "interpreter": python, "limits": {"step_seconds": 4}}
    world = {**GRID, "options": {"max_steps": 1}}
    protocol = write_protocol(tmp_path, {"mine": arm}, world, {"agent.py": source}, episodes=1)
    with subprocess.Popen([COMMAND, "run", protocol, "--out", tmp_path / "out"]) as process:
        await_agent(process, mark)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.5)
        go.touch()
        time.sleep(4)
        process.send_signal(signal.SIGCONT)
    assert [row["failure"] for row in episodes(tmp_path / "out")] == [""]
