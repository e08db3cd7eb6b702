"""Small exams for the tests of runs and audits, and ways to stop and to forge them."""

import contextlib
import hashlib
import json
import subprocess
import time
from pathlib import Path

import pytest
from harness import COMMAND, echoexam, report, save
from own_code import bare_python

# What it does depends on every reward of the cell so far, and on its own generator.
LEARNER = """
import random

class Agent:
    def __init__(self, observation_space, action_space, seed):
        self.draw, self.weights, self.last = random.Random(seed), [1.0, 1.0, 2.0], 0

    def act(self, observation, reward):
        self.last = self.draw.choices(range(3), self.weights)[0]
        self.weights[self.last] += 0.01
        return self.last

    def end(self, observation, reward, terminated, truncated):
        self.weights[self.last] += 5 * reward
"""
# It takes little CPU and enough time to be stopped in the middle.
SLOW_LEARNER = "import time\n" + LEARNER + "        time.sleep(0.02)\n"
CLAIM = {"test": "wilcoxon", "metric": "success", "arm": "mine", "is": "greater", "than": "chance"}
GAP = {"board": "MiniGrid-LavaGapS5-v0"}


@pytest.fixture(scope="module", autouse=True)
def quick_python(tmp_path_factory):
    """Makes `python3` one with no NumPy, which starts and is hashed in a fraction of the time."""
    python = Path(bare_python(tmp_path_factory.mktemp("venv")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(python.parent), prepend=":")
        yield


def protocol(folder, **changes):
    """Built-in agents only. The claim holds."""
    document = {
        "format": 1,
        "worlds": {"gap": GAP},
        "arms": {"mine": {"agent": "prior"}, "chance": {"agent": "random"}},
        "blocks": 7,
        "episodes": 3,
        "claims": [{"name": "beats chance", "require": [CLAIM]}],
    }
    folder.mkdir(exist_ok=True)
    return save(folder / "protocol.json", document | changes)


def own_protocol(folder, source=LEARNER, arm=None, **changes):
    """One Python agent, and no claim."""
    arms = {"mine": {"python": "agent.py:Agent", **(arm or {})}}
    worlds = {"gap": {"id": GAP["board"]}}
    path = protocol(
        folder, **{"worlds": worlds, "arms": arms, "blocks": 1, "claims": [], **changes}
    )
    (folder / "agent.py").write_text(source)
    return path


def evidence(folder):
    return report(folder)["evidence_sha256"]


def run(path, out, *options, **keywords):
    echoexam("run", path, "--out", out, *options, **keywords)
    return out


def answer(*arguments, **keywords):
    return json.loads(echoexam(*arguments, "--json", **keywords).stdout)


def stored_bytes(folder, part="traces"):
    total = 0
    for path in (folder / part).glob("*"):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


@contextlib.contextmanager
def running(*arguments, until):
    """The command in the background, once `until()` holds or it has ended. It is then killed."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([COMMAND, *map(str, arguments)], text=True, **pipes) as process:
        try:
            deadline = time.monotonic() + 300
            while process.poll() is None and not until():
                assert time.monotonic() < deadline
                time.sleep(0.001)
            yield process
        finally:
            process.kill()


def kill_repeatedly(arguments, out, size, kills, draw, seconds=0.05, timed=0.2):
    """Kills a run at random: a share `timed` within `seconds` of its start, and the rest as its
    traces grow towards `size` bytes. It may finish first. Returns how many kills hit it."""
    for hits, mark in enumerate(sorted(draw.randrange(size * 3 // 4) for _ in range(kills))):
        deadline = time.monotonic() + (draw.uniform(0, seconds) if draw.random() < timed else 300)
        goal = max(mark, stored_bytes(out) + 1)

        def due(deadline=deadline, goal=goal):
            return time.monotonic() > deadline or stored_bytes(out) >= goal

        with running(*arguments, "--out", out, "--resume", until=due) as process:
            assert process.poll() in (None, 0), process.communicate()
        if process.returncode == 0:
            return hits
    return kills


def renew_sums(folder):
    """Makes SHA256SUMS fit the files again, as a forger would."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    lines = [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(folder)}\n"
        for path in paths
        if path.name != "SHA256SUMS"
    ]
    (folder / "SHA256SUMS").write_text("".join(lines))


@contextlib.contextmanager
def editing(path):
    document = json.loads(path.read_text())
    yield document
    save(path, document)


class Exam:
    """A protocol with its lock and its seal."""

    def __init__(self, path, *seal_options):
        self.path, self.folder = path, path.parent
        self.lock, self.seal = self.folder / "exam.lock", self.folder / "exam.seal"
        echoexam("preflight", path, "--out", self.lock)
        self.commitment = self.new_seal(self.seal, *seal_options)

    def new_seal(self, seal, *options):
        return answer("seal", "new", seal, "--lock", self.lock, *options)["commitment"]

    def command(self, out, *options, seal=None):
        sealed = ("--lock", self.lock, "--seal", seal or self.seal)
        return ("run", self.path, *sealed, "--out", self.folder / out, *options)

    def state(self, seal=None):
        return answer("seal", "status", seal or self.seal)["state"]
