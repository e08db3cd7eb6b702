"""The real openai package and LangChain, unmodified, against the real llama-server's /v1."""

import contextlib
import json
import os
import socket
import subprocess
import time
import urllib.request

import pytest
from exams import answer, own_protocol
from harness import COMMAND, ROOT, TOOLS, echoexam, episodes, refused, report, save
from ledgers import bodies
from real_model import real_model
from tiny_model import SERVER, write_model, write_provider

KEY = "sk-0123456789abcdef"
VARIABLES = {**os.environ, "ECHOEXAM_PYTHON": str(TOOLS / "frameworks/bin/python"), "MY_KEY": KEY}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

# A failed assertion is the agent's crash, which the test looks for.
CLIENT = """
import asyncio, openai, pydantic, typing

class Move(pydantic.BaseModel):
    side: typing.Literal["left", "right"]

class Agent:
    def __init__(self, observation_space, action_space, seed):
        self.client = openai.OpenAI()
        assert self.client.models.list().data

    def act(self, observation):
        chat = self.client.chat.completions
        question = [{"role": "user", "content": "What is the capital of France?"}]
        ask = {"model": "gpt-4o", "messages": question, "temperature": 0, "top_p": 0.9}
        whole = chat.create(**ask, max_completion_tokens=8)
        assert "Paris" in whole.choices[0].message.content and whole.usage.completion_tokens <= 8
        stream = chat.create(**ask, max_tokens=8, stream=True)
        pieces = [chunk.choices[0].delta.content or "" for chunk in stream]
        assert "Paris" in "".join(pieces) and len(pieces) > 4
        assert chat.parse(**ask, response_format=Move).choices[0].message.parsed.side

        async def together():
            async with openai.AsyncOpenAI() as client:
                create = client.chat.completions.create
                return await asyncio.gather(*(create(**ask, max_tokens=n) for n in (1, 2, 3)))

        assert [one.usage.completion_tokens for one in asyncio.run(together())] == [1, 2, 3]
        try:
            chat.create(**ask)
        except openai.RateLimitError as error:
            assert error.code == "insufficient_quota"
            return 0
"""
LANGCHAIN = """
import typing
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

@tool
def turn(side: typing.Literal["left", "right"]) -> str:
    "Turn."
    return "done"

class Agent:
    def __init__(self, observation_space, action_space, seed):
        self.model = ChatOpenAI(model="gpt-4o", temperature=0, max_tokens=40)

    def act(self, observation):
        caller = self.model.bind_tools([turn], tool_choice="any", parallel_tool_calls=False)
        chunks = list(caller.stream("Turn left."))
        reply = sum(chunks[1:], chunks[0])
        call = reply.tool_calls[0]
        after = self.model.invoke(["Turn left.", reply, turn.invoke(call)], max_tokens=2)
        assert after.usage_metadata["input_tokens"] > 20
        return ["left", "right"].index(call["args"]["side"])
"""


@contextlib.contextmanager
def served(model, folder, context=2048):
    """A provider file for a llama-server that wants a key, with its default slots."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--port {port} --api-key {KEY} --alias small --ctx-size {context} --threads 1"
    command = [SERVER, "--model", model, *options.split(), "--temp", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None
                with contextlib.suppress(OSError), DIRECT.open(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.1)
            url = f"http://127.0.0.1:{port}/v1"
            members = {"api": "openai", "url": url, "model": "small", "key_variable": "MY_KEY"}
            yield save(folder / "provider.json", {"format": 1, **members})
        finally:
            server.kill()


def examine(path, provider, out, *options):
    command = ("run", path, "--provider", provider, "--out", out, *options)
    echoexam(*command, env=VARIABLES)
    assert [row["failure"] for row in episodes(out) if row["failure"]] == []
    return report(out)["models"][0]


def audits(out):
    return answer("audit", out, "--rerun", env=VARIABLES)["levels"]["rerun"]


@pytest.mark.parametrize(
    ("source", "calls"), [(CLIENT, 6), (LANGCHAIN, 2)], ids=["openai", "langchain"]
)
def test_a_client_runs_unmodified_and_audits_with_the_server_gone(tmp_path, source, calls):
    model = {"episode_calls": calls, "output_tokens": 40}
    path = own_protocol(tmp_path, source, {"model": model}, episodes=1, step_limit=1)
    with served(real_model(), tmp_path) as provider:
        row = examine(path, provider, tmp_path / "out")
    assert (row["calls"], row["failed_calls"]) == (calls, 0)
    assert row["charged_tokens"] == row["input_tokens"] + row["output_tokens"]
    assert audits(tmp_path / "out")


def test_the_example_calls_its_tool(tmp_path):
    short = [
        "blocks=1",
        "episodes=1",
        "step_limit=2",
        "claims=[]",
        "arms.model.model.output_tokens=40",
    ]
    options = [word for change in short for word in ("--set", change)]
    with served(real_model(), tmp_path) as provider:
        examine(ROOT / "examples/openai-agent/protocol.json", provider, tmp_path / "out", *options)
    *_, last = (b["chat"] for b in bodies(tmp_path / "out/receipts/000000.jsonl") if "chat" in b)
    assert [one["role"] for one in last["messages"]] == ["system", "user", "assistant", "tool"]
    assert audits(tmp_path / "out")


def test_the_endpoint_serves_a_server_that_echoexam_starts(tmp_path):
    source = CLIENT.split("        whole =")[0] + "        return len(chat.create(**ask).id) % 1\n"
    path = own_protocol(tmp_path, source, {"model": {"output_tokens": 4}}, episodes=1, step_limit=1)
    row = examine(path, write_provider(tmp_path), tmp_path / "out")
    assert row["output_tokens"] == 4


def test_dream_and_the_programmer_run_on_it_and_a_wrong_key_stops_them(tmp_path):
    """The model has random weights, so only the grammar makes DREAM's proposals valid."""
    out = tmp_path / "dream"
    with served(write_model(tmp_path / "tiny.gguf"), tmp_path, 8192) as provider:
        command = ("run", "dream-v2", "--set", "blocks=1", "--provider", provider, "--out", out)
        refused("model_key_refused", *command, status=4, env={**VARIABLES, "MY_KEY": "wrong"})
        status = subprocess.run(
            [COMMAND, *command, "--resume"], env=VARIABLES, check=False
        ).returncode
        arm = {"agent": "programmer", "model": {"output_tokens": 4}, "requests": 2}
        document = {
            "format": 1,
            "worlds": {"game": {"corridor": 5}},
            "arms": {"mine": arm},
            "blocks": 1,
            "episodes": 1,
        }
        assert (
            examine(save(tmp_path / "p.json", document), provider, tmp_path / "out")["calls"] == 2
        )
    proposers = json.loads((out / "study/selection-1.json").read_text())["proposers"]
    assert all(offer["proposals"] for offer in proposers.values() if "reply" in offer)
    assert report(out)["models"][0]["calls"] == 3
    echoexam("audit", out, status=status)
    assert audits(tmp_path / "out")
