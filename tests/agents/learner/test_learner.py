"""The learner, on built-in worlds and on the real package with everything renamed."""

import json
import random
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import ROOT, echoexam, episodes, refused, report, save
from ledgers import bodies

LEARNER = {"agent": "learner"}
FETCH = "MiniGrid-Fetch-8x8-N3-v0"
MEMORY = ROOT / "tests/samples/learner.json"


def protocol(folder, worlds, count, arms=None, **more):
    if isinstance(worlds, list):
        worlds = {name: {"id": name} for name in worlds}
    document = {"format": 1, "worlds": worlds, "arms": arms or {"learner": LEARNER}}
    return save(folder / "protocol.json", document | {"blocks": 1, "episodes": count} | more)


def play(folder, *arguments, **more):
    echoexam("run", protocol(folder, *arguments, **more), "--out", folder / "out")
    return episodes(folder / "out")


def mean(rows, metric="success", start=0, **where):
    chosen = [
        float(row[metric])
        for row in rows
        if int(row["episode"]) >= start and all(row[key] == where[key] for key in where)
    ]
    return sum(chosen) / len(chosen)


def test_it_learns_the_real_package_under_other_names(tmp_path):
    shutil.copy(Path(__file__).with_name("renamed.py"), tmp_path)
    ids = ["MiniGrid-ObstructedMaze-1Dlhb-v0", "MiniGrid-MemoryS7-v0", "BabyAI-OpenTwoDoors-v0"]
    worlds = {
        name: {
            "gymnasium": "renamed.py:Renamed",
            "arguments": {"world": name, "names": number},
            "interpreter": sys.executable,
        }
        for number, name in enumerate(ids)
    }
    rows = play(tmp_path, worlds, 70)
    for name in ids:
        assert mean(rows, start=50, world=name) >= 0.95, name
        assert mean(rows, "return", start=50, world=name) > 0.8, name


def test_its_code_has_no_word_of_either_suite():
    words = r"red|green|blue|purple|yellow|grey|key|ball|box|door|lava|wall|toggle|pickup|BabyAI"
    for path in (ROOT / "src/agents/learner").iterdir():
        code = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
        assert '#include "worlds/' not in code
        for text in re.findall(r'"(?:[^"\\\n]|\\.)*"', code):
            assert not re.search(rf"\b({words})\b", text), (path.name, text)


def test_it_learns_each_kind_of_world_from_nothing(tmp_path):
    ids = [
        "MiniGrid-LavaCrossingS11N5-v0",
        "MiniGrid-Dynamic-Obstacles-16x16-v0",
        "MiniGrid-KeyCorridorS3R1-v0",
        "MiniGrid-MultiRoom-N6-v0",
        "MiniGrid-ObstructedMaze-2Dlhb-v1",
        "MiniGrid-RedBlueDoors-8x8-v0",
        "MiniGrid-GoToDoor-8x8-v0",
        "MiniGrid-PutNear-8x8-N3-v0",
        "BabyAI-PickupLoc-v0",
        "BabyAI-PutNextS6N3Carrying-v1",
        "BabyAI-OpenDoorsOrderN4Debug-v1",
        "BabyAI-UnlockLocalDist-v0",
        "BabyAI-MiniBossLevel-v0",
    ]
    rows = play(tmp_path, ids, 250)
    assert {name for name in ids if mean(rows, start=200, world=name) < 0.9} == set()
    echoexam("audit", tmp_path / "out", "--rerun")


def test_each_ablation_takes_its_part_away(tmp_path):
    arms = {
        "learner": LEARNER,
        "forgets": LEARNER | {"remember": False},
        "no replay": LEARNER | {"replay": False},
        "fixed": LEARNER | {"replay": False, "probes": "fixed"},
    }
    rows = play(tmp_path, ["BabyAI-PickupDistDebug-v0"], 300, arms)
    whole, forgets, counts, fixed = (mean(rows, start=200, arm=arm) for arm in arms)
    assert whole > 0.95
    assert whole > counts > fixed + 0.1
    assert forgets < 0.5


def training(world, count, **more):
    return {"life": LEARNER | {"episodes": count, "worlds": [{"world": world, "seeds": {}}]} | more}


