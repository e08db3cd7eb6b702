"""Hosts that are forked from a process which has done their imports."""

import json
import subprocess
import venv
from pathlib import Path

import pytest
from harness import echoexam, episodes, report
from own_code import GRID, agent, gymnasium_world, play, write_protocol

SHORT = {**GRID, "options": {"max_steps": 2}}
PLAIN = {"variables": {}}  # an entry that may set variables is never forked
FORKED = "('echoexam_hosts.fork_server' in sys.modules)"


def last_words(folder, source, arm=(), files=()):
    """What an agent that exits in its first step has said, as JSON."""
    play(folder, source, arm, SHORT, files, episodes=1)
    detail = report(folder / "out")["failures"][0]["first"]["detail"]
    return json.loads(detail.split("SystemExit: ")[1].splitlines()[0])


VIEW = f"""
import ctypes, json, resource, socket
libc = ctypes.CDLL(None, use_errno=True)
kept = ("Uid", "Gid", "Groups", "Cap", "NoNewPrivs", "Seccomp:", "Pid", "PPid", "Umask", "Sig")
def denied(name, *arguments):
    return [getattr(libc, name)(*arguments), ctypes.get_errno()]
sys.exit(json.dumps({{
    "forked": {FORKED},
    "status": [line for line in open("/proc/self/status") if line.startswith(kept)
               and not line.startswith("SigQ")],
    "processes": [name for name in os.listdir("/proc") if name.isdigit()],
    "session": os.getsid(0),
    "descriptors": sorted(os.listdir("/proc/self/fd")),
    "variables": dict(os.environ),
    "places": [os.getcwd(), os.listdir("/work"), os.listdir("/tmp"), socket.gethostname()],
    "network": socket.if_nameindex(),
    "path": sys.path[:2],
    "limits": [resource.getrlimit(getattr(resource, "RLIMIT_" + name))
               for name in ("CORE", "NOFILE", "CPU", "AS")],
    "calls": [denied("unshare", 0x10000000), denied("setns", 0, 0), denied("umount", b"/proc"),
              denied("mount", b"x", b"/tmp", b"tmpfs", 0, 0), denied("memfd_create", b"x", 0),
              denied("fork")],
}}))
"""


def test_a_fork_is_confined_as_a_plain_start_is(tmp_path):
    arm = {"limits": {"processes": 1, "cpu_seconds": 77}}
    forked = last_words(tmp_path / "forked", agent(VIEW), arm)
    plain = last_words(tmp_path / "plain", agent(VIEW), arm | PLAIN)
    assert (forked.pop("forked"), plain.pop("forked")) == (True, False)
    assert forked == plain
    assert forked["processes"] == ["1"] and "CapBnd:\t0000000000000000\n" in forked["status"]
    assert all(result == -1 for result, _ in forked["calls"])


# Each place is a way to leave a mark, and a way to find it.
LITTER = """
import builtins, ctypes, numpy, os, resource, signal, socket, sys, threading, time
libc, kept = ctypes.CDLL(None), []
def read(path):
    return open(path).read()
def listen(family, address):
    kept.append(socket.socket(family))
    kept[-1].bind(address)
    kept[-1].listen()
def connect():
    listen(socket.AF_INET, ("127.0.0.1", 4321))
    socket.create_connection(("127.0.0.1", 4321)).close()
def orphan():
    if not os.fork():
        os.setsid()
        os.fork() or time.sleep(60)
        os._exit(0)
    os.wait()
def attach():
    kept.append(os.dup2(os.open("/dev/null", 0), 500))
PLACES = {
    "a module": (lambda: setattr(numpy, "mark", 1), lambda: hasattr(numpy, "mark")),
    "builtins": (lambda: setattr(builtins, "mark", 1), lambda: hasattr(builtins, "mark")),
    "a variable": (lambda: os.environ.update(MARK="1"), lambda: "MARK" in os.environ),
    "a file": (lambda: open("/tmp/mark", "w"), lambda: os.path.exists("/tmp/mark")),
    "shared memory": (lambda: open("/dev/shm/m", "w"), lambda: os.path.exists("/dev/shm/m")),
    "a folder's mode": (lambda: os.chmod("/tmp", 0o710), lambda: os.stat("/tmp").st_mode % 64 == 8),
    "a descriptor": (attach, lambda: os.path.exists("/proc/self/fd/500")),
    "a socket": (lambda: listen(socket.AF_UNIX, "\\0mark"),
                 lambda: "@mark" in read("/proc/net/unix")),
    "a connection": (connect, lambda: ":10E1" in read("/proc/net/tcp")),
    "a process": (orphan, lambda: sum(map(str.isdigit, os.listdir("/proc"))) > 1),
    "process numbers": (orphan, lambda: read("/proc/loadavg").split()[-1] != "1"),
    "a name": (lambda: libc.prctl(15, b"mark"), lambda: "mark" in read("/proc/1/comm")),
    "a limit": (lambda: resource.prlimit(1, resource.RLIMIT_FSIZE, (1 << 29,) * 2),
                lambda: resource.getrlimit(resource.RLIMIT_FSIZE)[0] == 1 << 29),
    "a score": (lambda: open("/proc/1/oom_score_adj", "wb", 0).write(b"987"),
                lambda: read("/proc/self/oom_score_adj") == "987\\n"),
    "a signal": (lambda: signal.signal(signal.SIGUSR2, signal.SIG_IGN),
                 lambda: signal.getsignal(signal.SIGUSR2) == signal.SIG_IGN),
}
def litter():
    assert 'echoexam_hosts.fork_server' in sys.modules
    found = [name for name, (_, find) in PLACES.items() if find()]
    assert not found, found
    for name, (leave, find) in PLACES.items():
        leave()
        assert find(), name
"""


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_cell_leaves_state_everywhere_and_the_next_finds_none(tmp_path, jobs):
    own = "assert sorted(os.listdir()) == sorted(['agent.py', 'marks.py', arguments['own']])"
    files = {
        "marks.py": LITTER,
        "agent.py": agent(init=f"import marks; marks.litter(); {own}"),
        "world.py": "import marks; marks.litter()" + gymnasium_world(),
        "a.pt": "a",
        "b.pt": "b",
    }
    arms = {
        name: {
            "python": "agent.py:Agent",
            "files": ["marks.py", f"{name}.pt"],
            "arguments": {"own": f"{name}.pt"},
            "fresh": name == "b",
        }
        for name in "ab"
    }
    world = {"gymnasium": "world.py:World", "files": ["marks.py"]}
    protocol = write_protocol(tmp_path, arms, world, files, blocks=2)
    echoexam("run", protocol, "--out", tmp_path / "out", "--jobs", jobs)
    assert report(tmp_path / "out")["failures"] == []
    assert len(episodes(tmp_path / "out")) == 8


