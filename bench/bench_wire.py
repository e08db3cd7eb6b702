"""What the sandbox and the wire cost. Our side is always a whole `echoexam run`, start-up, traces
and report included."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from measure import COMMAND, PROGRAMS, ROOT, Cost, cost_of, heading, show

POLICIES = ROOT / "bench/wire/policies.py"
PEER = PROGRAMS / "wire_peer"
GRID = "MiniGrid-DoorKey-8x8-v0"
ROUNDS = 3
PLACES = (("on one core", 1), ("on any core", None))
Entry = dict[str, Any]


def examine(world: Entry, arm: Entry, episodes: int) -> tuple[int, Cost]:
    """The steps that a run played, and what it cost."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(POLICIES, folder)
        shutil.copy(PEER, folder)
        protocol = {
            "format": 1,
            "title": "Benchmark",
            "worlds": {"world": world},
            "arms": {"arm": arm},
            "blocks": 1,
            "episodes": episodes,
            "seeds": {"first": 0, "block_stride": episodes},
        }
        (folder / "protocol.json").write_text(json.dumps(protocol))
        cost = cost_of(COMMAND, "run", folder / "protocol.json", "--out", folder / "out")
        with (folder / "out/episodes.csv").open() as table:
            rows = list(csv.DictReader(table))
    if any(row.get("failure") for row in rows):
        raise SystemExit(f"the agent failed: {arm}")
    return sum(int(row["steps"]) for row in rows), cost


def our_rate(world: Entry, arm: Entry, episodes: int) -> float:
    steps, cost = examine(world, arm, episodes)
    return steps / cost.seconds


def plain_rate(name: str, episodes: int) -> float:
    command = [sys.executable, str(POLICIES), name, str(episodes)]
    variables = {**os.environ, "OMP_NUM_THREADS": "1"}
    steps, seconds = subprocess.check_output(command, env=variables).split()[-2:]
    return int(steps) / float(seconds)


def python_entry(kind: str, name: str, **more: object) -> Entry:
    return {kind: f"policies.py:{name}", "interpreter": sys.executable, **more}


@contextmanager
def on_cores(count: int | None) -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:count])
    yield
    os.sched_setaffinity(0, cores)


def round_trips() -> None:
    for name, cores in PLACES:
        bare, ours = 0.0, 0.0
        with on_cores(cores):
            for _ in range(ROUNDS):
                bare = max(bare, 64000 / cost_of(PEER, 64000).seconds)
                ours = max(ours, our_rate({"id": GRID}, {"command": ["./wire_peer"]}, 100))
        figure = f"{ours:,.0f} / {bare:,.0f} a second = {ours / bare:.2f}"
        show(f"C agent's steps / bare round trips, {name}", figure, "1/3", ours >= bare / 3)


def batches() -> None:
    plain = max(plain_rate(GRID, 8) for _ in range(ROUNDS))
    arm = python_entry("python", "Linear", batch=512)
    ours = max(our_rate({"id": GRID}, arm, 2048) for _ in range(ROUNDS))
    figure = f"{ours:,.0f} / {plain:,.0f} a second = {ours / plain:.0f}"
    show("act_batch steps / plain loop over minigrid", figure, "20", ours >= 20 * plain)


def images() -> None:
    world, arm = python_entry("gymnasium", "Frames"), python_entry("python", "Convolutional")
    for name, cores in PLACES:
        with on_cores(cores):
            plain = 1e6 / max(plain_rate("frames", 4) for _ in range(ROUNDS))
            # Taking a short run from a long one leaves out the start of four interpreters.
            short, long = (
                min(examine(world, arm, episodes)[1].seconds for _ in range(ROUNDS))
                for episodes in (1, 13)
            )
        ours = 1e6 * (long - short) / (12 * 250)
        share = 1 - plain / ours
        figure = f"{ours - plain:.0f} of {ours:.0f} us a step = {share:.0%}"
        show(f"84x84x4, DQN's network: all that we add, {name}", figure, "under half", share < 0.5)


def memory() -> None:
    world = {"id": "MiniGrid-Empty-5x5-v0", "options": {"max_steps": 2}}
    few, many = (
        examine(world, {"command": ["./wire_peer"]}, episodes)[1].peak_mib
        for episodes in (1000, 100000)
    )
    figure = f"{many:.1f} / {few:.1f} MiB"
    show("peak memory, 100,000 / 1,000 episodes", figure, "no growth", many <= few + 1)


if __name__ == "__main__":
    heading("The sandbox and the wire")
    round_trips()
    batches()
    images()
    memory()
