"""The relational memory: its speed against the explorer's, its learning curve, and loading files.

Speed is by the CPU time of whole commands that differ only in their one arm, over the four
families of MEMORIA-X under both regimes; they take turns, and the best of three counts. The curve
trains ten memories for each length of the curriculum, and examines them on development seeds.
"""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from measure import COMMAND, ROOT, Cost, cost_of, heading, show

TRANSFER = json.loads((ROOT / "protocols/transfer.json").read_text())
DEVELOPMENT = {"first": 2_500_000, "block_stride": 1000}


def run(scratch: Path, **changes: object) -> tuple[Cost, Any]:
    protocol, out = scratch / "protocol.json", scratch / "run"
    protocol.write_text(json.dumps({**TRANSFER, "claims": [], "seeds": DEVELOPMENT, **changes}))
    shutil.rmtree(out, ignore_errors=True)
    cost = cost_of(COMMAND, "run", protocol, "--out", out, "--jobs", 1)
    return cost, json.loads((out / "report.json").read_text())


def worlds_ending(*endings: str) -> dict[str, Any]:
    return {name: world for name, world in TRANSFER["worlds"].items() if name.endswith(endings)}


def rate(scratch: Path, agent: str, memory: str) -> float:
    cost, report = run(
        scratch,
        worlds=worlds_ending("-a1", "-a2"),
        training={memory: TRANSFER["training"][memory]},
        arms={memory: {"agent": agent, "memory": memory}},
        episodes=250,
    )
    return float(report["costs"]["steps"] / cost.cpu_seconds)


def compare_speed(scratch: Path) -> None:
    rounds = [
        (rate(scratch, "explorer", "learned"), rate(scratch, "relational", "relational"))
        for _ in range(3)
    ]
    theirs, ours = map(max, zip(*rounds, strict=True))
    show("explorer with its learned memory, steps a second", f"{theirs:,.0f}")
    show("relational", f"{ours:,.0f} = {ours / theirs:.2f} of that", "0.5", 2 * ours >= theirs)


def scores(report: Any) -> str:
    success, harm = (
        sum(cell["totals"][metric] for cell in report["results"]) / report["costs"]["episodes"]
        for metric in ("success", "harm")
    )
    return f"{success:.1%} success, {harm:.1%} harm"


def show_curve(
    scratch: Path, worlds: dict[str, Any], by_world: dict[str, str], lengths: list[int]
) -> None:
    _, report = run(scratch, worlds=worlds, training={}, arms={"new": {"agent": "relational"}})
    show("  with no memory", scores(report))
    for turns in lengths:
        _, report = run(
            scratch,
            worlds=worlds,
            training={
                name: {**TRANSFER["training"][name], "episodes": turns}
                for name in by_world.values()
            },
            arms={"relational": {"agent": "relational", "memory": {"by_world": by_world}}},
        )
        memories = [memory for blocks in report["memories"].values() for memory in blocks]
        deaths = sum(memory["totals"]["harm"] for memory in memories) / len(memories)
        show(f"  after {memories[0]['episodes']} episodes and {deaths:.1f} deaths", scores(report))


def load(path: Path, rows: int) -> Cost:
    previous = "0" * 64
    with path.open("w") as file:
        for i in range(rows):
            row = {"a": "ENTER", "h": i % 251, "i": i % 256, "o": "PASS", "prev": previous, "s": 13}
            previous = hashlib.sha256(json.dumps(row).encode()).hexdigest()
            print(json.dumps({**row, "sha": previous}), file=file)
    costs = [cost_of(COMMAND, "memory", "verify", path) for _ in range(3)]
    return min(costs, key=lambda cost: cost.seconds)


def measure(scratch: Path) -> None:
    compare_speed(scratch)
    show("learning curve, four families under new ids", "")
    show_curve(scratch, worlds_ending("-a2"), {"*": "relational"}, [1, 2, 5, 20])
    show("learning curve, eight universes at size 16", "")
    universes = worlds_ending("-16")
    show_curve(
        scratch,
        universes,
        {name: name.removesuffix("-16") for name in universes},
        [1, 2, 5, 10, 20, 30],
    )

    small, large = (load(scratch / "memory.jsonl", rows) for rows in (10_000, 100_000))
    show("a JSONL memory of 10,000 rows", f"{small.seconds:.3f} s, {small.peak_mib:.1f} MiB")
    in_step = large.seconds <= 11 * small.seconds and large.peak_mib <= 11 * small.peak_mib
    show("  of 100,000", f"{large.seconds:.3f} s, {large.peak_mib:.1f} MiB", "11x", in_step)


if __name__ == "__main__":
    heading("Transfer")
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder))
