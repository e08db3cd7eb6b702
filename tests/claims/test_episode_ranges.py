"""Requirements on a range of a cell's episodes, and learning curves."""

import pytest
from exams import own_protocol, quick_python, run  # noqa: F401
from harness import echoexam, episodes, refused, report, save

MEASURE = {"metric": "success", "arm": "learner"}
LATE = {"first": 60}


def protocol(folder, claims, **changes):
    document = {
        "format": 1,
        "worlds": {"fetch": {"id": "MiniGrid-Fetch-8x8-N3-v0"}},
        "arms": {"learner": {"agent": "learner"}, "chance": {"agent": "random"}},
        "blocks": 8,
        "episodes": 100,
        "claims": [{"name": f"claim {i}", **claim} for i, claim in enumerate(claims)],
    }
    return save(folder / "protocol.json", document | changes)


def test_each_kind_sees_only_the_chosen_episodes(tmp_path):
    mean = {"mean": 0.9, "is": "at_least", **MEASURE}
    against = {"is": "greater", "than": "chance", **MEASURE}
    late = [
        mean,
        {"test": "binomial", "is": "greater", "than": 0.9, **MEASURE},
        {"test": "wilcoxon", **against},
        {"margin": 20, **against},
        {"any": [mean | {"episodes": {"first": 3, "count": 4}}, mean]},
    ]
    claims = [{"episodes": LATE, "require": late}, {"require": [mean], "decides": False}]
    out = run(protocol(tmp_path, claims), tmp_path / "out")

    def wins(arm, first, last):
        chosen = [row for row in episodes(out) if first <= int(row["episode"]) < last]
        return sum(float(row["success"]) for row in chosen if row["arm"] == arm)

    chosen, whole = (claim["requirements"] for claim in report(out)["claims"])
    assert chosen[0]["episodes"] == {"first": 60, "count": 40}
    assert chosen[0]["measured_mean"] == wins("learner", 60, 100) / 320
    assert chosen[1]["successes"] == wins("learner", 60, 100)
    assert chosen[2]["control_mean"] == wins("chance", 60, 100) / 320
    assert sum(chosen[3]["margins"]) == wins("learner", 60, 100) - wins("chance", 60, 100)
    assert chosen[4]["any"][0]["measured_mean"] == wins("learner", 3, 7) / 32
    assert whole[0]["measured_mean"] == wins("learner", 0, 100) / 800
    assert (chosen[0]["holds"], whole[0]["holds"]) == (True, False)
    page = (out / "report.html").read_text()
    assert "success of learner in episodes 61 to 100 of 100 is at least 0.9" in page
    assert "Learning curves" in page
    echoexam("audit", out)


@pytest.mark.parametrize(
    "ranges",
    [[{"first": 100}], [{"first": 60, "count": 41}], [{"first": i} for i in range(1, 10)]],
)
def test_a_range_past_the_cell_or_one_too_many_is_refused(tmp_path, ranges):
    def claims(chosen):
        return [{"require": [{"range": [0, 1], "episodes": one, **MEASURE} for one in chosen]}]

    echoexam("validate", protocol(tmp_path, claims([{"first": i} for i in range(92, 100)])))
    refused("out_of_range", "validate", protocol(tmp_path, claims(ranges)))


@pytest.mark.parametrize(("count", "drawn"), [(20, True), (19, False)])
def test_a_curve_is_drawn_for_ones_own_agent_over_enough_episodes(tmp_path, count, drawn):
    out = run(own_protocol(tmp_path, episodes=count), tmp_path / "out")
    assert ("Learning curves" in (out / "report.html").read_text()) == drawn
