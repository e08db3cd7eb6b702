"""What a Python arm may be and use. Each agent asserts what it expects, so a row with no failure
is the check."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import uuid
from pathlib import Path

import pytest
from harness import COMMAND, echoexam, episodes, refused, report, save
from own_code import GRID, agent, bare_python, play, write_protocol
from processes import running_with

SHORT = {**GRID, "options": {"max_steps": 4}}


def played_well(rows):
    return rows and not any(row["failure"] for row in rows)


def site_of(venv):
    return Path(sysconfig.get_path("purelib", "venv", {"base": venv}))


def counted_python(folder):
    """Makes ./python, which adds a line to ./calls and runs the interpreter that is returned."""
    python = bare_python(folder / "env")
    (folder / "python").write_text(f'#!/bin/sh\necho >>{folder}/calls\nexec {python} "$@"')
    (folder / "python").chmod(0o755)
    return python


def test_the_methods_are_called_in_order(tmp_path):
    source = agent(
        init="""
        assert arguments == {"rate": 2.0, "names": ["a"]} and type(arguments["rate"]) is float
        assert isinstance(action_space, gymnasium.spaces.Discrete)
        self.space, self.calls = observation_space, ""
        """,
        act="""
        assert self.space.contains(observation) and type(reward) is float
        self.calls += "a"
        return 0
        """,
        more="""
        def reset(self, seed):
            assert self.calls in ("", "raaaae") and 0 <= seed < 2**32
            self.calls += "r"
        def end(self, observation, reward, terminated, truncated):
            assert truncated and not terminated
            self.calls += "e"
            if len(self.calls) > 6:
                raise RuntimeError(self.calls)
        """,
        top="import gymnasium",
    )
    rows = play(tmp_path, source, {"arguments": {"rate": 2.0, "names": ["a"], "note": "x"}}, SHORT)
    assert [row["failure"] for row in rows] == ["", "agent_crashed"]
    assert "RuntimeError: raaaaeraaaae" in json.dumps(report(tmp_path / "out"))


def test_parameters_may_have_defaults(tmp_path):
    source = agent(
        "assert last_reward == 0 and greedy\nreturn 0",
        more="def reset(self, seed=None, *, options=None):\n    assert seed and not options",
    ).replace("observation, reward", "state=None, last_reward=None, greedy=True")
    assert played_well(play(tmp_path, source, world=SHORT))


def test_the_standard_library_is_enough(tmp_path):
    source = agent(
        init="assert not importlib.util.find_spec('numpy')\nself.actions = action_space",
        act="assert len(observation['image'][6][6]) == 3\nreturn self.actions.sample()",
        top="import importlib.util",
    )
    assert played_well(play(tmp_path, source, {"interpreter": bare_python(tmp_path / "env")}))


def test_declared_files_folders_libraries_and_variables(tmp_path):
    (tmp_path / "big").mkdir()
    (tmp_path / "big/model").write_text("mounted")
    exam = tmp_path / "an exam"
    (exam / "lib").mkdir(parents=True)
    compiler = ["cc", "-shared", "-xc", "-", "-o", exam / "lib/libanswer.so"]
    subprocess.run(compiler, input=b"int answer(void) { return 42; }", check=True)
    source = agent(
        init=f"""
        assert open("data/deep/weights").read() == "copied" and helper.value == 1
        assert open("{tmp_path}/big/model").read() == "mounted"
        assert ctypes.CDLL("libanswer.so").answer() == 42
        assert os.environ["MODE"] == "a b=c" and not os.path.exists("undeclared")
        """,
        top="import ctypes, helper",
    )
    arm = {
        "files": ["helper.py"],
        "folders": ["data", str(tmp_path / "big")],
        "library_paths": ["lib"],
        "variables": {"MODE": "a b=c"},
    }
    files = {"data/deep/weights": "copied", "helper.py": "value = 1", "undeclared": ""}
    assert played_well(play(exam, source, arm, SHORT, files))


def test_multiprocessing_works_once_processes_are_allowed(tmp_path):
    pool = "with multiprocessing.Pool(2) as pool:\n    assert pool.map(abs, [-1, -2]) == [1, 2]"
    source = agent(init=pool, top="import multiprocessing")
    assert played_well(play(tmp_path, source, {"limits": {"processes": 5}}, SHORT))


def test_a_batch_plays_as_single_steps_do(tmp_path):
    source = agent(
        act="return int(observation[2] > 0)",
        more="def act_batch(self, batch):\n    return batch[:, 2] > 0",
    )
    arms = {"one": {"python": "agent.py:Agent"}, "many": {"python": "agent.py:Agent", "batch": 3}}
    world = {"gymnasium": "CartPole-v1"}
    protocol = write_protocol(tmp_path, arms, world, {"agent.py": source}, episodes=7)
    echoexam("run", protocol, "--out", tmp_path / "out")
    rows = episodes(tmp_path / "out")
    one, many = ([row["return"] for row in rows if row["arm"] == arm] for arm in arms)
    assert played_well(rows) and one == many and len(set(one)) > 3


def test_shared_generators_and_set_order_repeat(tmp_path):
    source = agent(
        act="return (random.randrange(3) + numpy.random.randint(3) + hash('x')) % 3",
        top="import numpy, random",
    )
    play(tmp_path, source, blocks=2)
    echoexam("run", tmp_path / "protocol.json", "--out", tmp_path / "again", "--jobs", 2)
    first, again = (report(tmp_path / name)["evidence_sha256"] for name in ("out", "again"))
    assert first == again
    echoexam("audit", tmp_path / "out", "--rerun", "--interpreter", sys.executable)


def test_an_audit_never_runs_the_interpreter_that_a_protocol_names(tmp_path):
    python = counted_python(tmp_path)
    assert played_well(play(tmp_path, agent(), {"interpreter": str(tmp_path / "python")}, SHORT))
    (tmp_path / "calls").unlink()
    activated = {**os.environ, "PATH": f"{Path(python).parent}:{os.environ['PATH']}"}
    echoexam("audit", tmp_path / "out", "--rerun", "--self-test", env=activated)
    assert not (tmp_path / "calls").exists()


def test_the_probe_has_no_working_folder_on_its_path(tmp_path):
    """Python 3.13 would import a stranger's linecache.py from there, outside the sandbox."""
    python = bare_python(tmp_path / "env")
    note = f"open('{tmp_path}/safe', 'w').write(str(sys.flags.safe_path))"
    (site_of(tmp_path / "env") / "note.pth").write_text(
        f"import os, sys; os.path.exists('{tmp_path}/agent.py') and {note}"
    )
    assert played_well(play(tmp_path, agent(), {"interpreter": python}, SHORT))
    assert (tmp_path / "safe").read_text() == "True"


