"""`echoexam memory`, and memory files against a second writer of their formats."""

import hashlib
import json
import struct

import pytest
from harness import ROOT, echoexam, episodes, refused, save

SAMPLES = ROOT / "tests/samples"
NOTE = {"packet_source": "Memory.postcards at export", "rule_index": 0}
PACKET = bytes([13, 0, 2, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 3])


def chain(count=3):
    """Rows in which one thing hurts every time."""
    rows, previous = [], "0" * 64
    for _ in range(count):
        row = {"a": "ENTER", "h": 0, "i": 7, "o": "HURT", "prev": previous, "s": 13}
        previous = hashlib.sha256(json.dumps(row).encode()).hexdigest()
        rows.append({**row, "sha": previous})
    return rows


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def compact(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def descriptor(rows=None, provenance=None, **metadata):
    rows = rows or chain()
    return {
        "metadata": {"head": rows[-1]["sha"], "history": rows, "n_min": 3, "pct": 85, **metadata},
        "profile": "memx-replay-v1",
        "provenance": provenance or {},
    }


def wsp(text=None, packets=PACKET, notes=(NOTE,), header=b"ECHOWSP\0\1\0\0\0", sizes=None):
    text = text if isinstance(text, bytes) else compact(text or descriptor())
    notes = compact(notes)
    sizes = sizes or (len(packets) // 16, len(text), len(notes))
    body = header + struct.pack("<III", *sizes) + text + packets + notes
    return body + hashlib.sha256(body).digest()


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def summary(*arguments):
    return json.loads(echoexam("memory", *arguments, "--json").stdout)


def nested(depth):
    return {"in": nested(depth - 1)} if depth else 0


def without(document, key):
    return {name: value for name, value in document.items() if name != key}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memories")
    echoexam("memory", "train", "memoria-x", "learned", "--out", folder / "learned.jsonl")
    echoexam("memory", "train", "transfer", "relational", "--out", folder / "relational.json")
    return folder


def test_the_first_macro_exports_as_published_and_comes_back_whole(trained, tmp_path):
    echoexam("memory", "export", trained / "learned.jsonl", "--out", tmp_path / "m.wsp")
    packed = (tmp_path / "m.wsp").read_bytes()
    assert len(packed) == 104_515
    assert hashlib.sha256(packed).hexdigest().startswith("8afd1f98ccbe710c")
    echoexam("memory", "import", tmp_path / "m.wsp", "--out", tmp_path / "m.jsonl")
    assert (tmp_path / "m.jsonl").read_bytes() == (trained / "learned.jsonl").read_bytes()


def test_both_writers_agree(tmp_path):
    echoexam(
        "memory",
        "export",
        written(tmp_path / "a.jsonl", jsonl(chain())),
        "--out",
        tmp_path / "a.wsp",
    )
    assert (tmp_path / "a.wsp").read_bytes() == wsp()
    echoexam("memory", "import", tmp_path / "a.wsp", "--out", tmp_path / "b.jsonl")
    assert (tmp_path / "b.jsonl").read_text() == jsonl(chain())


@pytest.mark.parametrize(
    ("name", "head"),
    [("memory.jsonl", "92e149f6"), ("memory.wsp", "92e149f6"), ("relational.json", "0fa14d5d")],
)
def test_stored_samples_still_load(name, head):
    assert summary("verify", SAMPLES / name)["head"].startswith(head)
    echoexam("validate", SAMPLES / name)


def test_show_gives_rules_in_words_with_their_evidence(trained, tmp_path):
    shown = echoexam("memory", "show", written(tmp_path / "m.wsp", wsp())).stdout
    rule = "Entering a still thing of over 15 cells, partly on the edge: it is to be avoided"
    assert f"{rule} (HURT 3)" in shown
    rules = summary("show", trained / "relational.json")["rules"]
    assert rules[0] == {
        "rule": "Entering a still thing of several cells, underfoot at the start: walk on it",
        "evidence": {"PASS": 80},
    }


def test_a_strangers_provenance_stays_text(tmp_path):
    file = written(tmp_path / "m.wsp", wsp(descriptor(provenance={"by": "\x1b[2J\x9b"})))
    shown = echoexam("memory", "show", file).stdout
    assert "[2J" in shown
    assert not set(shown) & set("\x1b\x9b")


def test_verify_holds_a_file_to_the_head_you_were_told(tmp_path):
    rows = chain()
    echoexam(
        "memory", "verify", written(tmp_path / "a.jsonl", jsonl(rows)), "--head", rows[2]["sha"]
    )
    cut = written(tmp_path / "b.jsonl", jsonl(rows[:2]))
    refused("memory_head_differs", "memory", "verify", cut, "--head", rows[2]["sha"], status=3)


def test_merging_chains_histories_and_adds_counts(trained, tmp_path):
    two, three = (written(tmp_path / f"{n}.jsonl", jsonl(chain(n))) for n in (2, 3))
    echoexam("memory", "merge", two, three, "--out", tmp_path / "5.jsonl")
    assert (tmp_path / "5.jsonl").read_text() == jsonl(chain(5))
    refused("memory_repeated", "memory", "merge", two, three, two, "--out", tmp_path / "x.jsonl")

    first, second = trained / "relational.json", tmp_path / "second.json"
    echoexam("memory", "train", "transfer", "relational", "--block", 1, "--out", second)
    merged = summary("merge", first, second, "--out", tmp_path / "both.json")
    assert merged["episodes"] == 160
    passes = [
        summary("show", file)["rules"][0]["evidence"]["PASS"]
        for file in (first, second, tmp_path / "both.json")
    ]
    assert passes[0] + passes[1] == passes[2]
    refused("memory_kind", "memory", "merge", first, two, "--out", tmp_path / "x.json")
    assert not list(tmp_path.glob("x.*"))


def test_saving_never_overwrites_and_loses_nothing(tmp_path):
    source = written(tmp_path / "m.wsp", wsp())
    precious = written(tmp_path / "precious.jsonl", "mine")
    refused("output_exists", "memory", "import", source, "--out", precious)
    refused("output_exists", "memory", "train", "memoria-x", "learned", "--out", precious)
    assert precious.read_text() == "mine"
    strict = written(tmp_path / "strict.wsp", wsp(descriptor(pct=100)))
    assert summary("verify", strict)["pct"] == 100
    refused("memory_thresholds", "memory", "import", strict, "--out", tmp_path / "new.jsonl")
    refused("memory_kind", "memory", "export", source, "--out", tmp_path / "new.json")
    assert not list(tmp_path.glob("new*"))


def test_a_history_too_long_for_wsp_stays_jsonl(tmp_path):
    file = written(tmp_path / "m.jsonl", jsonl(chain(45_000)))
    assert summary("verify", file)["attempts"] == 45_000
    refused("memory_too_large", "memory", "export", file, "--out", tmp_path / "m.wsp")


def test_train_names_the_nearest_training(tmp_path):
    message = refused(
        "unknown_training", "memory", "train", "memoria-x", "lerned", "--out", tmp_path / "m.jsonl"
    )
    assert '"learned"' in message


def test_an_arm_from_a_file_plays_as_the_trained_arm_does(trained, tmp_path):
    echoexam("memory", "export", trained / "learned.jsonl", "--out", tmp_path / "m.wsp")
    written(tmp_path / "r.json", (trained / "relational.json").read_bytes())
    protocol = {
        "format": 1,
        "title": "From files",
        "worlds": {"lava": {"board": "MiniGrid-DistShift2-v0"}},
        "arms": {
            "empty": {"agent": "explorer"},
            "role": {"agent": "explorer", "memory": {"file": "m.wsp"}},
            "relational": {"agent": "relational", "memory": {"file": "r.json"}},
        },
        "blocks": 1,
        "episodes": 1,
        "seeds": {"first": 1},
    }
    echoexam("run", save(tmp_path / "p.json", protocol), "--out", tmp_path / "run")
    scores = {row["arm"]: row["success"] for row in episodes(tmp_path / "run")}
    assert scores == {"empty": "0", "role": "1", "relational": "1"}
    (tmp_path / "m.wsp").unlink()
    echoexam("audit", tmp_path / "run")
    protocol["arms"]["role"]["memory"]["file"] = "r.json"
    refused("memory_kind", "run", save(tmp_path / "q.json", protocol), "--out", tmp_path / "other")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + jsonl(chain()),
        jsonl(chain()).replace("\n", "\r\n"),
        jsonl(chain()).replace("\n", "\n\n"),
        jsonl(chain()).rstrip(),
        "\n".join(compact(dict(reversed(row.items()))).decode() for row in chain()),
    ],
    ids=["bom", "crlf", "blank-lines", "no-last-newline", "respelled"],
)
def test_jsonl_as_editors_save_it_is_the_same_memory(tmp_path, text):
    assert summary("verify", written(tmp_path / "m.jsonl", text))["head"] == chain()[-1]["sha"]


