"""The ledger with a server of the OpenAI API. The server is a mock, to inject the faults."""

import json
import os
import random
import ssl
import subprocess

import pytest
from chat_mock import Handler, chat_mock, error
from harness import ROOT
from ledgers import DRIVER_KEY, bodies, ledger, say, stored_bodies, write_chain

BUDGET = {"output_tokens": 20}
HELLO = say("hello")
RESERVED = 6 + 20
KEY = "sk-test/0123456789"
KEYED = {**os.environ, "MY_KEY": f"{KEY}\r\n"}
SAMPLE = ROOT / "tests/samples/ledger-texts.jsonl"


@pytest.fixture
def mock(tmp_path):
    with chat_mock() as server:
        server.chain = tmp_path / "calls.jsonl"

        def call(requests=(HELLO,), budget=BUDGET, status=0, env=None, **members):
            provider = server.provider(tmp_path / "provider.json", **members)
            return ledger(server.chain, provider, requests, budget, status, env=env)

        server.call = call
        yield server


@pytest.mark.parametrize(
    ("fault", "outcome", "detail", "charged"),
    [
        (Handler.complete, "ok", None, 15),
        (lambda h: h.complete({"content": "a\0b"}), "ok", None, 15),
        (lambda h: h.complete(usage=None), "ok", "usage_missing", RESERVED),
        (error(500), "failed", "status 500: no", RESERVED),
        (error(200, code=500), "failed", "status 500: no", RESERVED),
        (error(400), "rejected", "status 400: no", 0),
        (lambda h: h.answer([{"error": {"message": "no"}}], 400), "rejected", "status 400: no", 0),
        (error(400, code="context_length_exceeded"), "context_full", "status 400: no", RESERVED),
        (lambda h: h.answer(b'{"choices"', lacking=9), "failed", "cut", RESERVED),
        (lambda h: h.answer(b"<html>"), "failed", "malformed", RESERVED),
        (lambda h: h.complete(choices=[]), "failed", "malformed", RESERVED),
        (lambda h: h.complete({"content": "a" * 10**6}), "failed", "too_large", RESERVED),
        (lambda h: h.answer(bytes(33 << 20)), "failed", "too_large", RESERVED),
    ],
)
def test_each_answer_is_named_and_never_asked_for_twice(mock, fault, outcome, detail, charged):
    mock.faults = [fault]
    replies = mock.call([HELLO, say("more")])
    reply, after, accounts = replies
    assert (reply["outcome"], reply.get("detail"), reply["charged"]) == (outcome, detail, charged)
    assert (after["model"], after["system_fingerprint"]) == ("mock-1", "fp")
    assert mock.call([HELLO, say("more")]) == replies
    assert len(mock.requests) == 2
    assert ledger(mock.chain, "audit", budget=BUDGET) == [accounts]


def test_a_slow_reply_is_a_time_out(mock):
    mock.faults = [Handler.hang]
    reply, _ = mock.call(budget={**BUDGET, "seconds": 0.5})
    assert (reply["outcome"], reply["detail"], reply["charged"]) == ("failed", "timeout", RESERVED)


@pytest.mark.parametrize(
    "fault", [*map(error, (408, 429, 503)), error(200, code=429), Handler.drop]
)
def test_a_call_that_was_turned_away_is_tried_again_for_nothing(mock, fault):
    clean = mock.call()
    mock.chain.unlink()
    mock.faults = [fault]
    assert mock.call() == clean
    assert len(mock.requests) == 3


@pytest.mark.parametrize(
    ("fault", "code", "cause"),
    [
        (error(503), "model_unavailable", "was tried for 0.3 s"),
        (error(429, headers={"Retry-After": 500}), "model_unavailable", "a wait of 500 s"),
        (Handler.drop, "model_unreachable", "was tried for 0.3 s"),
        (error(401, f"wrong key {KEY[:9]}"), "model_key_refused", "401"),
        (error(404, "no model m"), "model_not_served", "no model m"),
    ],
)
def test_a_server_that_stays_away_stops_the_run_and_loses_nothing(mock, fault, code, cause):
    mock.respond = fault
    (failure,) = mock.call(status=4, retry_seconds=0.3)
    assert failure["error"] == code
    assert cause in failure["message"]
    assert KEY[:9] not in failure["message"]
    mock.respond = Handler.complete
    reply, accounts = mock.call()
    assert (reply["outcome"], accounts["calls"], accounts["charged_tokens"]) == ("ok", 1, 15)


def test_the_key_goes_to_the_server_alone(mock):
    escaped = json.dumps({"error": KEY}).replace("/", "\\/").encode()
    mock.faults = [lambda h: h.complete({"content": KEY}), lambda h: h.answer(escaped, 500)]
    said, failed, _ = mock.call([HELLO, say("more")], env=KEYED, key_variable="MY_KEY")
    assert mock.keys == {f"Bearer {KEY}"}
    assert (said["text"], failed["detail"]) == ("[key]", "status 500: [key]")
    assert "0123456789" not in mock.chain.read_text().replace("\\", "")