def test_forks_do_not_share_an_unseeded_generator(tmp_path):
    source = "import numpy\nDRAWN = numpy.random.random()" + gymnasium_world("reward = DRAWN")
    world = {"gymnasium": "world.py:World"}
    protocol = write_protocol(tmp_path, {"a": {"agent": "random"}}, world, {"world.py": source})
    said = echoexam("run", protocol, "--out", tmp_path / "out").stderr
    assert "other episodes in a new process" in said


# A package of this name stands in for the real one, which is imported ahead.
IMPORTS = {
    "does nothing": ("", True),
    "starts a thread": ("import threading, time; threading.Timer(60, print).start()", False),
    "keeps a file open": ("kept = open('/tmp/kept', 'w')", False),
    "draws": ("import random; random.random()", False),
    "forbids entering": ("import fcntl; fcntl.ioctl = None", False),
    "fails within the sandbox": ("import resource; resource.prlimit = None", False),
    "ends the server": ("os.fork = lambda: os._exit(0)", False),
    "shares memory": (
        "import ctypes, os\nfile = os.open('/tmp/kept', os.O_RDWR | os.O_CREAT)\n"
        "ctypes.CDLL(None).mmap(None, 4096, 3, 1, file, None)\nos.close(file)",
        False,
    ),
}


def with_torch(folder, source):
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    ask = "import site; print(site.getsitepackages()[0])"
    packages = Path(subprocess.check_output([python, "-c", ask], text=True).strip())
    (packages / "torch.py").write_text(
        f"import os\nAHEAD, SETTING = not os.listdir(), os.environ.get('SETTING')\n{source}\n"
        "class default_generator:\n    seed = dict\ndef manual_seed(seed): pass"
    )
    return {"interpreter": str(python)}


@pytest.mark.parametrize("case", IMPORTS)
def test_an_import_that_forks_would_share_is_done_in_each_sandbox(tmp_path, case):
    source, forked = IMPORTS[case]
    tell = agent(f"sys.exit(json.dumps([{FORKED}, torch.AHEAD]))", top="import json, torch")
    arm = with_torch(tmp_path / "venv", source)
    assert last_words(tmp_path / "exam", tell, arm) == [forked, forked]


SETS = "os.environ['SETTING'] = 'mine'"


@pytest.mark.parametrize("first", [SETS, "import settings"])
def test_what_the_user_does_before_an_import_still_comes_first(tmp_path, first):
    tell = agent("sys.exit(json.dumps(torch.SETTING))", top=f"{first}\nimport json, torch")
    arm = with_torch(tmp_path / "venv", "") | {"files": ["settings.py"]}
    assert last_words(tmp_path / "exam", tell, arm, {"settings.py": f"import os; {SETS}"}) == "mine"


@pytest.mark.parametrize("first", ["json", "settings"])
def test_an_editable_install_is_the_users_own(tmp_path, first):
    arm = with_torch(tmp_path / "venv", "")
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/settings.py").write_text(f"import os; {SETS}")
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "lab.pth").write_text(f"{tmp_path}/lab")
    top = f"import {first}, json, torch"
    tell = agent("sys.exit(json.dumps([torch.AHEAD, torch.SETTING]))", top=top)
    due = [True, None] if first == "json" else [False, "mine"]
    assert last_words(tmp_path / "exam", tell, arm) == due


@pytest.mark.parametrize(("size", "mounted"), [(1 << 20, False), ((64 << 20) + 1, True)])
def test_a_large_checkpoint_is_not_copied_for_each_start(tmp_path, size, mounted):
    with (tmp_path / "model.pt").open("wb") as checkpoint:
        checkpoint.truncate(size)
    (tmp_path / "model.pt").chmod(0o666)
    facts = "os.path.getsize('model.pt'), os.access('model.pt', os.W_OK), os.listdir()"
    tell = f"sys.exit(json.dumps([{facts}, 'model.pt' in open('/proc/self/mountinfo').read()]))"
    said = last_words(tmp_path, agent(tell, top="import json"), {"files": ["model.pt"]})
    assert said[:2] == [size, False] and sorted(said[2]) == ["agent.py", "model.pt"]
    assert said[3] == mounted
