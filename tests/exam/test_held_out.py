"""New seeds are often old maps. The counts are held against the minigrid package's own maps."""

import gymnasium
import minigrid  # noqa: F401
from exams import protocol, run
from harness import echoexam, episodes, refused, report

WORLD = "MiniGrid-LavaGapS7-v0"


def maps(seeds):
    world = gymnasium.make(WORLD).unwrapped
    return [world.reset(seed=seed) and world.grid.encode().tobytes() for seed in seeds]


def held_out(folder, trained_on):
    return protocol(
        folder,
        worlds={"gap": {"id": WORLD}},
        arms={"mine": {"agent": "random", "trained_on": trained_on}},
        seeds={"first": 5000},
        blocks=2,
        episodes=100,
        claims=[{"name": "new maps", "require": [{"unseen": "mine"}]}],
    )


def test_old_maps_under_new_seeds_turn_the_claim_red(tmp_path):
    path = held_out(tmp_path, [{"world": "gap", "seeds": {"first": 0, "count": 6}}])
    out = run(path, tmp_path / "out", status=1)
    trained, met = set(maps(range(6))), maps(int(row["seed"]) for row in episodes(out))
    assert report(out)["worlds"]["gap"]["distinct_starts"] == len(set(met)) == 15
    assert report(out)["results"][0]["seen_share"] == sum(one in trained for one in met) / 200
    echoexam("audit", out, status=1)


def test_training_on_another_world_holds_all_out(tmp_path):
    smaller = {"world": {"id": "MiniGrid-LavaGapS5-v0"}, "seeds": {"first": 5000, "count": 200}}
    out = run(held_out(tmp_path, [smaller]), tmp_path / "out")
    assert (report(out)["verdict"], report(out)["results"][0]["seen_share"]) == ("green", 0)


def test_an_arm_that_declares_nothing_cannot_claim_it(tmp_path):
    claims = [{"name": "new maps", "require": [{"unseen": "mine"}]}]
    assert "trained_on" in refused("bad_claim", "validate", protocol(tmp_path, claims=claims))


def test_the_packages_world_cannot_pass_for_another_than_the_built_in_one(tmp_path):
    package = {"world": {"gymnasium": f"minigrid:{WORLD}"}, "seeds": {"first": 0, "count": 200}}
    path = held_out(tmp_path, [package])
    refused("starts_not_comparable", "validate", path)
