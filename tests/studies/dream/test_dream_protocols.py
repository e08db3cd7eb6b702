"""The bundled protocols give the published figures."""

import hashlib
import json
import re

import pytest
from harness import ROOT, echoexam, episodes, report, save
from ledgers import bodies


def cells(study, key):
    names = study["cycles"][0]["arms"]
    return {name: [cycle["arms"][name][key] for cycle in study["cycles"]] for name in names}


def totals(result):
    return {row["arm"]: row["totals"] for row in result["results"]}


@pytest.fixture(scope="module")
def version_2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dream") / "run"
    return folder, echoexam("run", "dream-v2", "--out", folder, status=1).stdout


def test_version_2_gives_every_published_cell_and_is_red(version_2):
    folder, terminal = version_2
    published = {
        "dream": "245/3040 245/3056 240/3048",
        "incumbent": "205/2560 245/3056 240/3048",
        "fixed": "180/3840 210/3840 200/3840",
        "random": "206/3148 230/3140 238/3148",
        "no-model": "245/3040 245/3056 240/3048",
        "no-feedback": "180/2912 245/3056 240/3048",
        "no-history": "180/2912 245/3056 240/3048",
        "no-selection": "0/2560 0/2560 0/2560",
        "active": "210/3020 230/2912 250/2920",
    }
    sums = {arm: [[0, 0], [0, 0], [0, 0]] for arm in published}
    for row in episodes(folder):
        assert row["wrong"] == row["terminal"] == row["invalid"] == "0"
        cell = sums[row["arm"]][int(row["block"])]
        cell[0] += int(row["success"])
        cell[1] += int(row["steps"])
    for arm, row in published.items():
        assert " ".join(f"{correct}/{steps}" for correct, steps in sums[arm]) == row
        assert f" {arm} {row} " in " ".join(terminal.replace(",", "").replace(" / ", "/").split())
    assert "margins +39, +15, +2" in terminal
    assert "Verdict: red (exploratory, scripted)" in terminal
    result = report(folder)
    assert [claim["holds"] for claim in result["claims"]] == [False, True, False]
    assert cells(result["study"], "policy")["dream"] == ["450123"] * 3
    assert all(row == [0, 0, 0] for row in cells(result["study"], "replay_differs").values())


def test_version_2_reports_its_ceiling_costs_and_caveats(version_2):
    folder, terminal = version_2
    result = report(folder)
    ceilings = [cycle["ceiling"] for cycle in result["study"]["cycles"]]
    assert [(c["union"], c["needed"]) for c in ceilings] == [(245, 222), (245, 246), (250, 254)]
    second = {tuple(path["probes"]): path["resolved"] for path in ceilings[1]["paths"]}
    assert [second[probe,] for probe in range(6)] == [0, 136, 146, 180, 196, 210]
    for other, resolved in zip((0, 1, 3, 4, 5), (210, 230, 230, 245, 230), strict=True):
        assert second[2, other] == second[other, 2] == resolved
    assert "after the fact" in terminal
    assert re.findall(r"In cycle (\d) .* no policy", terminal) == ["2", "3"]
    page = (folder / "report.html").read_text()
    for words in ("after the fact", "need 246 correct cases and the union is 245", "206 / 3,148"):
        assert words in page
    assert "model (scripted)" in page

    costs = result["study"]["costs"]
    assert costs["history"] == {"collection_steps": 14080, "calibration_steps": 1152}
    assert costs["new_recordings"] == {key: 3 * steps for key, steps in costs["history"].items()}
    assert costs["live"] == {"steps": 82472}
    assert costs["replay"]["physics_steps"] == costs["replay"]["model_calls"] == 0
    assert (costs["model"]["calls"], costs["model"]["valid_proposals"]) == (9, 12)
    for caveat in ("four proposals", "tie with no-model", "not independent", "no new holdout"):
        assert any(caveat in sentence for sentence in result["limitations"])


def test_every_document_names_the_one_before_it(version_2):
    folder, _ = version_2
    names = [f"{kind}-{n}" for n in range(4) for kind in ("selection", "version", "archive")][1:]
    previous = None
    for name in names:
        stored = (folder / f"study/{name}.json").read_bytes()
        assert json.loads(stored)["previous_sha256"] == previous
        previous = hashlib.sha256(stored).hexdigest()
    sample = ROOT / "tests/samples/dream-version.json"
    assert (folder / "study/version-1.json").read_bytes() == sample.read_bytes()


def test_the_audit_finds_version_2_sound_and_red(version_2):
    audit = json.loads(echoexam("audit", version_2[0], "--json", status=1).stdout)
    assert (audit["sound"], audit["verdict"], audit["labels"]) == (True, "red", ["scripted"])
    assert audit["study"] == report(version_2[0])["study"]
    assert any("every selection" in line for line in audit["checks"])