ROW_FAULTS = [
    ("memory_chain_broken", lambda row: {**row, "o": "PASS"}),
    ("memory_chain_broken", lambda row: {**row, "prev": "0" * 64}),
    ("memory_chain_broken", lambda row: {**row, "sha": row["sha"].upper()}),
    ("missing_key", lambda row: without(row, "h")),
    ("unknown_key", lambda row: {**row, "x": 1}),
    ("unknown_key", lambda row: {**row, "note": "no hash covers this"}),
    ("out_of_range", lambda row: {**row, "i": 256}),
    ("out_of_range", lambda row: {**row, "s": -1}),
    ("wrong_type", lambda row: {**row, "h": False}),
    ("wrong_type", lambda row: [row]),
    ("json_syntax", lambda row: {**row, "h": float("nan")}),
    ("unknown_value", lambda row: {**row, "a": "JUMP"}),
    ("unknown_value", lambda row: {**row, "o": "hurt"}),
]
BAD_EVIDENCE = {
    "memory_chain_broken",
    "memory_head_differs",
    "wsp_digest",
    "wsp_packets",
    "wsp_notes",
}


def refusal(code, file, sound, faulty):
    echoexam("memory", "verify", written(file, sound))
    status = 3 if code in BAD_EVIDENCE else 2
    return refused(code, "memory", "verify", written(file, faulty), status=status)


