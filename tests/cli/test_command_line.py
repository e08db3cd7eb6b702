"""What all commands share: help, the manual page, completion, --json and the terminal."""

import json
import os
import pty
import re
import shlex
import subprocess

import pytest
from harness import COMMAND, echoexam, refused, save

SMALL = {
    "format": 1,
    "worlds": {"empty": {"id": "MiniGrid-Empty-5x5-v0"}},
    "arms": {"one": {"agent": "random"}, "two": {"agent": "random"}},
    "blocks": 8,
    "episodes": 3,
    "claims": [
        {"name": "ends", "require": [{"range": [1, 100], "metric": "steps", "arm": "one"}]},
        {
            "name": "wins",
            "decides": False,
            "require": [
                {"test": "wilcoxon", "metric": "return", "arm": "one", "is": "less", "than": "two"}
            ],
        },
    ],
}


@pytest.fixture(scope="module")
def commands():
    """Each command's help, by its name."""
    names = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  +\S", echoexam("--help").stdout, re.M)
    assert {"run", "audit", "seal new", "room pack", "memory train"} <= set(names)
    return {name: echoexam(*name.split(), "--help").stdout for name in names}


def options_of(text):
    return set(re.findall(r"^  (--[a-z-]+)", text, re.M))


def test_every_example_uses_its_own_command_and_options(commands):
    for name, text in commands.items():
        words = shlex.split(text.split("Example:\n")[1])
        assert words[: 1 + len(name.split())] == ["echoexam", *name.split()]
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= options_of(text)


def test_every_command_gives_an_error_as_json_too(commands):
    for name in commands:
        done = echoexam(*name.split(), "--jsn", "--json", status=2)
        assert json.loads(done.stdout)["error"]["code"] == "unknown_option"
        assert '"json"' in done.stderr


def test_a_mistyped_command_gets_the_nearest():
    assert re.fullmatch(r"echoexam \d+\.\d+\.\d+\n", echoexam("--version").stdout)
    assert '"audit"' in refused("unknown_command", "audti")
    assert '"seal status"' in refused("unknown_command", "seal", "stats")
    assert "--out" in refused("usage", "run", "memoria-x")


def test_a_group_alone_lists_its_commands():
    done = echoexam("memory", status=2)
    assert "memory train" in done.stdout
    assert "seal new" not in done.stdout
    assert "usage: name one" in done.stderr


def test_an_option_is_not_taken_for_a_missing_value(tmp_path):
    path = save(tmp_path / "p.json", SMALL)
    for option in ("--resume", "--jobs=1", "--json"):
        assert "--out takes DIR" in refused("usage", "run", path, "--out", option, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == [path]
    echoexam("run", path, "--out=--resume", cwd=tmp_path)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_lost_output_is_a_failure_unless_its_reader_left(options):
    command = [COMMAND, "list", *options]
    with open("/dev/full", "wb") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 4
    assert "standard output" in done.stderr
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as left:
        subprocess.run(command, stdout=left, check=True)


def test_the_manual_page_is_sound_roff_with_every_option(commands):
    shown = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbu", "-rLL=400n"],
        input=echoexam("man").stdout,
        capture_output=True,
        text=True,
        check=True,
    )
    assert shown.stderr == ""
    for name, text in commands.items():
        assert all(word in shown.stdout for word in [f"echoexam {name}", *options_of(text)])


def complete(line, folder):
    words = line.split(" ")
    script = (
        f"{echoexam('completion', 'bash').stdout}\nCOMP_WORDS=({shlex.join(words)})\n"
        f'COMP_CWORD={len(words) - 1}\n_echoexam\nprintf "%s\\n" "${{COMPREPLY[@]}}"'
    )
    return set(subprocess.check_output(["bash", "-c", script], text=True, cwd=folder).splitlines())


def test_bash_completes_commands_options_and_protocols(commands, tmp_path):
    (tmp_path / "memo 1.json").touch()
    assert complete("echoexam ", tmp_path) == {name.split()[0] for name in commands}
    assert complete("echoexam seal ", tmp_path) == {"new", "status"}
    assert complete("echoexam run memo", tmp_path) == {"memoria-x", "memoria-x-dev", "memo 1.json"}
    for name, text in commands.items():
        assert complete(f"echoexam {name} --", tmp_path) == options_of(text) | {"--help"}


def on_a_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    with subprocess.Popen([COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        try:
            while part := os.read(ours, 65536):
                shown += part
        except OSError:  # how Linux says that the other side is closed
            os.close(ours)
    return shown.decode()


def test_only_a_terminal_gets_colour_and_no_color_turns_it_off(tmp_path):
    path = save(tmp_path / "p.json", SMALL)
    assert "\x1b[1;32mVerdict: green" in on_a_terminal("run", path, "--out", tmp_path / "a")
    assert "\nVerdict: green" in on_a_terminal("run", path, "--out", tmp_path / "b", NO_COLOR="1")
    piped = echoexam("run", path, "--out", tmp_path / "c")
    assert "\x1b" not in piped.stdout + piped.stderr


def test_a_dry_run_writes_nothing_and_shows_no_score(tmp_path):
    path = save(tmp_path / "p.json", SMALL | {"seeds": "sealed"})
    forecast = json.loads(echoexam("run", path, "--dry-run", "--json", cwd=tmp_path).stdout)
    assert (forecast["episodes"], forecast["cells"], forecast["not_timed"]) == (48, 16, [])
    assert [test["smallest_p_value"] for test in forecast["tests"]] == [2**-8]
    assert forecast["seconds"] > 0
    text = echoexam("run", path, "--dry-run", "--out", tmp_path / "out").stdout
    assert "48 episodes" in text
    assert "0.00391" in text
    assert list(tmp_path.iterdir()) == [path]


def test_play_shows_an_episode_and_writes_a_gif(tmp_path):
    play = ["play", "MiniGrid-Empty-5x5-v0", "--actions", "2,2,1,2,2"]
    shown = json.loads(echoexam(*play, "--json", "--gif", tmp_path / "a.gif").stdout)
    assert (shown["ending"], shown["success"], shown["return"]) == ("terminated", 1, 0.955)
    gif = (tmp_path / "a.gif").read_bytes()
    assert gif.startswith(b"GIF89a")
    assert "At the end:" in echoexam(*play).stdout
    refused("output_exists", *play, "--gif", tmp_path / "a.gif")
    assert "0 to 6" in refused("usage", "play", "MiniGrid-Empty-5x5-v0", "--actions", "2,7")


def test_play_suggests_the_bundled_worlds_and_arms_too():
    assert '"MiniGrid-DoorKey-' in refused("unknown_world", "play", "DoorKey-8x8")
    assert 'write "distshift2-a2"' in refused("unknown_world", "play", "DistShift2-A2")
    assert '"Universe-LoneGoal-v0"' in refused("unknown_world", "play", "Universe-LoneGoal")
    assert '"marginal"' in refused("unknown_agent", "play", "distshift2-a2", "--agent", "marginl")
    echoexam("play", "MiniGrid-Empty-5x5-v0", "--agent", "marginal")


def test_list_names_what_can_be_played():
    listed = json.loads(echoexam("list", "--json").stdout)
    assert {"memoria-x", "sim3"} <= {protocol["name"] for protocol in listed["protocols"]}
    assert "random" in {agent["name"] for agent in listed["agents"]}
    grids = [world["name"] for world in listed["worlds"] if world["name"].startswith("MiniGrid-")]
    assert len(grids) > 70
    for name in [*grids[::7], listed["boards"][0]["name"]]:
        assert json.loads(echoexam("play", name, "--agent", "random", "--json").stdout)["steps"] > 0
