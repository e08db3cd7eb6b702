"""Tokens, money and transcripts in a result. Mocks stand in for two models."""

import json

import pytest
from chat_mock import USAGE, chat_mock, error
from exams import answer, own_protocol, quick_python  # noqa: F401
from harness import echoexam, episodes, refused, report

TALKER = """
import json, os, urllib.error, urllib.request

class Agent:
    def __init__(self, observation_space, action_space, seed):
        self.reset()

    def reset(self):
        self.messages = [{"role": "system", "content": "<b>Play.</b>\\x1b[2J"}]

    def act(self, observation):
        self.messages.append({"role": "user", "content": f"Step {len(self.messages) // 2}."})
        body = json.dumps({"messages": self.messages}).encode()
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        try:
            reply = urllib.request.urlopen(url, body)
            self.messages.append(json.load(reply)["choices"][0]["message"])
        except urllib.error.HTTPError:
            pass
        return 0
"""
CALL = {"id": "c", "type": "function", "function": {"name": "go", "arguments": '{"to": "left"}'}}
HALF = {"ratio": 0.5, "metric": "tokens", "arm": "small", "is": "at_most", "than": "large"}
PRICES = {"input_per_million": 1e5, "output_per_million": 2e5}


def command_for(folder, small, large):
    arms = {n: {"python": "agent.py:Agent", "model": {"provider": n}} for n in ("small", "large")}
    arms["chance"] = {"agent": "random"}
    claims = [{"name": "cheaper", "require": [HALF]}]
    path = own_protocol(folder, TALKER, arms=arms, claims=claims, episodes=2, step_limit=2)
    files = {
        "small": small.provider(folder / "small.json", prices=PRICES),
        "large": large.provider(folder / "large.json", model="big"),
    }
    return "run", path, *(f"--provider={label}={file}" for label, file in files.items())


@pytest.fixture(scope="module")
def models():
    with chat_mock() as small, chat_mock() as large:
        small.respond = lambda handler: handler.complete({"content": None, "tool_calls": [CALL]})
        large.respond = lambda handler: handler.complete(usage={**USAGE, "total_tokens": 30})
        yield small, large


@pytest.fixture(scope="module")
def result(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("costs")
    echoexam(*command_for(folder, *models), "--out", folder / "out")
    return folder / "out"


def test_each_label_has_its_model_and_a_claim_can_count_tokens(result):
    rows = {row["arm"]: (row["calls"], row["tokens"], row["money"]) for row in episodes(result)}
    assert rows == {"small": ("2", "30", "4"), "large": ("2", "60", ""), "chance": ("0", "0", "0")}
    document = report(result)
    assert (document["verdict"], document["models"][0]["money"]) == ("green", 8)
    lock = json.loads((result / "lock.json").read_text())["model"]
    assert lock["labels"]["large"] == {"kind": "openai", "model": "big"}
    assert any('"big"' in note and '"mock-1 fp" (4)' in note for note in document["limitations"])
    assert all(
        row.get("rejected_as")
        for row in answer("audit", result, "--self-test")["self_test"]
        if row["edit"] in ("a changed charge", "a changed reply")
    )


def test_a_transcript_has_each_message_once_and_stays_text(result):
    shown = echoexam("observe", result, "--arm", "small", "--episode", 1).stdout
    assert shown.splitlines() == [
        "== world gap, arm small, block 0, episode 1",
        *["system:", r"  <b>Play.</b>\x1b[2J"],
        *["user:", "  Step 0.", "model:", '  [calls go({"to": "left"})]'],
        *["user:", "  Step 1.", "model:", '  [calls go({"to": "left"})]'],
    ]
    assert len(answer("observe", result)["transcripts"]) == 4
    refused("transcript_missing", "observe", result, "--arm", "chance")
    page = (result / "report.html").read_text()
    assert "[calls go(" in page
    assert "&#60;b&#62;Play." in page


def test_a_failed_call_is_shown_and_its_reservation_makes_no_claim_hold(models, tmp_path):
    models[1].faults = [error(500)]
    done = echoexam(*command_for(tmp_path, *models), "--out", tmp_path / "out", status=1)
    assert "1 of the 4 model calls of large failed" in done.stdout.split("evidence_sha256")[1]
    rows = [row for row in episodes(tmp_path / "out") if row["arm"] == "large"]
    assert [(row["failed_calls"], row["tokens"]) for row in rows] == [("1", ""), ("0", "60")]


def test_only_the_command_line_says_where_a_label_is(models, tmp_path):
    *command, large = (*command_for(tmp_path, *models)[:-1], "--out", tmp_path / "o", "--provider")
    assert "--provider large=FILE" in refused("model_missing", *command, status=4)
    file = tmp_path / "large.json"
    refused("usage", *command, large, f"large={file}", large, f"huge={file}")
    refused("usage", *command, large, f"small={file}")
    refused("bad_name", *command, "--set", f'arms.large.model.provider="{file}"')
