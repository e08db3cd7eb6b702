"""A whole `echoexam run`, with default options, over the plain loop that it replaces.

    bench_exam.py [--scale 0.1] [--rounds 1] [ROW...]

Both sides are whole processes, imports included, with the same interpreter, policy and number of
episodes, and one thread for NumPy and PyTorch. They take turns, and the quickest of each counts.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import COMMAND, ROOT, Cost, cost_of, heading, show

TOOLS = Path(os.environ.get("ECHOEXAM_TOOLS", Path.home() / ".cache/echoexam"))
Entry = dict[str, Any]


@dataclass(frozen=True)
class Row:
    title: str
    target: float
    backend: str | None  # the script of scripts/backends whose interpreter it needs
    episodes: int  # of a block
    protocol: Entry
    rounds: int = 2


def own(world: Entry, policy: str, **more: object) -> Entry:
    arm = {"python": f"agents.py:{policy}", **more}
    return {"worlds": {"world": world}, "arms": {"arm": arm}, "blocks": 10}


PONG = {
    "gymnasium": "ale_py:ALE/Pong-v5",
    "arguments": {"obs_type": "grayscale"},
    "wrappers": [{"python": "screens.py:shrink"}],
    "max_steps": 750,
}
CHECKPOINTS = {
    "worlds": ["CartPole-v1", "Acrobot-v1", "Pendulum-v1", "MountainCar-v0"],
    "arms": {
        name: {
            "sb3": name.upper(),
            "checkpoint": name + "/{world}/{replicate}.zip",
            "replicates": 5,
        }
        for name in ("ppo", "a2c")
    },
    "blocks": 1,
}
GRID = own({"id": "MiniGrid-DoorKey-8x8-v0"}, "Walker", batch=1024)
ROWS = {
    "cartpole": Row("CartPole", 3, None, 40, own({"gymnasium": "CartPole-v1"}, "Balance")),
    "cheetah": Row("HalfCheetah", 1.2, "suites", 8, own({"gymnasium": "HalfCheetah-v5"}, "Gait")),
    "pong": Row("Pong at 84x84x4", 0.8, "suites", 2, own(PONG, "Paddle")),
    "minigrid": Row("MiniGrid in batches of 1,024", 1.5, None, 2048, GRID),
    "sb3": Row("40 checkpoints of Stable-Baselines3", 0.8, "learning", 20, CHECKPOINTS, rounds=1),
}


def interpreter_of(row: Row) -> str:
    if not row.backend:
        return sys.executable
    subprocess.run([ROOT / "scripts/backends" / row.backend], check=True)
    return str(TOOLS / row.backend / "bin/python")


def lay_out(row: Row, scale: float, python: str) -> None:
    """Fills the working folder."""
    shutil.copytree(ROOT / "bench/exam", ".", dirs_exist_ok=True)
    width = max(arm.get("batch", 1) for arm in row.protocol["arms"].values())
    episodes = width * max(1, round(scale * row.episodes / width))
    seeds = {"first": 0, "block_stride": episodes}
    protocol = {"format": 1, "title": row.title, "episodes": episodes, "seeds": seeds}
    Path("protocol.json").write_text(json.dumps(protocol | row.protocol))
    if row.protocol is CHECKPOINTS:
        cost_of(python, "save.py")


def quickest(costs: list[Cost]) -> Cost:
    return min(costs, key=lambda cost: cost.seconds)


def compare(row: Row, scale: float, rounds: int) -> None:
    python = interpreter_of(row)
    loops, exams = [], []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        lay_out(row, scale, python)
        path = f"PATH={Path(python).parent}:{os.environ['PATH']}"
        for number in range(rounds):
            loops.append(cost_of("env", "OMP_NUM_THREADS=1", python, "loops.py"))
            exams.append(cost_of("env", path, COMMAND, "run", "protocol.json", "--out", number))
        single = row.protocol is not CHECKPOINTS and row.protocol is not GRID
        floor = cost_of("env", "OMP_NUM_THREADS=1", python, "relay.py") if single else None
        report = json.loads(Path("0/report.json").read_text())
        loop_steps = int(Path("steps").read_text())
    steps = report["costs"]["steps"]
    # evaluate_policy seeds its episodes in another way, so they need not be exactly as long.
    if report["failures"] or (steps != loop_steps and row.protocol is not CHECKPOINTS):
        raise SystemExit(f"{row.title}: {steps} steps against {loop_steps}; {report['failures']}")
    loop, exam = quickest(loops), quickest(exams)
    ratio = exam.seconds / loop.seconds
    figure = f"{exam.seconds:.2f} / {loop.seconds:.2f} s = {ratio:.2f}"
    show(row.title, figure, str(row.target), ratio <= row.target)
    if floor:
        ratio = floor.seconds / loop.seconds
        show("  a bare relay, for a floor", f"{floor.seconds:.2f} s = {ratio:.2f}")
    show("  in steps", f"{steps:,} / {loop_steps:,}")
    ratio = exam.cpu_seconds / loop.cpu_seconds
    show("  in processor time", f"{exam.cpu_seconds:.2f} / {loop.cpu_seconds:.2f} s = {ratio:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--scale", type=float, default=1, help="of the episodes")
    parser.add_argument("--rounds", type=int)
    options = parser.parse_args()
    os.environ["PYTHONPATH"] = str(ROOT / "build/python")
    heading("An exam over the loop that it replaces")
    for name in options.rows or ROWS:
        compare(ROWS[name], options.scale, options.rounds or ROWS[name].rounds)
