"""`echoexam observe`, on the stored log of a scripted model and on one that grows."""

import json
import os
import pty
import random
import subprocess

import pytest
from harness import COMMAND, ROOT, echoexam, refused

SAMPLE = ROOT / "tests/samples/thought.jsonl"
LINES = SAMPLE.read_text().splitlines(keepends=True)


def test_it_shows_programs_actions_frames_and_quotas():
    shown = echoexam("observe", SAMPLE).stdout
    for fact in (
        "256 actions, 5 s of CPU",
        "Model call: ok",
        "  | echo.act(4)",
        "Action 1: right (4), 2 cells changed",
        "Vetoed: interact (5)",
        "Ended: program_error",
        "31: 1 0 9 e 1x60",
        "Stopped: won",
    ):
        assert fact in shown
    events = [json.loads(line) for line in LINES]
    technical = echoexam("observe", SAMPLE, "--technical").stdout
    assert [json.loads(line) for line in technical.splitlines()] == events
    assert json.loads(echoexam("observe", SAMPLE, "--json").stdout)["logs"][0]["events"] == events


@pytest.mark.parametrize(
    ("kind", "refusal", "pictures"), [("xterm", "", 3), ("xterm", "1", 0), ("dumb", "", 0)]
)
def test_a_terminal_with_colour_gets_pictures(kind, refusal, pictures):
    variables = {"TERM": kind, "NO_COLOR": refusal}
    ours, theirs = pty.openpty()
    with subprocess.Popen([COMMAND, "observe", SAMPLE], stdout=theirs, env=variables) as observer:
        seen = b""
        while b"Stopped" not in seen:
            seen += os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert observer.returncode == 0
    assert seen.decode().count("▀") == pictures * 64 * 32


def test_a_growing_log_is_followed_to_its_end(tmp_path):
    log = tmp_path / "thought.jsonl"
    text = "".join(LINES)
    cut = len(LINES[0]) + 10
    log.write_text(text[:cut])
    assert "no end yet" in echoexam("observe", tmp_path).stdout
    command = [COMMAND, "observe", log, "--follow"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as observer:
        first = observer.stdout.readline()
        with log.open("a") as file:
            file.write(text[cut:])
        assert first + observer.stdout.read() == echoexam("observe", SAMPLE).stdout
    assert observer.returncode == 0


@pytest.mark.parametrize("flags", [[], ["--technical"]])
def test_a_log_stays_text(tmp_path, flags):
    event = {"event": "program", "source": "\x1b[2J\x9b\nStopped: won"}
    (tmp_path / "log").write_text(LINES[0] + json.dumps(event) + "\n")
    shown = echoexam("observe", tmp_path / "log", *flags).stdout
    assert "[2J" in shown
    assert not any(forged in shown for forged in ("\x1b", "\x9b", "\nStopped"))


def test_a_log_as_an_editor_saves_it(tmp_path):
    (tmp_path / "log").write_text("\ufeff" + "\n".join(LINES).rstrip(), newline="\r\n")
    assert echoexam("observe", tmp_path / "log").stdout == echoexam("observe", SAMPLE).stdout


def test_what_is_no_log_is_refused(tmp_path):
    refused("thought_missing", "observe", tmp_path)
    (tmp_path / "log").write_text(LINES[0].replace('"format":1', '"format":2'))
    refused("bad_thought", "observe", tmp_path / "log")
    draw = random.Random(6)
    for _ in range(40):
        damaged = bytearray(SAMPLE.read_bytes())
        for _ in range(2):
            damaged[draw.randrange(len(damaged))] = draw.choice(b'09-x"{\xff')
        (tmp_path / "log").write_bytes(damaged)
        done = subprocess.run(
            [COMMAND, "observe", tmp_path / "log"], capture_output=True, check=False
        )
        assert done.returncode in (0, 2)
