"""The protocols of the learner."""

import hashlib
import json

import pytest
from harness import ROOT, echoexam, refused, report, save


def bundled(name):
    return json.loads((ROOT / f"protocols/{name}.json").read_text())


def test_the_small_life_is_green_and_sound(tmp_path):
    echoexam("run", "life-small", "--out", tmp_path / "run")
    result = report(tmp_path / "run")
    assert result["verdict"] == "green"
    assert result["memories"]["life"][0]["episodes"] == 18 * 150
    echoexam("audit", tmp_path / "run", "--rerun")


def test_a_life_that_is_too_short_is_red(tmp_path):
    short = [f"--set=training.{name}.episodes=1" for name in bundled("life-small")["training"]]
    echoexam(
        "run", "life-small", *short, "--set", "episodes=5", "--out", tmp_path / "run", status=1
    )


def test_a_pattern_in_a_curriculum_must_fit_some_world(tmp_path):
    document = bundled("life-small")
    document["training"]["life"]["worlds"][0]["world"] = "Atari-*"
    refused("unknown_world", "validate", save(tmp_path / "protocol.json", document))


def test_it_is_played_in_the_largest_maze(tmp_path):
    maze = ("MiniGrid-ObstructedMaze-Full-v1", "--agent", "learner", "--json")
    played = json.loads(echoexam("play", *maze, "--gif", tmp_path / "maze.gif").stdout)
    assert played["ending"] == "terminated"
    assert len(played["actions"]) < 600
    assert (tmp_path / "maze.gif").read_bytes().startswith(b"GIF")


@pytest.mark.parametrize("name", ["life", "life-alone"])
def test_it_has_every_id_that_can_pay(name):
    listed = echoexam("list").stdout.split()
    ids = {word for word in listed if word.startswith(("MiniGrid-", "BabyAI-"))}
    assert ids - set(bundled(name)["worlds"]) == {"MiniGrid-Playground-v0"}


@pytest.mark.parametrize("name", ["life", "life-alone"])
def test_the_bundled_claims_are_those_that_were_sealed(name):
    sealed = ROOT / "results" / name
    assert {**bundled(name), "seeds": "sealed"} == json.loads(
        (sealed / "protocol.json").read_text()
    )
    result, seal = report(sealed), json.loads((sealed / "seal.json").read_text())
    terms = bytes.fromhex(result["protocol_sha256"] + result["lock_sha256"] + seal["secret"])
    commitment = hashlib.sha256(b"echoexam/v1/commit\0" + terms).hexdigest()
    assert commitment == seal["commitment"]
    assert commitment in (ROOT / "results/life/README.md").read_text()
