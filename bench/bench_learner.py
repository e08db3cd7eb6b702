"""The learner: its speed and memory, what `life` takes, and how fast it learns each family.

Speed is by the CPU time of a whole command that learns one world from nothing, beside the same
command with the random agent. The families are played on development seeds. Given the folder of a
run of `life-alone`, it prints only the families and the mazes of that run.
"""

import csv
import json
import re
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import gymnasium
import minigrid  # noqa: F401
from measure import COMMAND, Cost, cost_of, heading, show

TIMED = [
    "MiniGrid-DoorKey-8x8-v0",
    "MiniGrid-MemoryS13-v0",
    "MiniGrid-ObstructedMaze-Full-v1",
    "BabyAI-PutNextLocal-v0",
    "BabyAI-BossLevel-v0",
]
FLAWED = [f"MiniGrid-ObstructedMaze-{name}-v0" for name in ("2Dlhb", "1Q", "2Q", "Full")]
BABYAI_FAMILIES = {
    "BossLevel": "Boss",
    "Synth": "Synth",
    "GoToSeq": "GoToSeq",
    "GoTo": "GoTo",
    "PutNext, MoveTwoAcross": "PutNext|MoveTwo",
    "Open two doors": "OpenTwo|OpenRedBlue|DoorsOrder",
    "Open, ActionObjDoor": "Open|ActionObj",
    "Unlock, KeyCorridor, KeyInBox": "Unlock|Key",
    "Pickup, FindObj, OneRoom": "",
}
LATE = 200
Episodes = list[dict[str, str]]


def run(scratch: Path, protocol: object, *options: object) -> tuple[Cost, Any]:
    out = scratch / "run"
    shutil.rmtree(out, ignore_errors=True)
    cost = cost_of(COMMAND, "run", protocol, "--out", out, *options, statuses=(0, 1))
    return cost, json.loads((out / "report.json").read_text())


def rate(scratch: Path, world: str, agent: str) -> tuple[float, float]:
    path = scratch / "protocol.json"
    arms = {agent: {"agent": agent}}
    document = {"format": 1, "worlds": {world: {"id": world}}, "arms": arms}
    path.write_text(json.dumps(document | {"blocks": 5, "episodes": 300}))
    cost, report = run(scratch, path, "--jobs", 1)
    return report["costs"]["steps"] / cost.cpu_seconds, cost.peak_mib


def family_of(world: str) -> str:
    suite, name = world.split("-")[:2]
    if suite == "MiniGrid":
        return re.sub(r"S\d.*|\d$", "", name).replace("Dynamic", "Dynamic-Obstacles")
    return "BabyAI " + next(key for key, part in BABYAI_FAMILIES.items() if re.search(part, name))


def cost_to_learn(cell: Episodes) -> tuple[float, float]:
    """The steps and deaths until its tenth win in a row."""
    steps = deaths = streak = 0.0
    for row in cell:
        steps += float(row["steps"])
        deaths += float(row["died"])
        streak = (streak + 1) * float(row["success"])
        if streak == 10:
            return steps, deaths
    return float("inf"), deaths


def has_solution(maze: Any) -> bool:
    """Whether the ball can be reached with every key that can, if all else is moved away."""
    keys: set[str] = set()
    reached, size = {tuple(maze.agent_pos)}, -1
    while size < len(reached) + len(keys):
        size = len(reached) + len(keys)
        for x, y in list(reached):
            for place in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                thing = maze.grid.get(*place)
                locked = getattr(thing, "is_locked", False) and thing.color not in keys
                if thing and thing.contains:
                    keys.add(thing.contains.color)
                if not locked and not (thing and thing.type == "wall"):
                    reached.add(place)
    return tuple(maze.obj.cur_pos) in reached


def show_mazes(late: Episodes) -> None:
    for world in FLAWED:
        maze: Any = gymnasium.make(world).unwrapped
        rows = [row for row in late if row["world"] == world]
        unsolvable = lost = 0
        for row in rows:
            maze.reset(seed=int(row["seed"]))
            solvable = has_solution(maze)
            unsolvable += not solvable
            lost += solvable and not float(row["success"])
        show(world, f"{unsolvable} of {len(rows)} have no solution; it lost {lost} others")


def show_families(folder: Path) -> None:
    families: dict[str, dict[object, Episodes]] = defaultdict(lambda: defaultdict(list))
    with (folder / "episodes.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            if row["arm"] == "newborn":
                families[family_of(row["world"])][row["world"], row["block"]].append(row)
    show("family", "success, return, median steps and deaths to ten wins in a row")
    everything: Episodes = []
    for family, cells in families.items():
        late = [row for cell in cells.values() for row in cell[LATE:]]
        success, mean = (
            statistics.fmean(float(r[key]) for r in late) for key in ("success", "return")
        )
        steps, deaths = map(
            statistics.median, zip(*map(cost_to_learn, cells.values()), strict=True)
        )
        show(f"  {family}", f"{success:.1%}, {mean:.2f}, {steps:,.0f}, {deaths:.0f}")
        everything += late
    show_mazes(everything)


def measure(scratch: Path) -> None:
    for world in TIMED:
        (ours, peak), (peer, _) = (rate(scratch, world, agent) for agent in ("learner", "random"))
        figure = f"{ours:,.0f} = {ours / peer:.2f} of random's"
        show(f"{world}, steps a second", figure, "50,000", ours >= 50_000)
        show("  peak", f"{peak:.1f} MiB", "64 MiB", peak < 64)
    for protocol, limit in (("life-small", 60), ("life", 900)):
        cost, _ = run(scratch, protocol, "--jobs", 2)
        figure = f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of CPU"
        show(f"{protocol} on two cores", figure, f"{limit} s", cost.seconds < limit)
    alone = ("--set", 'arms={"newborn": {"agent": "learner"}}', "--set", "claims=[]")
    run(scratch, "life-alone", *alone)
    show_families(scratch / "run")


if __name__ == "__main__":
    heading("Learner")
    if sys.argv[1:]:
        show_families(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            measure(Path(temporary))
