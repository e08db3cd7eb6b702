"""The docs are enough for a second auditor, which agrees with ours."""

import hashlib
import shutil
import struct

import gymnasium
import minigrid  # noqa: F401
import pytest
from exams import CLAIM, GAP, editing, own_protocol, protocol, renew_sums, run
from harness import ROOT, echoexam, report
from second_auditor import audit, check_evidence, labelled

SAMPLES = [ROOT / "tests/samples/result", ROOT / "tests/samples/result-2"]


def flat(observation):
    mission = observation["mission"].encode()
    image = observation["image"].tobytes()
    return struct.pack(f"<q{len(image)}sI", observation["direction"], image, len(mission)) + mission


@pytest.mark.parametrize("sample", SAMPLES)
def test_it_replays_the_stored_result_on_the_minigrid_package(sample):
    world = gymnasium.make("MiniGrid-Empty-5x5-v0")
    played = [episode for cell in audit(sample).values() for episode in cell]
    assert len(played) == 8
    for episode in played:
        seen, rewards = flat(world.reset(seed=episode.seed)[0]), []
        for action in episode.actions:
            observation, reward, *_ = world.step(int.from_bytes(action, "little"))
            seen += flat(observation)
            rewards.append(reward)
        assert hashlib.sha256(seen).digest() == episode.observations
        assert tuple(rewards) == episode.rewards


@pytest.mark.parametrize(("direction", "status"), [("greater", 0), ("less", 1)])
def test_it_reaches_the_same_verdict_on_a_fresh_result(tmp_path, direction, status):
    tests = [CLAIM | {"is": direction}, CLAIM | {"metric": "return"}]
    worlds = {"gap": GAP, "größer, too": {"board": "MiniGrid-LavaGapS7-v0"}}
    claims, seeds = [{"name": "both", "require": tests}], {"first": 2**62, "block_stride": 10}
    path = protocol(tmp_path, worlds=worlds, claims=claims, seeds=seeds, blocks=8)
    assert len(audit(run(path, tmp_path / "out", status=status))) == 2 * 2 * 8


@pytest.mark.parametrize("sample", SAMPLES)
def test_it_rejects_a_changed_verdict(tmp_path, sample):
    copy = shutil.copytree(sample, tmp_path / "copy")
    (copy / "signature.json").unlink(missing_ok=True)
    renew_sums(copy)
    audit(copy)
    with editing(copy / "report.json") as document:
        document["verdict"] = "red"
    renew_sums(copy)
    with pytest.raises(AssertionError):
        audit(copy)


def test_it_rebuilds_the_digest_of_a_campaign(tmp_path):
    """SIM-3's is rebuilt in that study's own test."""
    out = tmp_path / "out"
    echoexam("run", "dream-v2", "--out", out, status=1)
    check_evidence(out)
    with editing(out / "study/archive-3.json") as document:
        document["batches"] = []
    renew_sums(out)
    with pytest.raises(AssertionError):
        check_evidence(out)


def test_the_agents_seed_follows_the_recipe(tmp_path):
    source = """
class Agent:
    def __init__(self, observation_space, action_space, seed): self.seed = seed
    def act(self, observation, reward): raise ValueError(self.seed)
"""
    out = run(own_protocol(tmp_path, source, episodes=1), tmp_path / "out")
    state = int.from_bytes(labelled("agent", b"gap\0mine\0", bytes(8))[:8], "big")
    mixed = (state + 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> shift) * factor % 2**64
    assert (
        f"ValueError: {(mixed ^ mixed >> 31) >> 32}"
        in report(out)["failures"][0]["first"]["detail"]
    )
