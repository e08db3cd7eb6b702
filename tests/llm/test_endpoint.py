"""Whole runs whose agent speaks HTTP to the sandbox's endpoint. A mock stands in for the server."""

import json
import os
import threading
import time

import jsonschema
import pytest
from chat_mock import Handler, chat_mock, error
from exams import evidence, own_protocol, quick_python, run, running  # noqa: F401
from harness import echoexam, episodes, refused, report
from ledgers import bodies
from second_auditor import audit

CLIENT = """
import json, os, socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

def post(body, path="/v1/chat/completions", timeout=None, **headers):
    connection = HTTPConnection(os.environ["OPENAI_BASE_URL"].split("/")[2], timeout=timeout)
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    try:
        connection.request("POST", path, body if type(body) is str else json.dumps(body), headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode(), answer.getheader("X-Should-Retry")
    finally:
        connection.close()

def say(text, **members):
    return {"model": "mine", "messages": [{"role": "user", "content": text}], **members}

def ask(text, **options):
    return int(json.loads(post(say(text), **options)[1])["choices"][0]["message"]["content"])

class Agent:
    def __init__(self, observation_space, action_space, seed, complete):
        self.complete, self.steps = complete, 0

    def act(self, observation, reward):
        self.steps += 1
"""
ASKING = "        return ask('a' * self.steps)\n"
THREADS = """
        own = lambda n: int(self.complete({"messages": say("b" * n)["messages"]})["text"])
        with ThreadPoolExecutor(8) as pool:
            calls = [pool.submit(own if n % 2 else lambda n: ask("a" * n), n) for n in range(8)]
            return (own(9) + sum(call.result() for call in calls)) % 2
"""
# The agent's answers reach the test in a last request.
TELLING = "        post(say(json.dumps([{}])))\n        return 0\n"
PRICES = {"input_per_million": 1e5, "output_per_million": 2e5}


@pytest.fixture
def mock(tmp_path):
    with chat_mock() as server:

        def command(act=ASKING, model=None, arm=None, file=None, steps=2, **changes):
            arm = {"model": model or {}, **(arm or {})}
            changes = {"episodes": 1, "step_limit": steps, **changes}
            path = own_protocol(tmp_path, CLIENT + act, arm, **changes)
            return "run", path, "--provider", server.provider(tmp_path / "p.json", **(file or {}))

        def tell(calls, **options):
            echoexam(*command(TELLING.format(calls), steps=1, **options), "--out", server.out)
            return json.loads(server.requests.pop()["messages"][0]["content"])

        server.command, server.tell, server.out = command, tell, tmp_path / "out"
        yield server


def replies(out):
    return [b["reply"] for chain in out.glob("receipts/*") for b in bodies(chain) if "reply" in b]


def image(url):
    return [{"type": "image_url", "image_url": {"url": url}}]


def test_a_client_that_finds_no_key_is_told_of_the_arms_model(mock, tmp_path):
    act = "        return int(not os.environ['OPENAI_API_KEY'])\n"
    echoexam(*mock.command(act), "--out", mock.out)
    assert not report(mock.out)["failures"]
    path = own_protocol(tmp_path, CLIENT.replace(", complete):", ", complete=None):") + act)
    assert 'Give the arm "model": {}' in echoexam("run", path, "--out", tmp_path / "bare").stdout


