"""The bundled transfer protocol, and the record of its sealed run."""

import hashlib
import json

from harness import ROOT, echoexam, report

SEALED = ROOT / "results/transfer"
FEWER = ["--set", "episodes=5", "--set", "seeds.first=2500000"]


def totals(result, arm, metric, ending):
    cells = [c for c in result["results"] if c["arm"] == arm and c["world"].endswith(ending)]
    return sum(cell["totals"][metric] for cell in cells)


def deciding(result):
    return {claim["name"]: claim["holds"] for claim in result["claims"] if claim["decides"]}


def test_the_exam_is_green_and_audits(tmp_path):
    echoexam("run", "transfer", *FEWER, "--out", tmp_path / "run")
    result = report(tmp_path / "run")
    assert result["verdict"] == "green"
    assert len(deciding(result)) == 10
    assert totals(result, "relational", "success", "-a2") == 200
    assert totals(result, "relational", "harm", "-a2") == 0
    assert totals(result, "opposite", "harm", ("-12", "-16")) == 800
    assert result["claims"][0]["requirements"][2]["shows"] == "agent"
    echoexam("audit", tmp_path / "run")


def test_the_same_agent_fails_it_with_one_memory_for_all_universes(tmp_path):
    one_memory = ["--set", "arms.relational.memory=relational", "--set", "episodes=1"]
    echoexam("run", "transfer", *FEWER, *one_memory, "--out", tmp_path / "run", status=1)
    holds = deciding(report(tmp_path / "run"))
    assert holds["stable ids"]
    for pair in ["moving still", "lone many", "edge inner", "large small"]:
        assert not all(holds[f"{universe}goal"] for universe in pair.split())


def test_the_bundled_claims_are_those_that_were_sealed():
    bundled = json.loads((ROOT / "protocols/transfer.json").read_text())
    assert {**bundled, "seeds": "sealed"} == json.loads((SEALED / "protocol.json").read_text())


def test_the_revealed_secret_gives_the_commitment_that_the_page_states():
    result = report(SEALED)
    seal = json.loads((SEALED / "seal.json").read_text())
    terms = bytes.fromhex(result["protocol_sha256"] + result["lock_sha256"] + seal["secret"])
    commitment = hashlib.sha256(b"echoexam/v1/commit\0" + terms).hexdigest()
    assert commitment == seal["commitment"]
    assert commitment in (SEALED / "README.md").read_text()
