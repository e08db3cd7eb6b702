"""MEMORIA-X from end to end: against bare minigrid, on two threads, audited, and ten times as long.

Ours is the wall time of the whole command: training, play, traces and report. The peer is the
unwrapped `minigrid` environment under random actions; only its `step` calls are timed, and each
family weighs as many steps as it has in the exam. ShiftTest is no MiniGrid family, so its steps are
charged at the fastest family's rate. Commands take turns, and the best of five counts.
"""

import json
import random
import shutil
import tempfile
import time
from pathlib import Path

import gymnasium
import minigrid  # noqa: F401 (registers the environments)
from measure import COMMAND, Cost, cost_of, heading, show

ROUNDS = 5
PEER_STEPS = 10_000
FAMILIES = {
    "distshift2": "MiniGrid-DistShift2-v0",
    "unlockpickup": "MiniGrid-UnlockPickup-v0",
    "dynobs16": "MiniGrid-Dynamic-Obstacles-16x16-v0",
}


def peer_rate(name: str) -> float:
    world = gymnasium.make(name).unwrapped
    world.reset(seed=0)
    actions = random.Random(0).choices(range(3 if "Dynamic" in name else 6), k=PEER_STEPS)
    seconds = 0.0
    for action in actions:
        start = time.perf_counter()
        _, _, terminated, truncated, _ = world.step(action)
        seconds += time.perf_counter() - start
        if terminated or truncated:
            world.reset()
    return PEER_STEPS / seconds


def run(out: Path, *options: object) -> Cost:
    shutil.rmtree(out, ignore_errors=True)
    # With other episodes than the published ones, the verdict may be red.
    return cost_of(COMMAND, "run", "memoria-x", "--out", out, *options, statuses=(0, 1))


def compare_with_minigrid(out: Path, seconds: float) -> None:
    rates = {family: peer_rate(name) for family, name in FAMILIES.items()}
    fastest = max(rates.values())
    results = json.loads((out / "report.json").read_text())["results"]
    cells = [(cell["world"].split("-")[0], cell["totals"]["steps"]) for cell in results]
    steps = sum(count for _, count in cells)
    peer = steps / sum(count / rates.get(family, fastest) for family, count in cells)
    ours = steps / seconds
    for family, rate in rates.items():
        show(f"minigrid, {family}, steps a second", f"{rate:,.0f}")
    show("the exam on one thread, steps a second", f"{ours:,.0f} ({seconds:.2f} s)")
    show("  over minigrid on the same families", f"{ours / peer:.0f}x", "100x", ours >= 100 * peer)
    show("  over minigrid on its fastest family", f"{ours / fastest:.0f}x")


def measure(out: Path) -> None:
    rounds = [
        (run(out, "--jobs", 2), run(out, "--jobs", 1), cost_of(COMMAND, "audit", out, "--jobs", 1))
        for _ in range(ROUNDS)
    ]
    two, one, audit = (min(costs, key=lambda c: c.seconds) for costs in zip(*rounds, strict=True))
    compare_with_minigrid(out, one.seconds)
    gain = one.seconds / two.seconds
    show("two threads over one", f"{gain:.2f}x", "1.7x", gain >= 1.7)
    share = audit.seconds / one.seconds
    show("the audit's time over the run's", f"{share:.2f}", "1", share <= 1)
    peak = max(cost.peak_mib for costs in rounds for cost in costs)
    show("peak memory of any of those", f"{peak:.1f} MiB", "64 MiB", peak < 64)

    long = run(out, "--jobs", 1, "--set", "episodes=500")
    growth = long.seconds / one.seconds
    show("ten times the episodes: time", f"{growth:.1f}x", "11x", growth <= 11)
    figure = f"{long.peak_mib:.1f} MiB against {one.peak_mib:.1f}"
    show("  peak memory", figure, "10% more", long.peak_mib <= 1.1 * one.peak_mib)


if __name__ == "__main__":
    heading("MEMORIA-X")
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch, "run"))
