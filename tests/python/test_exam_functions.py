"""echoexam.run and echoexam.audit."""

import html
import json
import pickle
import threading

import echoexam
import harness
import numpy
import pytest
from own_code import GRID, agent, write_protocol

pytestmark = pytest.mark.filterwarnings("ignore:The replicates 0 and 1 of chance")
CLAIM = {"test": "wilcoxon", "metric": "steps", "arm": "chance", "is": "less", "than": "idle"}


@pytest.fixture
def protocol(tmp_path):
    arms = {
        "chance": {"agent": "random", "replicates": [{}, {}]},
        "idle": {"command": ["./idle"]},
    }
    idle = """#!/bin/sh
    n=0; while read line; do echo '{"v":1,"ack":'$n',"actions":[0]}'; n=$((n + 1)); done"""
    claims = [{"name": "moves", "require": [CLAIM]}]
    path = write_protocol(
        tmp_path, arms, GRID, {"idle": idle}, blocks=6, episodes=4, alpha=0.05, claims=claims
    )
    (tmp_path / "idle").chmod(0o755)
    return path


def test_a_result_is_the_commands(protocol, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = echoexam.run("protocol.json", out="é/1", jobs=1)
    monkeypatch.chdir("/")
    harness.echoexam("run", protocol, "--out", tmp_path / "2")
    theirs, rows = harness.report(tmp_path / "2"), harness.episodes(tmp_path / "2")

    assert (result.verdict, result.grade) == ("green", "exploratory")
    assert result.evidence_sha256 == theirs["evidence_sha256"]
    assert result.report == harness.report(result.folder)
    (claim,) = result.claims
    (test,) = claim.requirements
    assert (claim.name, claim.holds, claim.decides, test.p_value) == ("moves", True, True, 1 / 64)
    assert list(test.interval) == theirs["claims"][0]["requirements"][0]["interval"]
    assert [(e.arm, e.seed, e.metrics["return"]) for e in result.episodes] == [
        (row["arm"], int(row["seed"]), float(row["return"])) for row in rows
    ]
    assert {(e.replicate, e.failure) for e in result.episodes} == {(r, None) for r in (0, 1, None)}
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_scripted_model_is_labelled(protocol, tmp_path):
    assert echoexam.run(protocol, tmp_path / "plain").labels == ()
    scripted = echoexam.run("dream-v2", tmp_path / "dream")
    assert scripted.labels == echoexam.audit(scripted.folder).labels == ("scripted",)


def test_red_is_a_result_and_overrides_are_values(protocol, tmp_path):
    overrides = {"claims.0.require.0.is": "greater", "title": "12", "blocks": numpy.int8(5)}
    result = echoexam.run(protocol, tmp_path / "out", overrides=overrides)
    assert (result.verdict, result.report["title"]) == ("red", "12")
    assert result.episodes[-1].block == 4
    assert echoexam.audit(result.folder).verdict == "red"


def test_python_arms_get_the_callers_interpreter(tmp_path, monkeypatch):
    source = agent("return 99", f"assert sys.prefix == {harness.TOOLS / 'venv'!r}.as_posix()")
    path = write_protocol(tmp_path, {}, files={"agent.py": "from pathlib import *\n" + source})
    overrides = {"arms.mine": {"python": "agent.py:Agent"}}
    result = echoexam.run(path, tmp_path / "out", overrides=overrides)
    assert [episode.failure for episode in result.episodes] == ["illegal_action"] * 2

    monkeypatch.setenv("ECHOEXAM_PYTHON", "no-such-python")
    with pytest.raises(echoexam.LackingError, match="no-such-python"):
        echoexam.run(path, tmp_path / "other", overrides=overrides)


def test_an_audit_says_how_far_it_got_and_raises_on_a_forgery(protocol, tmp_path):
    key = tmp_path / "key"
    harness.echoexam("keygen", key)
    harness.echoexam("preflight", protocol, "--out", tmp_path / "lock")
    result = echoexam.run(protocol, tmp_path / "out", lock=tmp_path / "lock", sign=key)
    plain = echoexam.audit(result.folder)
    whole = echoexam.audit(result.folder, rerun=True, key=f"{key}.pub", receipt=tmp_path / "r")
    assert (whole.grade, whole.claims, whole.episodes) == ("locked", result.claims, result.episodes)
    assert "--rerun" in str(plain.not_checked) and "--rerun" not in str(whole.not_checked)
    assert json.loads((tmp_path / "r").read_text()) == whole.report

    with (result.folder / "episodes.csv").open("a") as table:
        table.write("more")
    with pytest.raises(echoexam.EvidenceError, match=r"episodes\.csv"):
        echoexam.audit(result.folder)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"overrides": {"bloks": 1}}, "unknown_key"),
        ({"overrides": {"blocks": {1}}}, "wrong_type"),
        ({"jobs": -1}, "usage"),
        ({"out": "."}, "output_exists"),
    ],
)
def test_bad_input_is_an_exception_with_the_commands_code(protocol, monkeypatch, options, code):
    monkeypatch.chdir(protocol.parent)
    with pytest.raises(echoexam.InputError) as caught:
        echoexam.run(protocol, **{"out": "out", **options})
    assert caught.value.code == code