def test_a_frozen_memory_plays_each_episode_as_its_first(tmp_path):
    """Its memory knows no lava, so it dies in each exam as it did in the first."""
    arms = {
        "frozen": LEARNER | {"memory": "life", "public_seed": {"first": 1}},
        "fresh": LEARNER | {"memory": "life", "public_seed": {"first": 1}, "fresh": True},
        "file": LEARNER | {"memory": {"file": "life.json"}, "public_seed": {"first": 1}},
        "learning": LEARNER,
    }
    world, phases = ["MiniGrid-LavaGapS5-v0"], training({"id": FETCH}, 60)
    path = protocol(tmp_path, world, 20, {"frozen": arms["frozen"]}, training=phases)
    echoexam("memory", "train", path, "life", "--out", tmp_path / "life.json")
    rows = play(tmp_path, world, 20, arms, training=phases)
    played = {arm: [row["steps"] for row in rows if row["arm"] == arm] for arm in arms}
    assert played["frozen"] == played["fresh"] == played["file"]
    assert mean(rows, "died", 10, arm="frozen") > 0.5
    assert mean(rows, "died", 10, arm="learning") == 0
    [kept] = (tmp_path / "out/inputs/memories").iterdir()
    assert kept.read_bytes() == (tmp_path / "life.json").read_bytes()


def test_a_stored_memory_is_shown_in_words_and_carries_to_other_sizes(tmp_path):
    shown = echoexam("memory", "show", MEMORY).stdout
    assert '"red" means colour 0' in shown
    assert '"key" means kind 5' in shown
    assert 'Action 3 on kind 5 ("key") in state 0: takes it' in shown
    shutil.copy(MEMORY, tmp_path)
    worlds = {"wide": {"id": FETCH, "options": {"size": 20, "numObjs": 9, "agent_view_size": 5}}}
    rows = play(tmp_path, worlds, 30, {"learner": LEARNER | {"memory": {"file": MEMORY.name}}})
    assert mean(rows) == 1


def test_a_changed_memory_is_refused(tmp_path):
    echoexam("memory", "verify", MEMORY)
    refused("memory_kind", "memory", "export", MEMORY, "--out", tmp_path / "a.wsp")
    draw = random.Random(1)
    for _ in range(40):
        document = json.loads(MEMORY.read_text())
        entry = draw.choice(document[draw.choice(["looks", "rules", "words"])])
        key = draw.choice(list(entry))
        values = [-1, 63, 255, 2**32, "verb", "two words", None, [300, 1], [1], 0.5]
        entry[key] = draw.choice([value for value in values if value != entry[key]])
        path = save(tmp_path / "changed.json", document)
        with pytest.raises(AssertionError, match=r"^exit [23]\n"):
            echoexam("memory", "show", path)


def test_a_model_may_propose_and_replay_decides(tmp_path):
    """The model is scripted. One proposes what is so, and one what is not."""
    colours = ["red", "green", "blue", "purple", "yellow", "grey"]

    def arm(shift):
        lines = [f"{word} colour {(code + shift) % 6}" for code, word in enumerate(colours)]
        noise = ["Here you are:", "nonsense kind 1", "red mark 99", ""]
        return LEARNER | {"model": {"script": ["\n".join(lines + noise)]}}

    rows = play(tmp_path, [FETCH], 200, {"true": arm(0), "false": arm(3)})
    assert "scripted" in report(tmp_path / "out")["labels"]
    assert mean(rows, "adopted", arm="true") > 0
    assert mean(rows, "adopted", arm="false") < mean(rows, "proposed", arm="false") / 5
    assert mean(rows, start=150, arm="false") == mean(rows, start=150, arm="true") == 1
    for chain in (tmp_path / "out/receipts").iterdir():
        requests = [receipt["request"] for receipt in bodies(chain) if "request" in receipt]
        assert "The last events:" in requests[0]["messages"][1]["content"]
    echoexam("audit", tmp_path / "out", "--rerun")


@pytest.mark.parametrize(
    ("code", "world", "arm"),
    [
        ("agent_unsuited", {"board": FETCH}, {}),
        ("conflicting_keys", {"id": FETCH}, {"replay": False, "model": {"script": ["x"]}}),
        ("conflicting_keys", {"id": FETCH}, {"replay": False, "memory": {"file": str(MEMORY)}}),
        ("memory_kind", {"id": FETCH}, {"memory": {"file": str(MEMORY.with_name("memory.wsp"))}}),
    ],
)
def test_what_it_cannot_do_is_refused(tmp_path, code, world, arm):
    echoexam("validate", protocol(tmp_path, [FETCH], 1))
    refused(code, "validate", protocol(tmp_path, {"world": world}, 1, {"learner": LEARNER | arm}))
