"""Bootstrap intervals against rliable's, and the time of the stratified test.

Both sides draw 2,000 times from the same seeded scores of 26 games x 100 runs. Times are CPU
times. Ours is that of a whole process of tests/stats/drive_stats.c, which also reads the scores and
gives every world's mean with its interval. rliable's leaves out its imports and its reading.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from measure import PROGRAMS, ROOT, Cost, cost_of, heading, show

RLIABLE = """
import json, sys, time
import numpy as np
from rliable import library, metrics as m
requests = [json.loads(line) for line in sys.stdin]
arms = {i: np.array(request["a"]).T for i, request in enumerate(requests)}
first = requests[0]
four = [m.aggregate_median, m.aggregate_iqm, m.aggregate_mean, m.aggregate_optimality_gap]
start = time.process_time()
if "b" in first:
    pair = {0: (arms[0], np.array(first["b"]).T)}
    library.get_interval_estimates(pair, m.probability_of_improvement, reps=2000)
else:
    library.get_interval_estimates(arms, lambda x: np.array([f(x) for f in four]), reps=2000)
if "thresholds" in first:
    library.create_performance_profile(arms, first["thresholds"], reps=2000)
print(time.process_time() - start)
"""


def lines(test: str, requests: list[dict[str, object]]) -> str:
    return "\n".join(json.dumps({"test": test, **request}, default=list) for request in requests)


def ours(requests: str) -> Cost:
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(requests)
        file.flush()
        return cost_of("sh", "-c", 'exec "$0" <"$1"', PROGRAMS / "drive_stats", file.name)


def compare(name: str, requests: str) -> None:
    python = Path(os.environ["ECHOEXAM_TOOLS"], "rliable/bin/python")
    peer = float(subprocess.check_output([python, "-c", RLIABLE], input=requests, text=True))
    cost = ours(requests)
    ratio = cost.cpu_seconds / peer
    show(name, f"{cost.cpu_seconds:.2f} / {peer:.1f} s = {ratio:.3f}", "a tenth", ratio < 0.1)
    show("  peak memory", f"{cost.peak_mib:.1f} MiB", "256 MiB", cost.peak_mib < 256)


def main() -> None:
    install = [ROOT / "scripts/install-python", ROOT / "tests/backends/requirements/rliable.txt"]
    subprocess.run(install, env={**os.environ, "VENV": "rliable"}, check=True)
    draw = np.random.default_rng(0)
    arms = draw.lognormal(draw.normal(-1, 1, (26, 1)), 0.5, (6, 26, 100))
    heading("Intervals for 26 games x 100 runs, over rliable's")
    compare("four aggregates of six methods", lines("aggregates", [{"a": arm} for arm in arms]))
    profiles = [{"a": arm, "thresholds": np.linspace(0, 4, 101)} for arm in arms]
    compare("the same, and profiles at 101 thresholds", lines("aggregates", profiles))
    pair = lines("improvement", [{"a": arms[0], "b": arms[1]}])
    compare("the probability of improvement of two", pair)
    heading("The stratified test, on scores with ties")
    for worlds, runs, kind in [(57, 20, "exact"), (26, 100, "an upper bound")]:
        a, b = draw.normal(size=(2, worlds, runs)).round(1)
        cost = ours(lines("stratified", [{"a": a, "b": b}]))
        figure = f"{cost.cpu_seconds:.2f} s, {cost.peak_mib:.1f} MiB"
        show(f"{worlds} games x {runs} runs, {kind}", figure)


if __name__ == "__main__":
    main()
