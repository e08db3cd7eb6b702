"""Every aggregate and its interval against rliable's."""

import json
import subprocess

import numpy as np
from harness import TOOLS
from stats_driver import ask_one

RLIABLE = """
import json, sys
import numpy as np
from rliable import library, metrics as m
np.random.seed(0)
a, b, thresholds = map(np.array, json.load(sys.stdin))
four = [m.aggregate_median, m.aggregate_iqm, m.aggregate_mean, m.aggregate_optimality_gap]
pair = a[:2].T, b[:2].T
found = [
    library.get_interval_estimates({0: a.T}, lambda x: np.array([f(x) for f in four]), reps=4000),
    library.create_performance_profile({0: a.T}, thresholds, reps=4000),
    library.get_interval_estimates({0: pair}, m.probability_of_improvement, reps=1500),
]
print(json.dumps(np.hstack([np.vstack([values[0], ends[0]]) for values, ends in found]).T.tolist()))
"""


def test_aggregates_profiles_and_improvement():
    draw = np.random.default_rng(0)
    scales = draw.uniform(0.2, 1, (6, 1))
    a, b = (draw.gamma(2, scales, (6, runs)).round(1).tolist() for runs in (19, 12))
    thresholds = [0, 0.5, 1, 2, 50]
    printed = subprocess.check_output(
        [TOOLS / "rliable/bin/python", "-c", RLIABLE], input=json.dumps([a, b, thresholds]).encode()
    )
    theirs = np.array(json.loads(printed))
    found = ask_one("aggregates", a=a, thresholds=thresholds)
    four = [found[name] for name in ("median", "iqm", "mean", "optimality_gap")]
    ours = np.array([*four, *found["profile"], ask_one("improvement", a=a[:2], b=b[:2])])
    np.testing.assert_allclose(ours[:, 0], theirs[:, 0], atol=1e-12)
    # Two bootstraps agree only within their sampling error.
    widths = theirs[:, 2:] - theirs[:, 1:2]
    assert np.all(abs(ours[:, 1:] - theirs[:, 1:]) <= widths / 10)
