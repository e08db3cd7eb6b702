"""DREAM-D: what replay costs, and the planner beside the campaigns.

Ranking replays all 720 orders together over version 2's whole history; its peer is the mean
processor time of replaying each alone, in the same process. The rest is whole runs of the command,
with the stand-in script for the model. The planner plays the domain with no other arm.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from measure import COMMAND, PROGRAMS, Cost, cost_of, heading, show


def run(out: Path, *arguments: str) -> tuple[Cost, Any]:
    cost = cost_of(COMMAND, "run", *arguments, "--out", out, statuses=(0, 1))
    return cost, json.loads((out / "report.json").read_text())


def describe(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU, {cost.peak_mib:.0f} MiB"


def measure_ranking() -> None:
    ranking = json.loads(subprocess.check_output([PROGRAMS / "dream_ranking"]))
    ratio = ranking["all"] / ranking["one"]
    show(f"replay of one policy over {ranking['cases']:,} cases", f"{ranking['one'] * 1e3:.2f} ms")
    show("ranking all 720 orders", f"{ratio:.1f} times that", "50 times", ratio < 50)
    steps = ranking["physics_steps"]
    show("  physics steps meanwhile", str(steps), "0", steps == 0)


def measure_runs(scratch: Path) -> None:
    campaigns = {}
    for name in ("dream-v2", "dream-v3", "dream-open"):
        campaigns[name], result = run(scratch / name, name)
        replay = result["study"]["costs"]["replay"]
        spent = (replay["physics_steps"], replay["model_calls"])
        show(name, describe(campaigns[name]))
        show("  its audit", describe(cost_of(COMMAND, "audit", scratch / name, statuses=(0, 1))))
        label = f"  physics steps, model calls in {replay['queries']:,} queries"
        show(label, f"{spent[0]}, {spent[1]}", "0", not any(spent))
    alone = ("--set", "arms.version-3=null", "--set", "arms.annealed=null")
    cost, result = run(scratch / "domain", "dream-domain", *alone)
    cases = result["results"][0]["episodes"]
    show(f"the planner on {cases:,} cases", describe(cost), "256 MiB", cost.peak_mib < 256)
    show("  its time", f"{cost.seconds / campaigns['dream-v2'].seconds:.2f} times dream-v2's")


if __name__ == "__main__":
    heading("DREAM-D")
    measure_ranking()
    with tempfile.TemporaryDirectory() as folder:
        measure_runs(Path(folder))