def test_what_is_harmless_passes_and_the_rest_is_refused(mock):
    tool = {"type": "function", "function": {"name": "go", "parameters": {"$ref": "#/a"}}}
    passed = {"tools": [tool], "top_p": 0.5, "n": 2, "response_format": {"type": "json_object"}}
    inline = image("data:image/png;base64," + "A" * 2_000_000)
    schema = {"type": "json_schema", "json_schema": {"schema": {"$ref": mock.url}}}
    hostile = [
        f"say({image(mock.url)})",
        f"say({image('file:///etc/passwd')})",
        f"say({[{'type': 'video_url', 'video_url': {'url': mock.url}}]})",
        "say('a', tools=[{'type': 'web_search'}])",
        "say('a', web_search_options={})",
        "say('a', n_predict=-1)",
        "say('a', max_tokens=-1)",
        "say('a', chat_template_kwargs={'chat_template': 'b'})",
        f"say('a', response_format={schema})",
        "say('\\0')",
        "'[' * 100",
        "'[' + '0,' * 10**6 + '0]'",
        "'7'",
        f"say({image('data:image/png;base64,A')} * 20000)",
    ]
    control = f"say({inline}, max_completion_tokens=9, store=True, stop=None, **{passed})"
    calls = [*(f"post({body})" for body in [control, *hostile]), "post('a' * 2**24)"]
    answers = mock.tell(", ".join([*calls, "post('', '/v1/responses')"]))
    assert [status for status, *_ in answers] == [200, *[400] * len(hostile), 413, 404]
    assert json.loads(answers[0][1])["id"] == "call-1"
    messages = [{"role": "user", "content": inline}]
    assert mock.requests == [{"model": "m", "messages": messages, "max_tokens": 9, **passed}]
    assert episodes(mock.out)[0]["refused_calls"] == "16"
    assert "16 of the requests of mine were refused" in str(report(mock.out)["warnings"])
    assert "an image is given inline" in echoexam("observe", mock.out).stdout
    audit(mock.out)
    echoexam("audit", mock.out, "--rerun")


