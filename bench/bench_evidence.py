"""What evidence costs: durable writing, and a million episodes run, merged and audited.

Durable writing is all that a run does to store its result: encoding, compressing and writing
each episode as it ends, the other files, SHA256SUMS and every sync. bench/durable_writing.c does
just that again for a finished MEMORIA-X result, and its time is set against the whole run's on
one thread. The two take turns, and the best of five counts. Both write under build/, since /tmp
may be in memory.

The long exam is a random agent on LavaGapS5 for up to 20 steps, on one thread. It is played in
shards, merged and audited, with 100,000 episodes and with a million. Growth is the ratio of CPU
times.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import COMMAND, PROGRAMS, ROOT, Cost, cost_of, heading, show

ROUNDS = 5
SHARDS = 4
BLOCKS = 100


def durable_writing(folder: Path) -> None:
    result, copy = folder / "result", folder / "copy"
    runs, writes = [], []
    for _ in range(ROUNDS):
        runs.append(cost_of(COMMAND, "run", "memoria-x", "--jobs", 1, "--out", result))
        os.sync()
        printed = subprocess.check_output([PROGRAMS / "durable_writing", result, copy])
        writes.append([float(figure) for figure in printed.split()])
        if (copy / "SHA256SUMS").read_bytes() != (result / "SHA256SUMS").read_bytes():
            raise SystemExit("the copy is not the result")
        shutil.rmtree(result)
        shutil.rmtree(copy)
    seconds, cpu_seconds = map(min, zip(*writes, strict=True))
    whole = min(run.seconds for run in runs)
    show("MEMORIA-X on one thread", f"{whole:.2f} s")
    share = seconds / whole
    show("  of which durable writing", f"{share:.1%} ({seconds:.3f} s)", "15%", share <= 0.15)
    show("  by CPU time", f"{cpu_seconds / min(run.cpu_seconds for run in runs):.1%}")


def long_exam(folder: Path, episodes: int) -> dict[str, Cost]:
    folder.mkdir()
    protocol = folder / "protocol.json"
    document = {
        "format": 1,
        "worlds": {"gap": {"id": "MiniGrid-LavaGapS5-v0"}},
        "arms": {"chance": {"agent": "random"}},
        "blocks": BLOCKS,
        "episodes": episodes // BLOCKS,
        "step_limit": 20,
    }
    protocol.write_text(json.dumps(document))
    shards = [folder / str(number) for number in range(SHARDS)]
    parts = [
        cost_of(COMMAND, "run", protocol, "--jobs", 1, "--shard", f"{i}/{SHARDS}", "--out", shard)
        for i, shard in enumerate(shards)
    ]
    return {
        "run": Cost(
            sum(part.seconds for part in parts),
            sum(part.cpu_seconds for part in parts),
            max(part.peak_mib for part in parts),
        ),
        "merge": cost_of(COMMAND, "merge", *shards, "--out", folder / "whole"),
        "audit": cost_of(COMMAND, "audit", folder / "whole", "--jobs", 1),
    }


def a_million_episodes(folder: Path) -> None:
    short, long = (long_exam(folder / str(count), count) for count in (100_000, 1_000_000))
    for step, cost in long.items():
        figure = f"{cost.seconds:.1f} s, {cost.peak_mib:.0f} MiB"
        show(f"a million episodes, {step}", figure, "256 MiB", cost.peak_mib < 256)
        show("  over 100,000 episodes", f"{cost.cpu_seconds / short[step].cpu_seconds:.1f}x")


def main() -> None:
    heading("Evidence")
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        durable_writing(Path(folder))
        a_million_episodes(Path(folder))


if __name__ == "__main__":
    main()