@pytest.mark.parametrize(("code", "spoil"), ROW_FAULTS)
def test_a_faulty_row_is_refused_in_both_formats(tmp_path, code, spoil):
    rows = chain()
    rows[1] = spoil(rows[1])
    assert "line 2" in refusal(code, tmp_path / "m.jsonl", jsonl(chain()), jsonl(rows))
    refusal(code, tmp_path / "m.wsp", wsp(), wsp(descriptor(rows)))


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("memory_chain_broken", jsonl(chain()[::2])),
        ("json_syntax", jsonl(chain())[:-20]),
        ("json_duplicate_key", jsonl(chain()).replace('"h": 0', '"h": 0, "h": 0')),
        ("memory_too_large", "[" * 5000),
    ],
    ids=["row-removed", "cut", "duplicate", "long-line"],
)
def test_faulty_jsonl_is_refused(tmp_path, code, text):
    refusal(code, tmp_path / "m.jsonl", jsonl(chain()), text)


@pytest.mark.parametrize(
    ("last", "cure"), [('{"a": "ENTER",}', "trailing comma"), ("// ours", "no comments")]
)
def test_a_slip_in_jsonl_is_named_with_its_line_and_cure(tmp_path, last, cure):
    sound = jsonl(chain())
    message = refusal("json_syntax", tmp_path / "m.jsonl", sound, sound + last)
    assert f"line {len(chain()) + 1}:" in message
    assert cure in message


WSP_FAULTS = {
    "name": ("wsp_header", wsp(header=b"ECHOWSQ\0\1\0\0\0")),
    "version": ("wsp_header", wsp(header=b"ECHOWSP\0\2\0\0\0")),
    "flags": ("wsp_header", wsp(header=b"ECHOWSP\0\1\0\1\0")),
    "empty": ("wsp_header", b""),
    "cut": ("wsp_length", wsp()[:-1]),
    "padded": ("wsp_length", wsp() + b"\0"),
    "packet-limit": ("memory_too_large", wsp(sizes=(100_001, 0, 0))),
    "descriptor-limit": ("memory_too_large", wsp(sizes=(0, (8 << 20) + 1, 0))),
    "notes-limit": ("memory_too_large", wsp(sizes=(0, 0, (32 << 20) + 1))),
    "digest": ("wsp_digest", wsp().replace(b'"pct":85', b'"pct":86')),
    "profile": ("unknown_value", wsp({**descriptor(), "profile": "memx-replay-v2"})),
    "missing": ("missing_key", wsp(without(descriptor(), "provenance"))),
    "extra": ("unknown_key", wsp({**descriptor(), "more": 1})),
    "extra-metadata": ("unknown_key", wsp(descriptor(more=1))),
    "duplicate": (
        "json_duplicate_key",
        wsp(compact(descriptor()).replace(b'"pct":85', b'"pct":85,"pct":85')),
    ),
    "infinity": ("json_syntax", wsp(descriptor(provenance={"x": float("inf")}))),
    "overflow": ("json_syntax", wsp(compact(descriptor()).replace(b"{}", b'{"x":1e999}'))),
    "nesting": ("json_too_deep", wsp(descriptor(provenance=nested(32)))),
    "long-list": ("memory_too_large", wsp(descriptor(provenance={"x": [0] * 100_001}))),
    "n_min": ("out_of_range", wsp(descriptor(n_min=0))),
    "pct": ("out_of_range", wsp(descriptor(pct=101))),
    "head": ("memory_head_differs", wsp(descriptor(head="0" * 64))),
    "packet": ("wsp_packets", wsp(packets=PACKET[:2] + b"\0" + PACKET[3:])),
    "packet-unearned": ("wsp_packets", wsp(descriptor(n_min=4))),
    "note": ("wsp_notes", wsp(notes=[{**NOTE, "rule_index": 1}])),
    "no-note": ("wsp_notes", wsp(notes=[])),
}


@pytest.mark.parametrize("fault", WSP_FAULTS)
def test_a_faulty_wsp_is_refused(tmp_path, fault):
    code, content = WSP_FAULTS[fault]
    refusal(code, tmp_path / "m.wsp", wsp(), content)


def test_a_wsp_at_the_limits_loads(tmp_path):
    provenance = {**nested(31), "x": [0] * 100_000}
    file = written(tmp_path / "m.wsp", wsp(descriptor(provenance=provenance)))
    assert summary("verify", file)["provenance"] == provenance


@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        ("out_of_range", '"format": 1', '"format": 2'),
        ("memory_head_differs", '"HURT"', '"GOAL"'),
        ("unknown_trait", '"lone"', '"alone"'),
        ("unknown_key", '"PASS"', '"PAST"'),
    ],
)
def test_a_faulty_relational_memory_is_refused(tmp_path, code, before, after):
    sound = (SAMPLES / "relational.json").read_text()
    assert "m.json line " in refusal(code, tmp_path / "m.json", sound, sound.replace(before, after))
