"""Protocols as people write them: rightly in many spellings, and wrongly."""

import hashlib
import json

import pytest
from harness import echoexam, episodes, refused, report, save

SOUND = """{
  "format": 1,
  "title": "Tür",
  "worlds": {
    "door": {"id": "MiniGrid-DoorKey-5x5-v0"}
  },
  "arms": {
    "mine": {"agent": "random"},
    "chance": {"agent": "random"}
  },
  "blocks": 7,
  "episodes": 2,
  "seeds": {"first": 901000, "block_stride": 1000},
  "claims": [
    {"name": "wins", "decides": false, "require": [
      {"test": "wilcoxon", "metric": "return", "arm": "mine", "is": "greater", "than": "chance"}
    ]}
  ]
}
"""


def run(folder, content, *options):
    folder.mkdir(exist_ok=True)
    (folder / "p.json").write_bytes(content.encode())
    echoexam("run", folder / "p.json", "--out", folder / "out", *options)
    return folder / "out"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return run(tmp_path_factory.mktemp("clean"), SOUND)


SPELLINGS = {
    "bom": "\ufeff" + SOUND,
    "crlf": SOUND.replace("\n", "\r\n"),
    "tabs": SOUND.replace("  ", "\t") + "\n\n",
    "one line, escaped": json.dumps(json.loads(SOUND), separators=(",", ":")),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spelling_changes_no_evidence(clean, tmp_path, spelling):
    out = run(tmp_path, SPELLINGS[spelling])
    assert report(out)["evidence_sha256"] == report(clean)["evidence_sha256"]


def test_notes_and_whole_reals_change_no_episode(clean, tmp_path):
    noted = SOUND.replace("{", '{"note": "why", ').replace("901000", "9.01e5")
    assert episodes(run(tmp_path, noted)) == episodes(clean)


MISTAKES = [
    ('"episodes": 2,', '"episode": 2,', "unknown_key", 12, '"episodes"'),
    ('"blocks"', '"Blocks"', "unknown_key", 11, '"blocks"'),
    ('"blocks": 7', '"blocks": "7"', "wrong_type", 11, "remove the quotes"),
    ('"blocks": 7', '"blocks": 7.5', "wrong_type", 11, "whole number"),
    ('"blocks": 7', '"blocks": 0', "out_of_range", 11, "from 1"),
    ('"blocks": 7', '"blocks": 6', "too_few_blocks", 15, "at least 7 blocks"),
    ('"blocks": 7', '"blocks": 7, "blocks": 8', "json_duplicate_key", 11, "keep one"),
    ('"blocks": 7', '"blocks": 50001', "too_many_cells", 11, "100000"),
    ('"episodes": 2', '"episodes": 9e7', "too_many_episodes", 12, "100000000"),
    ("1000}", "1000,}", "json_syntax", 13, "trailing comma"),
    ("1000}", "1000}\n```", "json_syntax", 14, "Markdown fence"),
    ("1000}", '1000, "note": "\\u0000"}', "json_syntax", 13, "remove the \\u0000"),
    ('"episodes": 2,', '"episodes": 2, // few', "json_syntax", 12, "no comments"),
    ('"title"', "\u201ctitle\u201d", "json_syntax", 3, "plain double quotes"),
    ("false", "False", "json_syntax", 15, "lower case"),
    ('"Tür"', "[" * 40 + "]" * 40, "json_too_deep", 3, "32"),
    ("MiniGrid-DoorKey", "minigrid-doorkey", "unknown_world", 5, '"MiniGrid-DoorKey-5x5-v0"'),
    ('"mine": {"agent": "random"', '"mine": {"agent": "Random"', "unknown_agent", 8, '"random"'),
    ('"than": "chance"', '"than": "Chance"', "unknown_arm", 16, '"chance"'),
    ('"than": "chance"', '"than": "mine"', "bad_claim", 16, "itself"),
    ('"return"', '"returns"', "unknown_metric", 16, '"return"'),
    ('"wilcoxon"', '"Wilcoxon"', "unknown_value", 16, '"wilcoxon"'),
    ('"wilcoxon"', '"permutation"', "bad_claim", 16, "replicates"),
    ('"greater"', '"at_least"', "bad_claim", 16, 'add a negative "by"'),
    ('"door"', '"=door"', "bad_name", 5, "none of ="),
    ("1000}", "1}", "seeds_overlap", 16, "at least 2"),
    ("901000", "18446744073709551000", "json_syntax", 13, "string of digits"),
    ("901000", '"18446744073709551000"', "out_of_range", 13, "2^64"),
    ('"greater"', '">"', "unknown_value", 16, '">"; the choices are greater, '),
    ('"wilcoxon"', '"wilcoxon", "ratio": 2', "conflicting_keys", 16, "two requirements"),
    ('"wins"', '""', "bad_claim", 15, "give it one"),
    ('"blocks": 7', '"blocks": 2001', "test_too_large", 16, "at most 2000"),
    ('"blocks": 7', '"blocks": 07', "json_syntax", 11, "spare 0"),
    ("901000", "901_000", "json_syntax", 13, "no separator"),
    ("Tür", "C:\\Users", "json_syntax", 3, "backslash"),
    ("MiniGrid-DoorKey-5x5-v0", "DoorKey-5x5", "unknown_world", 5, '"MiniGrid-DoorKey-5x5-v0"'),
    ('"format": 1', '"format": 2', "format_unknown", 2, "later release"),
]


@pytest.mark.parametrize(("old", "new", "code", "line", "cure"), MISTAKES)
def test_a_mistake_is_named_with_its_line_and_cure(clean, tmp_path, old, new, code, line, cure):
    assert report(clean)["costs"]["episodes"] == 28
    (tmp_path / "p.json").write_text(SOUND.replace(old, new))
    message = refused(code, "run", tmp_path / "p.json", "--out", tmp_path / "out")
    assert f"p.json line {line}," in message or f"p.json line {line}:" in message
    assert cure in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "code", "cure"),
    [
        (SOUND.encode("utf-16"), "json_syntax", "UTF-8"),
        (SOUND.encode("cp1252"), "json_syntax", "UTF-8"),
        (b"", "json_syntax", "empty"),
        (SOUND.encode() + b" " * 2**20, "file_too_large", "1048576"),
    ],
    ids=["utf-16", "cp1252", "empty", "huge"],
)
def test_an_unreadable_file_says_why(tmp_path, content, code, cure):
    path = tmp_path / "p.json"
    path.write_text(SOUND)
    echoexam("validate", path)
    path.write_bytes(content)
    assert cure in refused(code, "validate", path)