def test_no_prompt_holds_a_body_a_condition_or_a_label(version_2, tmp_path):
    def requests(folder):
        receipts = bodies(folder / "receipts/study.jsonl")
        return [receipt["request"] for receipt in receipts if receipt["kind"] == "call"]

    def split(request):
        lines = request["messages"][0]["content"].splitlines()
        summaries = [json.loads(line) for line in lines if line.startswith("{")]
        return [line for line in lines if not line.startswith("{")], summaries

    asked = requests(version_2[0])
    assert [request["seed"] for request in asked] == list(range(260922, 260931))
    assert [len(split(request)[1]) for request in asked] == [7, 9, 0] * 3
    for request in asked:
        assert not re.search(r"\d/\d|\b(nominal|external|own|mixed|pulse|coupled)\b", str(request))
        for summary in split(request)[1]:
            assert list(summary) == ["policy", "score", "batches"]
            assert all(
                list(batch) == ["cases", "resolved", "steps"] for batch in summary["batches"]
            )

    # With other bodies, only the summaries' counts change. The exam to come changes nothing.
    protocol = json.loads((ROOT / "protocols/dream-v2.json").read_text())
    protocol.update(blocks=2, episodes=20, claims=[])
    protocol["worlds"]["body"]["bodies"] = ["95/41", "65/60"]
    echoexam("run", save(tmp_path / "other.json", protocol), "--out", tmp_path / "other")
    other = requests(tmp_path / "other")
    assert other[:3] == asked[:3]
    assert other[3] != asked[3]
    assert [split(request)[0] for request in other] == [split(request)[0] for request in asked[:6]]


def test_version_3_gives_the_published_table_and_is_green(tmp_path):
    echoexam("run", "dream-v3", "--out", tmp_path / "run")
    result = report(tmp_path / "run")
    correct, steps = cells(result["study"], "correct"), cells(result["study"], "steps")
    published = {
        "dream": ([300, 298, 302], 7936),
        "no-model": ([300, 298, 302], 7936),
        "fixed": ([190, 230, 220], 11520),
        "random": ([238, 246, 237], 9340),
        "active": ([255, 260, 240], 8532),
        "legacy": ([245, 245, 240], 9144),
    }
    assert {arm: (correct[arm], sum(steps[arm])) for arm in published} == published
    assert len(correct) == 10
    assert all(row == [0, 0, 0] for row in cells(result["study"], "replay_differs").values())
    assert (result["verdict"], result["study"]["final_policy"]) == ("green", "26013457")
    assert not result["claims"][2]["holds"]


def test_open_probes_pass_the_catalogues_ceiling(tmp_path):
    echoexam("run", "dream-open", "--out", tmp_path / "run")
    result = report(tmp_path / "run")
    correct = cells(result["study"], "correct")
    assert correct["planner"] == [320, 320, 320]
    assert correct["version-3"] == [292, 290, 298]
    assert correct["dream"] == correct["no-model"] == [243, 304, 304]
    assert all(total["wrong"] == total["terminal"] == 0 for total in totals(result).values())
    assert result["study"]["costs"]["new_recordings"]["collection_steps"] > 3 * 14080
    assert result["study"]["costs"]["replay"]["physics_steps"] == 0


def test_the_sealed_copy_examines_only_unseen_bodies(tmp_path):
    lock, seal, run = tmp_path / "lock.json", tmp_path / "seal", tmp_path / "run"
    echoexam("preflight", "dream-open-sealed", "--set", "study.annealing.tries=200", "--out", lock)
    echoexam("seal", "new", seal, "--lock", lock, "--rehearsal")
    echoexam("run", "dream-open-sealed", "--lock", lock, "--seal", seal, "--out", run)
    (cycle,) = report(run)["study"]["cycles"]
    assert (cycle["cases_of_known_bodies"], cycle["arms"]["planner"]["correct"]) == (0, 960)
    assert "Verdict: green (rehearsal, scripted" in echoexam("audit", run).stdout


def test_the_planner_is_correct_on_the_whole_domain(tmp_path):
    echoexam("run", "dream-domain", "--out", tmp_path / "run")
    total = totals(report(tmp_path / "run"))
    shares = {arm: round(100 * row["success"] / 13440, 1) for arm, row in total.items()}
    assert shares == {"planner": 100, "version-3": 93.2, "annealed": 96.4}
    assert total["planner"]["success"] == 13440
    assert round(total["planner"]["steps"] / 13440, 1) == 3.9
    assert all(row["wrong"] == row["terminal"] == 0 for row in total.values())