@pytest.mark.parametrize(
    ("members", "code", "status"),
    [
        ({"key_variable": "UNSET_KEY"}, "model_key_missing", 4),
        ({"key_variable": "gsk_0123456789"}, "model_key_missing", 4),
        ({"key_variable": KEY}, "bad_name", 2),
        ({"api_key": KEY}, "unknown_key", 2),
        ({"api": "OpenAI"}, "unknown_value", 2),
        ({"gguf": "a"}, "conflicting_keys", 2),
        ({"max_cost": 1}, "missing_key", 2),
    ],
)
def test_a_wrong_file_is_refused_and_no_key_is_quoted(mock, members, code, status):
    (failure,) = mock.call(status=status, **members)
    assert failure["error"] == code
    assert "0123456789" not in failure["message"]


def test_a_key_in_the_file_is_told_where_it_belongs(mock):
    (failure,) = mock.call(status=2, api_key=KEY)
    assert '"key_variable"' in failure["message"]


def test_https_trusts_only_a_known_authority(tmp_path):
    pem, chain = tmp_path / "server.pem", tmp_path / "calls.jsonl"
    options = "req -x509 -newkey ed25519 -nodes -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *options.split(), "-keyout", pem, "-out", pem], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with chat_mock(context) as server:
        provider = server.provider(tmp_path / "provider.json")
        assert ledger(chain, provider, [HELLO], status=4, env={})[0]["error"] == "model_not_trusted"
        trusting = {"SSL_CERT_FILE": str(pem)}
        assert ledger(chain, provider, [HELLO], env=trusting)[0]["outcome"] == "ok"


def test_requests_are_put_in_each_servers_words(mock):
    schema = {"type": "integer"}
    asked = say("a", grammar="root ::= [0-2]", fallback_schema=schema)
    mock.faults = [error(400, param="max_tokens", code="unsupported_parameter")]
    assert mock.call([asked])[0]["outcome"] == "ok"
    mock.properties = {"total_slots": 1}
    mock.call([asked, asked])
    refused, hosted, llama = mock.requests
    assert refused["max_tokens"] == hosted["max_completion_tokens"] == 20
    assert not {"max_tokens", "grammar"} & set(hosted)
    assert hosted["response_format"]["json_schema"]["schema"] == schema
    assert (llama["grammar"], "response_format" in llama) == (asked["grammar"], False)


def test_a_last_call_gets_what_the_episode_has_left(mock):
    replies = mock.call([HELLO] * 3, {"episode_tokens": 32})[:-1]
    assert [reply["outcome"] for reply in replies] == ["ok", "ok", "budget_spent"]
    assert [request["max_tokens"] for request in mock.requests] == [26, 11]


def dialogues(turns, draw, style):
    """Three at once, each in an episode of its own, after one long shared start."""

    def words(count):
        return "".join(draw.choices('ab "\\\né😀', k=count))

    start, histories = words(5000), [[], [], []]
    for _ in range(turns):
        for episode, history in enumerate(histories):
            history.append(words(300))
            texts = {"turns": history, "window": history[-20:], "one": ["".join(history)]}[style]
            messages = [{"role": "user", "content": text} for text in [start, *texts]]
            yield {"messages": messages}, episode


@pytest.mark.parametrize("style", ["turns", "window", "one"])
def test_receipts_grow_by_what_is_new_and_keep_every_request(mock, style):
    calls = list(dialogues(40, random.Random(1), style))
    mock.call(calls[:60])
    half = mock.chain.stat().st_size
    replies = mock.call(calls)
    assert mock.chain.stat().st_size - half < 60 * 2200
    kept = [(b["request"], b["episode"]) for b in bodies(mock.chain) if b["kind"] == "call"]
    assert kept == calls
    assert ledger(mock.chain, "replay", calls, BUDGET) == replies


@pytest.mark.parametrize(
    "forge",
    [
        lambda text: text.update(at=1),
        lambda text: text.update({"from": 64}),
        lambda text: text["pieces"].append([0, 10**6]),
        lambda text: text["pieces"].append([-1, 2]),
        lambda text: text["pieces"].pop(),
    ],
)
def test_the_stored_sample_opens_and_pieces_that_do_not_fit_are_refused(tmp_path, forge):
    chain, receipts = tmp_path / "calls.jsonl", stored_bodies(SAMPLE)
    write_chain(chain, "calls", receipts, DRIVER_KEY)
    assert ledger(chain, "audit", budget=BUDGET)[0]["charged_tokens"] == 45
    forge([receipt for receipt in receipts if receipt["kind"] == "text"][-1])
    write_chain(chain, "calls", receipts)
    assert "do not fit" in ledger(chain, "audit", budget=BUDGET, status=3)[0]["message"]