def locked_packages(folder):
    lock = (folder / "lock.json").read_text()
    found = []
    json.loads(lock, object_hook=lambda value: found.append(value.get("packages")) or value)
    return next(packages for packages in found if packages)


def test_the_lock_hashes_imported_packages_wherever_they_lie(tmp_path):
    hashes = []
    for name, text in (("a", "x = 1"), ("b", "x = 1"), ("c", "x = 2")):
        folder = tmp_path / name
        bare_python(folder / "env")
        site = site_of(folder / "env")
        (site / "used.py").write_text(text)
        (site / "unused.py").touch()
        (site / "used-1.5.dist-info").mkdir()
        (site / "used-1.5.dist-info/METADATA").write_text("Name: used\nVersion: 1.5\n")
        play(folder, agent(top="import used"), {"interpreter": "env/bin/python"}, SHORT)
        packages = locked_packages(folder / "out")
        assert list(packages) == ["used"] and packages["used"]["version"] == "1.5"
        assert str(tmp_path) not in (folder / "out/lock.json").read_text()
        hashes.append(packages["used"]["sha256"])
    assert hashes[0] == hashes[1] != hashes[2]


# The two ways in which pip makes an editable install: a folder on the path, and an import hook.
HOOK = """
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "project":
            return importlib.util.spec_from_file_location(name, "{}/project/__init__.py")
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("hooked", [False, True])
def test_an_editable_install_is_shown_unless_it_holds_the_protocol(tmp_path, hooked):
    python, site, code = bare_python(tmp_path / "env"), site_of(tmp_path / "env"), tmp_path / "code"
    (code / "project").mkdir(parents=True)
    (code / "project/__init__.py").write_text(agent())
    (site / "project.pth").write_text("import project_hook" if hooked else str(code))
    (site / "project_hook.py").write_text(HOOK.format(code))
    (site / "project-1.dist-info").mkdir()
    save(site / "project-1.dist-info/direct_url.json", {"dir_info": {"editable": True}})
    arms = {"mine": {"python": "project:Agent", "interpreter": python}}
    echoexam("run", write_protocol(tmp_path / "exam", arms, SHORT), "--out", tmp_path / "out")
    assert played_well(episodes(tmp_path / "out"))

    inside = shutil.copy(tmp_path / "exam/protocol.json", code / "project")
    assert "without -e" in refused("private_path_shown", "run", inside, "--out", tmp_path / "no")


def test_the_interpreter_is_probed_once_in_a_run(tmp_path):
    counted_python(tmp_path)
    assert played_well(play(tmp_path, agent(), {"interpreter": "./python"}, SHORT, blocks=4))
    assert (tmp_path / "calls").read_text() == "\n"


@pytest.mark.parametrize("interpreter", ["no-such-python", "/bin/true"])
def test_an_interpreter_that_does_not_serve_is_named(tmp_path, interpreter):
    arms = {"mine": {"python": "agent.py:Agent", "interpreter": interpreter}}
    protocol = write_protocol(tmp_path, arms, files={"agent.py": agent()})
    message = refused("python_unavailable", "run", protocol, "--out", tmp_path / "out", status=4)
    assert interpreter in message


@pytest.mark.parametrize(("arm", "most"), [({}, 3), ({"workers": 2}, 2)])
def test_workers_caps_the_agents_that_run_at_once(tmp_path, arm, most):
    """Each agent turns into a `sleep`, which this test can count."""
    mark = f"60.{uuid.uuid4().int}"
    script = """read line; echo '{"v":1,"ack":0}'; read line; exec sleep "$0.$1" """
    command = ["sh", "-c", script, *mark.split(".")]
    arms = {"mine": {"command": command, "limits": {"step_seconds": 120}, **arm}}
    protocol = write_protocol(tmp_path, arms, SHORT, blocks=3)
    words = [COMMAND, "run", protocol, "--out", tmp_path / "out", "--jobs", "3"]
    with subprocess.Popen(words) as process:
        while len(running_with(mark)) < most and process.poll() is None:
            time.sleep(0.05)
        time.sleep(1)
        count = len(running_with(mark))
        process.terminate()
    assert count == most
