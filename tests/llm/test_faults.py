"""What the ledger charges when a server misbehaves. The server is a mock, to inject the faults."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness import ROOT, save
from ledgers import bodies, call_line, ledger, say, start_ledger

BUDGET = {"output_tokens": 20, "episode_tokens": 100}
HELLO = say("hello")
RESERVED = len("hello") + 20


class Handler(BaseHTTPRequestHandler):
    """A model with no template, whose tokens are bytes."""

    def log_message(self, *_):
        pass

    def answer(self, body, status=200):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        self.server.loading -= 1
        self.answer({"build_info": self.server.version}, 503 if self.server.loading >= 0 else 200)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/apply-template":
            self.answer({"prompt": "".join(message["content"] for message in body["messages"])})
        elif self.path == "/tokenize":
            self.answer({"tokens": list("".join(body["content"]).encode())})
        else:
            self.server.prompts.append(bytes(body["prompt"]).decode())
            (self.server.faults.pop(0) if self.server.faults else Handler.complete)(self)

    def complete(self, **changes):
        usage = {"tokens_evaluated": len(self.server.prompts[-1]), "tokens_predicted": 3}
        self.answer({"content": "yes", "stop_type": "eos", **usage, **changes})

    def hang(self):
        self.server.hanging.set()
        self.rfile.read(1)


@pytest.fixture
def mock(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.loading, server.version, server.faults, server.prompts = 0, "mock", [], []
        server.hanging = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.settings = {"format": 1, "url": server.url + "/v1/", "model_sha256": "ab" * 32}
        server.provider = save(tmp_path / "provider.json", server.settings)
        server.chain = tmp_path / "calls.jsonl"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_loading_server_is_awaited_but_not_for_ever(mock):
    mock.loading = 3
    assert ledger(mock.chain, mock.provider, [HELLO], BUDGET)[0]["charged"] == 8
    mock.loading = 10**9
    save(mock.provider, {**mock.settings, "start_seconds": 0.05})
    assert ledger(mock.chain, mock.provider, [], BUDGET, status=4)[0]["error"] == "model_not_ready"


def test_loopback_uses_no_proxy(mock):
    # As a proxy, the mock would see whole addresses for routes, and fail to count.
    environment = {"PATH": os.environ["PATH"], "http_proxy": mock.url, "all_proxy": mock.url}
    assert ledger(mock.chain, mock.provider, [HELLO], env=environment)[0]["outcome"] == "ok"


def error(status, kind):
    return lambda handler: handler.answer({"error": {"type": kind, "message": "\x1b[2J"}}, status)


@pytest.mark.parametrize(
    ("fault", "outcome", "charged"),
    [
        (Handler.complete, "ok", 8),
        (lambda handler: handler.complete(content="a\0b"), "ok", 8),
        (lambda handler: handler.complete(stop_type="limit", tokens_predicted=22), "length", 27),
        (lambda handler: handler.complete(stop_type="limit", truncated=True), "context_full", 8),
        (error(400, "exceed_context_size_error"), "context_full", RESERVED),
        (error(500, "server_error"), "failed", RESERVED),
        (error(400, "invalid_request_error"), "rejected", 0),
        (lambda handler: handler.answer(b"<html>"), "failed", RESERVED),
        (lambda handler: handler.complete(tokens_predicted=None), "failed", RESERVED),
        (lambda handler: handler.complete(tokens_evaluated=4), "failed", RESERVED),
        (lambda handler: handler.complete(content="a" * 200000), "failed", RESERVED),
    ],
)
def test_each_answer_is_charged_and_never_retried(mock, fault, outcome, charged):
    mock.faults = [fault]
    reply, after, accounts = ledger(mock.chain, mock.provider, [HELLO, say("more")], BUDGET)
    assert (reply["outcome"], reply["charged"]) == (outcome, charged)
    assert "\x1b" not in reply.get("detail", "")
    assert after["tokens_left"] == 100 - charged - 7
    assert mock.prompts == ["hello", "more"]
    assert ledger(mock.chain, "audit", budget=BUDGET) == [accounts]


def test_a_time_out_costs_the_reservation(mock):
    mock.faults = [Handler.hang]
    reply, _ = ledger(mock.chain, mock.provider, [HELLO], {**BUDGET, "seconds": 0.05})
    assert (reply["outcome"], reply["charged"]) == ("failed", RESERVED)


def resume(mock):
    first, lost, last, accounts = ledger(
        mock.chain, mock.provider, [say("first"), HELLO, say("last")], BUDGET
    )
    assert [first["outcome"], lost["outcome"], last["outcome"]] == ["ok", "interrupted", "ok"]
    assert mock.prompts == ["first", "hello", "last"]
    assert accounts["charged_tokens"] == 8 + RESERVED + 7
    assert ledger(mock.chain, "audit", budget=BUDGET) == [accounts]


@pytest.mark.parametrize("fault", [lambda handler: None, error(503, "unavailable_error")])
def test_a_call_that_found_no_server_is_made_again_for_nothing(mock, fault):
    mock.faults = [fault]
    reply, accounts = ledger(mock.chain, mock.provider, [HELLO], BUDGET)
    assert (reply["outcome"], accounts["charged_tokens"], mock.prompts) == ("ok", 8, ["hello"] * 2)


def test_being_killed_in_a_call_buys_no_second_try(mock):
    mock.faults = [Handler.complete, Handler.hang]
    with start_ledger(mock.chain, mock.provider, BUDGET) as driver:
        driver.stdin.write(call_line(say("first")) + call_line(HELLO))
        driver.stdin.flush()
        assert mock.hanging.wait(120)
        driver.kill()
    assert ledger(mock.chain, "audit", budget=BUDGET, status=3)[0]["error"] == "ledger_mismatch"
    resume(mock)


def test_a_chain_goes_on_only_with_its_own_model(mock):
    ledger(mock.chain, mock.provider, [HELLO])
    mock.version = "later"
    assert ledger(mock.chain, mock.provider, status=3)[0]["error"] == "provider_changed"


def test_whole_old_blocks_are_dropped_and_the_rest_is_kept(mock):
    messages = [{"role": "system", "content": "policy."}]
    for block in range(9):
        messages += [{"role": "user", "content": f"{block}{x}", "block": block} for x in "ab"]
    messages.append({"role": "user", "content": ".frame"})
    for room in range(12, 51, 3):
        mock.chain.unlink(missing_ok=True)
        budget = {"input_tokens": room}
        reply, _ = ledger(mock.chain, mock.provider, [{"messages": messages}], budget)
        if room < len("policy..frame"):
            assert (reply["outcome"], mock.prompts) == ("prompt_too_long", [])
            continue
        dropped = 9 - (room - len("policy..frame")) // 4
        assert reply["dropped_blocks"] == dropped
        kept = "".join(f"{block}a{block}b" for block in range(dropped, 9))
        assert mock.prompts[-1] == f"policy.{kept}.frame"


def test_no_call_is_made_that_the_episode_could_not_pay_for(mock):
    budget = {"output_tokens": 20, "episode_tokens": 8 + RESERVED, "episode_calls": 4}
    replies = ledger(mock.chain, mock.provider, [HELLO] * 50 + [(HELLO, 1)], budget)[:-1]
    assert [reply["outcome"] for reply in replies] == ["ok"] * 2 + ["budget_spent"] * 48 + ["ok"]
    assert len(mock.prompts) == 3
    assert len(bodies(mock.chain)) == 1 + 2 * (4 + 1)


@pytest.mark.parametrize(
    ("members", "code", "status"),
    [
        ({}, "missing_key", 2),
        ({"ggfu": "a"}, "unknown_key", 2),
        ({"url": "127.0.0.1:8080"}, "provider_bad_url", 2),
        ({"script": ["a"], "gguf": "a"}, "conflicting_keys", 2),
        ({"gguf": "a", "arguments": ["--port=1"]}, "provider_bad_argument", 2),
        ({"gguf": "absent.gguf"}, "model_missing", 4),
        ({"gguf": "provider.json", "server": "./absent"}, "program_missing", 4),
        ({"gguf": "provider.json", "server": "false"}, "model_not_ready", 4),
    ],
)
def test_a_wrong_provider_file_is_refused_for_its_cause(tmp_path, members, code, status):
    provider = save(tmp_path / "provider.json", {"format": 1, **members})
    assert ledger(tmp_path / "calls.jsonl", provider, status=status)[0]["error"] == code


def test_the_example_lacks_only_its_model(tmp_path):
    example = ROOT / "examples/model/provider.json"
    assert ledger(tmp_path / "calls.jsonl", example, status=4)[0]["error"] == "model_missing"
