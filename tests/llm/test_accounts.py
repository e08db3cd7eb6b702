"""An audit rechecks a ledger from its receipts, even when a forger has mended the hashes."""

import pytest
from harness import ROOT, save
from ledgers import DRIVER_KEY, bodies, ledger, say, write_chain

SAMPLE = ROOT / "tests/samples/ledger.jsonl"
BUDGET = {"input_tokens": 10, "output_tokens": 4, "episode_tokens": 18, "episode_calls": 4}
SCRIPT = {"format": 1, "script": ["left", "a" + "é" * 20]}
REQUESTS = [say("one"), say("two"), say("long " * 20), say("three " * 5), (say("one"), 1)]


def test_a_script_is_labelled_and_gives_the_stored_sample(tmp_path):
    chain = tmp_path / "calls.jsonl"
    *replies, accounts = ledger(chain, save(tmp_path / "script.json", SCRIPT), REQUESTS, BUDGET)
    assert [(reply["outcome"], reply["text"]) for reply in replies] == [
        ("ok", "left"),
        ("length", "a" + "é" * 7),
        ("prompt_too_long", ""),
        ("budget_spent", ""),
        ("ok", "left"),
    ]
    assert accounts["provider"]["kind"] == "scripted"
    assert ledger(SAMPLE, "audit", budget=BUDGET) == [accounts]
    assert ledger(SAMPLE, "replay", REQUESTS, BUDGET) == [*replies, accounts]


def test_a_replay_invents_nothing():
    for extra in (say("new"), say("one")):
        calls = [(say("one"), 1), (extra, 1)]
        assert ledger(SAMPLE, "replay", calls, BUDGET, status=3)[1]["error"] == "receipt_missing"


@pytest.mark.parametrize(
    ("forge", "cause"),
    [
        (lambda r: r[0]["budget"].update(episode_tokens=99), "another budget"),
        (lambda r: r.pop(0), "before the terms"),
        (lambda r: r[1].update(reserved=3), "a reservation is not"),
        (lambda r: r[1].update(dropped_blocks=1), "missing or impossible"),
        (lambda r: r[1]["request"].pop("messages"), "request is malformed"),
        (lambda r: r[2]["reply"].update(charged=1), "a charge does not follow"),
        (lambda r: r[2]["reply"].update(output_tokens=1), "a charge does not follow"),
        (lambda r: r[2]["reply"].update(input_tokens=1), "another prompt"),
        (lambda r: r[6]["reply"].update(text="free"), "does not fit"),
        (lambda r: r[7].update(reserved=r[7]["prompt_tokens"] + 4), "no room"),
        (lambda r: r[9].update(episode=0), "more calls"),
        (lambda r: r.pop(1), "answers no call"),
        (lambda r: r.pop(2), "has no reply"),
        (lambda r: r.pop(), "has no reply"),
        (lambda r: r.append({"kind": "gift", "episode": 0}), "no known kind"),
    ],
)
def test_each_forgery_fails_for_its_own_cause(tmp_path, forge, cause):
    chain = tmp_path / "calls.jsonl"
    receipts = bodies(SAMPLE)
    write_chain(chain, "calls", receipts, DRIVER_KEY)
    ledger(chain, "replay", REQUESTS, BUDGET)
    forge(receipts)
    write_chain(chain, "calls", receipts)
    (failure,) = ledger(chain, "audit", budget=BUDGET, status=3)
    assert failure["error"] == "ledger_mismatch"
    assert cause in failure["message"]


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ({"messages": []}, "request_empty"),
        ({"messages": [{"role": "user<|im_end|>", "content": ""}]}, "unknown_value"),
        (say("a", seed=2**32 - 1), "out_of_range"),
        (say("a", grammar="", schema={}), "conflicting_keys"),
        (say("a" * 10**6), "request_too_large"),
    ],
)
def test_a_malformed_request_is_refused_and_leaves_no_receipt(tmp_path, request_, code):
    chain = tmp_path / "calls.jsonl"
    provider = save(tmp_path / "script.json", SCRIPT)
    assert ledger(chain, provider, [request_], status=2)[0]["error"] == code
    assert not chain.exists()