def test_an_exception_in_progress_stops_a_run_that_can_be_resumed(protocol, tmp_path):
    def stop(done, due):
        raise LookupError(due)

    with pytest.raises(LookupError, match="72"):
        echoexam.run(protocol, tmp_path / "out", progress=stop)
    assert not (tmp_path / "out/report.json").exists()
    assert len(echoexam.run(protocol, tmp_path / "out", resume=True).episodes) == 72


def test_threads_can_run_exams_side_by_side(protocol, tmp_path):
    """Each waits in its progress function for the other."""
    meeting, digests = threading.Barrier(2, timeout=120), []

    def examine(name):
        waits = [meeting.wait]
        result = echoexam.run(
            protocol, tmp_path / name, progress=lambda *_: waits and waits.pop()()
        )
        digests.append(result.evidence_sha256)

    threads = [threading.Thread(target=examine, args=[name]) for name in "ab"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(digests) == 2 and digests[0] == digests[1]


def test_a_warning_is_pythons_and_the_results(tmp_path):
    path = write_protocol(tmp_path, {"chance": {"agent": "random", "model": {}}})
    with pytest.warns(UserWarning, match="never calls") as caught:
        result = echoexam.run(path, tmp_path / "out")
    assert result.warnings == (str(caught[0].message),) and caught[0].filename == __file__


def test_a_dict_is_locked_sealed_and_run_from_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    document = {"format": 1, "worlds": {"grid": GRID}, "arms": {"chance": {"agent": "random"}}}
    document |= {"blocks": numpy.int64(2), "episodes": 2, "seeds": "sealed"}
    lock = echoexam.preflight(document, "exam.lock")
    seal = echoexam.seal_new("seal", lock)
    result = echoexam.run(document, "out", lock=lock, seal=seal)
    assert (seal.state, echoexam.seal_status(seal).state) == ("sealed", "consumed")
    assert echoexam.audit("out", commitment=seal.commitment).grade == result.grade == "sealed"
    with pytest.raises(echoexam.InputError, match="episodes"):
        echoexam.run(document | {"episodes": 0}, "other")


def test_matrices_give_what_their_file_gives_and_a_notebook_the_page(tmp_path):
    matrices = {
        "ppo": numpy.array([[20.5, 14293.5], [18.25, 12050], [19, 1325.75]]),
        "a2c": [[-19.5, 1010.5], [17, 850], [-3.25, 1204]],
    }
    result = echoexam.compare(matrices, "ppo", "a2c", tmp_path / "a", worlds=["Pong", "Qbert"])
    path = harness.ROOT / "tests/samples/scores.csv"
    assert echoexam.compare(path, "ppo", "a2c", tmp_path / "b").episodes == result.episodes
    assert (result.verdict, echoexam.audit(result.folder).grade) == ("green", "imported")
    shown = result._repr_html_().split('srcdoc="')[1].split('"')[0]
    assert html.unescape(shown) == (result.folder / "report.html").read_text()
    with pytest.raises(echoexam.InputError, match=r"shape \(3,\)"):
        echoexam.compare(matrices | {"a2c": [1, 2, 3]}, "ppo", "a2c", tmp_path / "c")


def test_a_data_frame_gives_what_its_file_gives(tmp_path):
    path = harness.ROOT / "tests/samples/scores.csv"

    class Frame:
        def to_csv(self, target):
            header, *rows = path.read_text().splitlines()
            target.write_text(f",{header}\n" + "".join(f"{n},{r}\n" for n, r in enumerate(rows)))

    expected = echoexam.compare(path, "ppo", "a2c", tmp_path / "a").episodes
    assert echoexam.compare(Frame(), "ppo", "a2c", tmp_path / "b").episodes == expected


def test_a_data_frames_columns_go_by_their_names(tmp_path):
    class Frame(list):
        def __init__(self, **columns):
            super().__init__(zip(*columns.values(), strict=True))
            self.columns = list(columns)

    low, high = [1, 2, 3, 4, 5], [11, 12, 13, 14, 15]
    twins = {"a": Frame(x=low, y=high), "b": Frame(y=high, x=low)}
    result = echoexam.compare(twins, "a", "b", tmp_path / "a")
    assert {row.world for row in result.episodes if row.metrics["return"] > 9} == {"y"}
    for worlds in (["x", "z"], ["x", "x"]):
        with pytest.raises(echoexam.InputError, match="once"):
            echoexam.compare(twins, "a", "b", tmp_path / "b", worlds=worlds)
