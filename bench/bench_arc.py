"""ARC-AGI-3: starting a program and, given ARC_GAMES=FOLDER, the graph agent on public games.

A program's start is the wall time that each further empty program adds to a run, sandbox, receipt
and log included; the peer is `python -c pass` under the same interpreter, taking turns with it.
The next sandbox starts while a program runs, so the processor time is larger, and is given too.

Each of the 15 games is played once for 2,000 actions, two at a time, as block 0 of `arc` plays it.
The engine's time is the processor time inside the toolkit's `step`. Ours is all other processor
time of both processes from the first action on: the agent, the wire, the bridge and the hashing.
Memory is the sum of the two processes' peaks.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from measure import COMMAND, PROGRAMS, ROOT, Cost, cost_of, heading, show

GAMES_PLAYED = "ar25 bp35 cd82 dc22 ft09 ka59 lp85 ls20 r11l s5i5 sb26 sp80 tn36 vc33 wa30"
STARTS = 20


def write(path: Path, worlds: dict[str, Any], arms: dict[str, Any]) -> Path:
    document = {"format": 1, "worlds": worlds, "arms": arms, "blocks": 1, "episodes": 1}
    path.write_text(json.dumps(document))
    return path


def run_programs(scratch: Path, count: int) -> Cost:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    arm = {"agent": "programmer", "script": ["pass"] * count, "interpreter": sys.executable}
    protocol = write(folder / "protocol.json", {"hall": {"corridor": 2}}, {"empty": arm})
    return cost_of(COMMAND, "run", protocol, "--out", folder / "out")


def start_python() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], check=True)
    return time.perf_counter() - start


def measure_starts(scratch: Path) -> None:
    heading("ARC-AGI-3: starting a program")
    ours, work, bare = [], [], []
    for _ in range(5):
        many, one = run_programs(scratch, STARTS + 1), run_programs(scratch, 1)
        ours.append((many.seconds - one.seconds) / STARTS)
        work.append((many.cpu_seconds - one.cpu_seconds) / STARTS)
        bare.append(statistics.mean(start_python() for _ in range(STARTS)))
    program, python = statistics.median(ours), statistics.median(bare)
    show("bare Python", f"{1000 * python:.1f} ms")
    figure = f"{1000 * program:.1f} ms = {program / python:.2f} of that"
    show("a sandboxed program", figure, "under 2", program < 2 * python)
    show("  its processor time", f"{statistics.median(work) / python:.2f} of that")


def play(protocol: Path, cell: int) -> dict[str, float]:
    played = json.loads(subprocess.check_output([PROGRAMS / "arc_play", protocol, str(cell)]))
    bridge = played["bridge"]
    return {
        **played,
        "engine": bridge["engine_seconds"],
        "ours": played["cpu_seconds"] + bridge["cpu_seconds"] - bridge["engine_seconds"],
        "mib": (played["peak_kib"] + bridge["peak_kib"]) / 1024,
    }


def measure_graph(scratch: Path, games: Path) -> None:
    subprocess.run([ROOT / "scripts/backends/arc"], stdout=subprocess.DEVNULL, check=True)
    python = f"{os.environ['ECHOEXAM_TOOLS']}/arc/bin/python"
    names = GAMES_PLAYED.split()
    worlds = {name: {"arc": name, "games": str(games), "interpreter": python} for name in names}
    protocol = write(scratch / "graph.json", worlds, {"graph": {"agent": "graph"}})
    with ThreadPoolExecutor(2) as pool:
        rows = list(pool.map(lambda cell: play(protocol, cell), range(len(names))))
    total = {key: sum(row[key] for row in rows) for key in ("levels", "actions", "engine", "ours")}
    levels = sum(
        len(json.loads(path.read_text())["baseline_actions"])
        for name in names
        for path in games.glob(f"{name}/*/metadata.json")
    )

    for name, row in zip(names, rows, strict=True):
        ours, engine = (1000 * row[key] / row["actions"] for key in ("ours", "engine"))
        show(
            f"  {name}",
            f"{row['levels']:.0f} levels; ms an action: {ours:.2f}, engine {engine:.2f}",
        )
    share = total["levels"] / levels
    show("levels", f"{total['levels']:.0f} of {levels} = {share:.1%}", "over 12%", share > 0.12)
    show("RHAE", f"{statistics.mean(row['rhae'] for row in rows):.2f}")
    show("the engine, an action", f"{1000 * total['engine'] / total['actions']:.2f} ms")
    ratio = total["ours"] / total["engine"]
    figure = f"{1000 * total['ours'] / total['actions']:.2f} ms = {ratio:.2f} of that"
    show("ours, an action", figure, "under 1/2", ratio < 0.5)
    peak = max(row["mib"] for row in rows)
    show("peak memory of a game", f"{peak:.0f} MiB", "256 MiB", peak < 256)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        measure_starts(Path(temporary))
        heading("ARC-AGI-3: the graph agent on 15 public games")
        if folder := os.environ.get("ARC_GAMES"):
            measure_graph(Path(temporary), Path(folder).resolve())
        else:
            show("not measured", "give the games: make bench ARC_GAMES=FOLDER")
