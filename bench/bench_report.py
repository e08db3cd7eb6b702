"""The size of memoria-x's page, and what it adds to the run.

A run always writes its page, so bench/page_time.c draws the same page again by itself, in a fresh
process. Its share is that time over the rest of the run's, each the least of five, on two threads.
The size is taken again with ten times the episodes.
"""

import subprocess
import tempfile
from pathlib import Path

from measure import COMMAND, PROGRAMS, Cost, cost_of, heading, show

REPEATS = 5
JOBS = "2"


def run(out: Path, *options: str) -> Cost:
    return cost_of(
        COMMAND, "run", "memoria-x", "--out", out, "--jobs", JOBS, *options, statuses=(0, 1)
    )


def page_times(out: Path) -> list[float]:
    return [*map(float, subprocess.check_output([PROGRAMS / "page_time", out, JOBS]).split())]


def main() -> None:
    heading("The page of memoria-x")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(REPEATS)]
        runs = [run(folder) for folder in folders]
        pages = [page_times(folder) for folder in folders]
        for column, name in enumerate(("seconds", "cpu_seconds")):
            page = min(times[column] for times in pages)
            rest = min(getattr(cost, name) for cost in runs) - page
            figure = f"{page / rest:.1%} ({page:.3f} s on {rest:.2f} s)"
            label = "added to the run's " + ("CPU time" if column else "time")
            show(label, figure, "a fifth", page <= rest / 5)
        size = (folders[0] / "report.html").stat().st_size
        show("size", f"{size:,} bytes", "2 MB", size < 2_000_000)
        run(Path(scratch, "large"), "--set", "episodes=500")
        large = Path(scratch, "large/report.html").stat().st_size
        figure = f"{large:,} bytes, {large / size:.3f} times"
        show("size at ten times the episodes", figure, "no larger", large <= size)


if __name__ == "__main__":
    main()
