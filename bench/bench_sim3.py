"""SIM-3: lockstep against free running and a bare socket, and the whole study on each backend.

lockstep.c times 1,000 round trips of a socket, 1,000 free steps of the backend and 1,000 ticks with
the sandboxed consumer, in turns for each of the twelve rooms; the figures are medians. The study's
rate is the median of its 24 main runs, with every core busy and the engine's own loop included.
"""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from measure import COMMAND, PROGRAMS, ROOT, cost_of, heading, show

PUBLISHED_SECONDS = 625


def rates(backend: str) -> dict[str, float]:
    """Medians over the twelve rooms, in steps or round trips a second."""
    done = subprocess.run([PROGRAMS / "lockstep", backend], stdout=subprocess.PIPE, check=True)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    return {key: statistics.median(row[key] for row in rows) for key in rows[0]}


def measure(backend: str, peer: str, share: int) -> None:
    heading(f"SIM-3 on {backend}")
    rate = rates(backend)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        cost = cost_of(COMMAND, "run", "sim3", "--set", f"backend={backend}", "--out", out)
        study = json.loads((out / "report.json").read_text())["study"]
        audit = cost_of(COMMAND, "audit", out)
    median = {name: spread["median"] for name, spread in study["costs"].items()}

    show("bare socket, round trips a second", f"{rate['socket']:,.0f}")
    show("free running, steps a second", f"{rate['free']:,.0f}")
    for name, ticks in [
        ("lockstep, taking turns with those two", rate["lockstep"]),
        ("lockstep, in the study", 1000 * median["real_time_factor"]),
    ]:
        ratio = ticks / rate[peer]
        show(name, f"{ticks:,.0f} = {ratio:.2f} of {peer}", f"1/{share}", ratio >= 1 / share)
    show(f"whole study (published: {PUBLISHED_SECONDS} s)", f"{cost.seconds:.1f} s")
    for stage, seconds in study["seconds"].items():
        show(f"  {stage}", f"{seconds:.2f} s")
    show("  an episode: loading the world", f"{median['backend_launch_ms']:.0f} ms")
    show("  an episode: starting the consumer", f"{median['consumer_launch_ms']:.0f} ms")
    show("  an episode: 1,000 ticks", f"{1000 / median['real_time_factor']:.0f} ms")
    show("audit", f"{audit.seconds:.2f} s")
    # The run notes its own peak before it builds the report, which the audit builds too. GNU time
    # would give the largest of the run's processes, which is the probe's Python or Gazebo.
    peak = max(study["supervisor_peak_kib"] / 1024, audit.peak_mib)
    show("supervisor's peak memory", f"{peak:.1f} MiB", "16 MiB", peak < 16)
    show("backend's peak memory", f"{median['backend_peak_kib'] / 1024:.1f} MiB")
    show("consumer's peak memory", f"{median['consumer_peak_kib'] / 1024:.1f} MiB")


if __name__ == "__main__":
    subprocess.run([ROOT / "scripts/backends/gazebo"], stdout=subprocess.DEVNULL, check=True)
    measure("mujoco", "socket", 4)
    measure("gazebo", "free", 3)