def test_seeds_follow_the_formula_up_to_64_bits(tmp_path):
    first = 2**64 - 7000
    rows = episodes(run(tmp_path, SOUND, "--set", f"seeds.first={first}"))
    assert len(rows) == 28
    for row in rows:
        assert int(row["seed"]) == first + 1000 * int(row["block"]) + int(row["episode"])


def test_set_changes_the_protocol_and_stands_beside_the_verdict(tmp_path):
    changes = ["claims.0.decides=true", "title=plain words", 'arms.third={"agent": "random"}']
    path = save(tmp_path / "p.json", json.loads(SOUND))
    options = [word for change in changes for word in ("--set", change)]
    done = echoexam("run", path, "--out", tmp_path / "out", *options, status=1)
    assert "--set claims.0.decides=true" in done.stdout.splitlines()[-1]
    result = report(tmp_path / "out")
    assert (result["overrides"], result["title"]) == (changes, "plain words")
    assert {row["arm"] for row in episodes(tmp_path / "out")} == {"mine", "chance", "third"}
    assert '"blocks"' in refused("unknown_key", "validate", path, "--set", "block=8")
    refused("bad_override", "validate", path, "--set", "claims.1.decides=true")


def test_validate_reads_a_set_of_several_lines_as_run_does(tmp_path):
    change = ["--set", 'arms.third={\n\t"agent": "random"\n}']
    out = run(tmp_path, SOUND, *change)
    checked = json.loads(echoexam("validate", tmp_path / "p.json", *change, "--json").stdout)
    stored = (out / "protocol.json").read_bytes()
    assert checked["protocol_sha256"] == hashlib.sha256(stored).hexdigest()


def test_a_folder_in_place_of_its_protocol_names_the_file(clean):
    for command in (["validate"], ["run", "--dry-run"]):
        assert f"{clean}/protocol.json" in refused("file_not_regular", *command, clean)


def test_a_memory_that_no_world_would_get_is_refused(tmp_path):
    gap = {"board": "MiniGrid-LavaGapS5-v0"}
    phase = {"agent": "explorer", "episodes": 1, "worlds": [{"world": gap, "seeds": {}}]}
    arm = {"agent": "explorer", "memory": {"by_world": {"lava-*": "hot", "*": "plain"}}}
    document = json.loads(SOUND) | {
        "worlds": {"lava-1": gap, "other": gap},
        "training": {"hot": phase, "plain": phase},
    }
    document["arms"]["mine"] = arm
    path = save(tmp_path / "p.json", document)
    echoexam("validate", path)
    path.write_text(json.dumps(document, sort_keys=True))
    assert "by_world.lava-*: earlier patterns" in refused("conflicting_keys", "validate", path)


def test_claims_that_would_swell_the_report_are_refused(tmp_path):
    margin = {"margin": 0, "metric": "steps", "arm": "mine", "is": "less", "than": "chance"}
    claims = [{"name": "many", "require": [margin] * 100}]
    path = save(tmp_path / "p.json", json.loads(SOUND) | {"claims": claims})
    echoexam("validate", path, "--set", "blocks=5000")
    assert "500000" in refused("out_of_range", "validate", path, "--set", "blocks=5001")


def test_a_parameter_with_no_default_must_be_set(tmp_path):
    document = json.loads(SOUND) | {"parameters": {"count": None}, "episodes": "$count"}
    path = save(tmp_path / "p.json", document)
    done = echoexam("validate", path, "--set", "count=3", "--json")
    assert json.loads(done.stdout)["episodes"] == 42
    assert "--set count=" in refused("parameter_missing", "validate", path)


def test_an_existing_folder_is_never_touched(clean):
    before = {path: path.stat().st_mtime_ns for path in [clean, *clean.rglob("*")]}
    refused("output_exists", "run", clean.parent / "p.json", "--out", clean)
    assert before == {path: path.stat().st_mtime_ns for path in [clean, *clean.rglob("*")]}