def test_the_sandbox_has_the_endpoint_and_neither_the_server_nor_its_key(mock, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    reach = "socket.socket().connect_ex(('127.0.0.1', {}))"
    calls = f"dict(os.environ), {reach.format(11435)}, {reach.format(mock.server_port)}"
    variables, ours, theirs = mock.tell(calls, file={"key_variable": "OPENAI_API_KEY"})
    assert mock.keys == {f"Bearer {os.environ['OPENAI_API_KEY']}"}
    assert variables["OPENAI_API_KEY"]
    assert ours == 0 != theirs
    for path in filter(os.path.isfile, mock.out.rglob("*")):
        assert b"sk-0123456789" not in path.read_bytes()
        assert mock.url.encode() not in path.read_bytes()


def test_streams_pass_in_their_pieces_and_a_cut_one_is_an_error(mock):
    start = {
        "index": 0,
        "id": "c",
        "type": "function",
        "function": {"name": "go", "arguments": "{"},
    }
    deltas = [{"role": "assistant", "content": "é"}, {"role": "assistant", "content": "lan"}]
    deltas += [
        {"tool_calls": [call]} for call in (start, {"index": 0, "function": {"arguments": "}"}})
    ]
    mock.faults = [lambda h: h.stream(deltas), lambda h: h.stream(deltas, whole=False)]
    call = "post(say('a', stream=True, stream_options={'include_usage': True}))"
    whole, cut = mock.tell(f"{call}, {call}")
    *lines, done = [line.removeprefix("data: ") for line in whole[1].split("\n\n") if line]
    *events, usage = map(json.loads, lines)
    _, first, second, tools, _ = (event["choices"][0]["delta"] for event in events)
    assert (first["content"], second["content"], done) == ("é", "lan", "[DONE]")
    assert tools["tool_calls"] == [{**start, "function": {"name": "go", "arguments": "{}"}}]
    assert usage["usage"]["total_tokens"] == 15
    assert (cut[0], cut[2]) == (502, "false")
    assert [reply.get("detail") for reply in replies(mock.out)] == [None, "cut", None]
    assert mock.requests[0]["stream_options"] == {"include_usage": True}


def test_a_streams_blank_or_failed_ending_is_no_ending(mock):
    def ending(*reasons, last=""):
        choices = [{"delta": {"content": "a"}, "finish_reason": reason} for reason in reasons]
        lines = [f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices]
        return lambda handler: handler.answer("".join([*lines, last]).encode())

    mock.faults = [ending("", "length"), ending("", ""), ending("error", last="data: [DONE]")]
    mock.tell("[post(say('a', stream=True)) for _ in range(3)]")
    assert [reply["outcome"] for reply in replies(mock.out)] == ["length", "failed", "failed", "ok"]


def test_a_spent_budget_is_an_error_that_no_client_retries(mock):
    act = """
        status, text, retry = post(say("a"))
        return int((status, retry) == (429, "false") and "insufficient_quota" in text) or 2 // (
            self.steps == 1
        )
"""
    echoexam(*mock.command(act, {"episode_calls": 1}, steps=3), "--out", mock.out)
    assert (episodes(mock.out)[0]["failure"], len(mock.requests)) == ("", 1)
    echoexam("audit", mock.out, "--rerun")


def test_threads_and_cells_share_the_queue_and_give_one_digest(mock, tmp_path):
    mock.respond = lambda handler: handler.linger(0.03)
    digests = set()
    llama = {"total_slots": 4, "default_generation_settings": {"n_ctx": 2500}}
    for most, file, mock.properties in ((5, {"concurrency": 5}, {}), (2, {}, llama)):
        mock.peak, out = 0, tmp_path / str(most)
        command = mock.command(THREADS, {"output_tokens": 1000}, file=file, steps=1, blocks=2)
        echoexam(*command, "--out", out, "--jobs", 2)
        assert 1 < mock.peak <= most
        assert report(out)["models"][0]["calls"] == 18
        digests.add(evidence(out))
    assert len(digests) == 1
    echoexam("audit", out, "--rerun")
    audit(out)
    assert len(mock.requests) == 36


def test_waiting_for_the_model_is_neither_the_agents_time_nor_the_calls(mock):
    mock.respond = lambda handler: handler.linger(0.25)
    arm = {"limits": {"step_seconds": 1.5}}
    command = mock.command(THREADS, {"seconds": 1.5}, arm, {"concurrency": 1}, steps=1)
    echoexam(*command, "--out", mock.out)
    assert episodes(mock.out)[0]["failure"] == ""
    assert [reply["outcome"] for reply in replies(mock.out)] == ["ok"] * 9


def test_each_lane_of_a_batch_pays_for_its_own_calls(mock):
    act = """
    def act_batch(self, observations, rewards, lanes):
        ask("named", Echoexam_Lane=2)
        assert post(say("a"), Echoexam_Lane=3)[0] == 400
        return [ask(str(lane)) for lane in lanes]
"""
    echoexam(*mock.command(act, arm={"batch": 3}, steps=1, episodes=3), "--out", mock.out)
    calls = [body for body in bodies(mock.out / "receipts/000000.jsonl") if "chat" in body]
    paid = [(call["chat"]["messages"][0]["content"], call["episode"]) for call in calls]
    assert paid == [("named", 2), ("0", 0), ("1", 1), ("2", 2)]
    echoexam("audit", mock.out, "--rerun")


def test_a_client_that_gives_up_and_asks_again_pays_once(mock):
    act = """
        try:
            return ask("a", timeout=0.3)
        except TimeoutError:
            return ask("a", X_Stainless_Retry_Count=1)
"""
    mock.respond = lambda handler: handler.linger(0.6)
    echoexam(*mock.command(act, steps=1), "--out", mock.out)
    assert (episodes(mock.out)[0]["failure"], len(mock.requests)) == ("", 1)


def test_a_clients_time_out_does_not_count_an_outage(mock):
    act = "        return ask('a', timeout=1.5, X_Stainless_Read_Timeout=1.5)\n"
    mock.faults = [error(429, headers={"Retry-After": 2})]
    echoexam(*mock.command(act, steps=1), "--out", mock.out)
    assert (episodes(mock.out)[0]["failure"], len(mock.requests)) == ("", 2)


def test_an_arm_that_never_calls_its_model_is_named(mock):
    done = echoexam(*mock.command("        return 0\n"), "--out", mock.out)
    assert "never called it" in done.stdout.split("evidence_sha256")[1]


def test_calls_in_the_queue_do_not_each_sit_out_an_outage(mock):
    mock.respond = lambda handler: (time.sleep(0.3), error(503)(handler))
    command = mock.command(THREADS, file={"concurrency": 1, "retry_seconds": 0})
    refused("model_unavailable", *command, "--out", mock.out, status=4)
    assert len(mock.requests) < 5


def test_an_outage_stops_the_run_and_the_resume_is_as_if_there_was_none(mock, tmp_path):
    command = mock.command(file={"retry_seconds": 0}, episodes=2)
    clean = run(command[1], tmp_path / "clean", *command[2:])
    mock.requests.clear()
    mock.faults = [Handler.complete] * 3 + [error(503)]
    assert "--resume" in refused("model_unavailable", *command, "--out", mock.out, status=4)
    echoexam(*command, "--out", mock.out, "--resume")
    assert (evidence(mock.out), len(mock.requests)) == (evidence(clean), 5)


def test_after_a_kill_the_lost_call_is_charged_and_the_client_told_to_ask_again(mock):
    command = (*mock.command("        return 1 // (post(say('a'))[2] == 'true')", steps=1), "--out")
    mock.faults, mock.hanging = [Handler.hang], threading.Event()
    with running(*command, mock.out, until=mock.hanging.is_set):
        pass
    echoexam(*command, mock.out, "--resume")
    assert episodes(mock.out)[0]["failure"] == ""
    assert [reply["outcome"] for reply in replies(mock.out)] == ["interrupted"]


def test_the_cap_stops_a_run_before_it_is_passed_and_counts_across_resumes(mock):
    """A call costs 2, and could cost some 3."""

    def command(cap):
        file = {"prices": PRICES, "max_cost": cap}
        return *mock.command(model={"output_tokens": 5}, file=file, steps=5), "--out", mock.out

    for _ in range(2):
        refused("cost_cap_reached", *command(7), "--resume", status=4)
        assert len(mock.requests) == 3
    echoexam(*command(12), "--resume")
    assert len(mock.requests) == 5


def test_trimming_keeps_the_task_and_moves_the_start_seldom(mock):
    act = """
        messages = say("task")["messages"]
        for turn in range(16):
            messages += [{"role": role, "content": f"{turn:40}"} for role in ("assistant", "user")]
            post({"messages": messages})
        return 0
"""
    echoexam(*mock.command(act, {"input_tokens": 200, "trim": 4}, steps=1), "--out", mock.out)
    assert {request["messages"][0]["content"] for request in mock.requests} == {"task"}
    starts = [int(request["messages"][1]["content"]) for request in mock.requests]
    assert starts == [0] * 6 + [4] * 4 + [8] * 4 + [12] * 2


def test_a_program_finds_the_endpoint_too(mock):
    script = r"""
        read -r; echo '{"v":1,"ack":0}'; read -r
        body='{"messages":[{"role":"user","content":"from bash"}]}'
        address=${OPENAI_BASE_URL#http://}; address=${address%/v1}
        exec 3<>"/dev/tcp/${address/://}"
        printf 'POST /v1/chat/completions HTTP/1.0\r\n' >&3
        printf 'Content-Length: %d\r\n\r\n%s' ${#body} "$body" >&3
        read -r _ status _ <&3; echo '{"v":1,"ack":1,"actions":['$((status - 200))']}'; read -r
    """
    arms = {"mine": {"command": ["bash", "-c", script], "model": {}}}
    echoexam(*mock.command(steps=1, arms=arms), "--out", mock.out)
    assert (episodes(mock.out)[0]["failure"], episodes(mock.out)[0]["tokens"]) == ("", "15")


def test_a_dream_campaign_outlasts_an_outage(mock, tmp_path):
    policy = {"version": 1, "order": [*range(6)], "enabled": [1] * 6, "step_budget": 12}
    mock.respond = lambda h: h.complete({"content": json.dumps({"candidates": [policy]})})
    mock.faults = [mock.respond, error(503)]
    provider = mock.provider(tmp_path / "p.json", retry_seconds=0)
    command = ("run", "dream-v2", "--set", "blocks=1", "--provider", provider, "--out", mock.out)
    refused("model_unavailable", *command, status=4)
    echoexam(*command, "--resume", status=1)
    assert report(mock.out)["study"]["costs"]["model"]["valid_proposals"] == 3
    assert len(mock.requests) == 4
    schema = mock.requests[0]["response_format"]["json_schema"]["schema"]
    jsonschema.validate({"candidates": [policy]}, schema)
    assert not jsonschema.Draft202012Validator(schema).is_valid({"candidates": [{"version": 1}]})
    echoexam("audit", mock.out, status=1)
