"""What the benchmarks share. Every figure is a ratio to a peer measured in the same run."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMAND = ROOT / "build/echoexam"
PROGRAMS = ROOT / "build/programs"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def cost_of(*command: object, statuses: tuple[int, ...] = (0,)) -> Cost:
    """Runs a command to its end. GNU time reads the peak, which a fork of Python would inherit."""
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = ["/usr/bin/time", "-q", "-o", usage.name, "-f", "%U %S %M", *map(str, command)]
        os.sync()
        start = time.perf_counter()
        done = subprocess.run(timed, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode not in statuses:
            raise SystemExit(f"{command} ended with {done.returncode}:\n{done.stderr}")
        user, system, peak_kib = map(float, usage.read().split())
    return Cost(seconds, user + system, peak_kib / 1024)


def heading(title: str) -> None:
    print(f"\n## {title}", flush=True)


def show(name: str, figure: str, target: str = "", met: bool | None = None) -> None:
    """Prints one figure. A miss is marked, and does not stop the other benchmarks."""
    verdict = "" if met is None else f"  ({'meets' if met else 'MISSES'} {target})"
    print(f"{name:<58} {figure}{verdict}", flush=True)
