"""The sandbox itself, as the caller and, where that is root, as a plain user too.

Every script that overdraws a limit stops by itself soon after, so a broken limit fails its test
and not the machine."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest
from harness import PROGRAMS
from processes import adopting_orphans, running_with

USERS = [None, 4321] if os.geteuid() == 0 else [None]


@pytest.fixture(scope="module")
def driver():
    """A copy of the driver that any user can run."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(shutil.copy(PROGRAMS / "drive_sandbox", folder))


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as path:
        os.chmod(path, 0o755)
        yield Path(path).resolve()


@pytest.fixture(params=USERS, ids=lambda user: "plain" if user else "caller")
def drive(request, driver):
    def run(script="", variables=None, within=(), **members):
        members.setdefault("command", ["/usr/bin/python3", "-I", "-S", "-c", script])
        done = subprocess.run(
            [*within, driver, json.dumps(members, default=str)],
            **{"user": request.param, "group": request.param, "cwd": "/", "timeout": 300},
            env={"PATH": os.environ["PATH"], "ECHOEXAM_CGROUP": "", **(variables or {})},
            capture_output=True,
            check=True,
        )
        return json.loads(done.stdout)

    run.user = request.param
    return run


def output(result):
    assert result["code"] == "ok", result["message"]
    return result["output"].strip()


ATTEMPT = """
import errno
def attempt(deed):
    try:
        deed()
        return "ok"
    except OSError as error:
        return errno.errorcode[error.errno]
"""


def test_the_inside_is_bare(drive):
    result = drive("""
import getpass, json, os
status = dict(line.split(":\\t") for line in open("/proc/self/status").read().splitlines())
print(json.dumps({
    "variables": sorted(v.split("=")[0] for v in open("/proc/1/environ").read().split("\\0") if v),
    "program": open("/proc/1/cmdline").read().split("\\0")[0],
    "processes": [name for name in os.listdir("/proc") if name.isdigit()],
    "descriptors": len(os.listdir("/proc/self/fd")),
    "capabilities": int(status["CapEff"], 16) | int(status["CapBnd"], 16),
    "seccomp": status["Seccomp"],
    "user": getpass.getuser(),
    "empty": os.listdir("/tmp") + os.listdir("/dev/shm") + os.listdir("."),
    "absent": [os.path.exists(p) for p in ("/root", "/home", "/var", "/run", "/sys", "/etc/hosts")],
}))""")
    assert json.loads(output(result)) == {
        "variables": ["HOME", "LANG", "PATH", "PWD"],
        "program": "/usr/bin/python3",
        "processes": ["1"],
        "descriptors": 4,  # the standard three, and the listing's own
        "capabilities": 0,
        "seccomp": "2",
        "user": "sandbox",
        "empty": [],
        "absent": [False] * 6,
    }
    root = os.geteuid() == 0 and not drive.user
    assert result["limits"]["host_user"] == ("nobody" if root else "the caller")
    assert result["limits"]["scratch_files"] == 10000


def test_only_scratch_is_writable(drive, folder):
    folder.chmod(0o777)
    places = ["/tmp", "/dev/shm", "/", "/work", "/dev", str(folder)]
    script = f"{ATTEMPT}\nprint(*(attempt(lambda: open(p + '/new', 'w')) for p in {places}))"
    assert output(drive(script, declare=[folder])).split() == ["ok"] * 2 + ["EROFS"] * 4


def test_the_tests_own_listener_is_out_of_reach(drive):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        socket.create_connection(address).close()
        script = f"import socket; print(attempt(lambda: socket.create_connection({address})))"
        assert output(drive(ATTEMPT + script)) == "ECONNREFUSED"


def test_memory_cannot_leave_the_address_space(drive):
    script = """
import mmap, os, threading
zero = os.open("/dev/zero", os.O_RDWR)
print(os.read(zero, 2).hex(), *map(attempt, [
    lambda: mmap.mmap(-1, 1 << 20, mmap.MAP_PRIVATE),
    lambda: threading.Thread(target=int).start(),
    lambda: mmap.mmap(-1, 512 << 20, mmap.MAP_PRIVATE),
    lambda: mmap.mmap(-1, 4096, mmap.MAP_SHARED),
    lambda: mmap.mmap(zero, 4096, mmap.MAP_SHARED),
    lambda: os.memfd_create("x"),
    lambda: os.fork() or os._exit(0),
]))"""
    result = drive(ATTEMPT + script, limits={"memory_mib": 256, "processes": 1})
    assert output(result) == "0000 ok ok ENOMEM EPERM ENODEV EPERM EPERM"


def test_threads_are_counted_in_each_sandbox(drive):
    script = """
import threading
threading.stack_size(1 << 16)
try:
    for _ in range(40):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
except RuntimeError:
    pass
print(threading.active_count())"""
    assert output(drive(script, limits={"threads": 64})) == "41"
    assert output(drive(script, limits={"threads": 8, "processes": 1})) == "8"


THREADS = """
import threading, time
for _ in range({count}):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
time.sleep({seconds})
"""


def test_before_linux_5_14_the_kernel_leaves_the_threads_to_the_watch(drive):
    """setarch only makes this kernel claim to be old."""
    old = {"within": ["setarch", "--uname-2.6"], "limits": {"threads": 8, "processes": 1}}
    ask = "import resource; print(resource.getrlimit(resource.RLIMIT_NPROC)[0])"
    assert output(drive(ask, limits=old["limits"])) == "8"
    assert int(output(drive(ask, **old))) > len(list(Path("/proc").glob("[0-9]*/task/*")))
    assert drive(THREADS.format(count=7, seconds=0.1), **old)["code"] == "ok"
    assert drive(THREADS.format(count=8, seconds=30), **old)["code"] == "child_threads"


def test_the_defaults_fit_a_helper_many_threads_and_reserved_memory(drive):
    script = """
import mmap, subprocess
reserved = [mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE) for _ in range(8)]
subprocess.run(["true"], check=True)"""
    result = drive(script + THREADS.format(count=400, seconds=0.05))
    assert output(result) == ""
    assert result["limits"]["memory_bound"] == "resident"


@pytest.mark.parametrize(
    ("command", "limits", "named"),
    [
        (["python3", "-c", THREADS.format(count=9, seconds=0)], {"threads": 4}, "threads of 4"),
        (["sh", "-c", "ls | cat"], {}, "processes of 1"),
        (["python3", "-c", "bytes(1 << 30)"], {"memory_mib": 64}, "memory_mib of 64"),
    ],
)
def test_a_limit_that_the_kernel_held_is_named(drive, command, limits, named):
    assert drive(command=command)["code"] == "ok"
    assert f"limits.{named}" in drive(command=command, limits={"processes": 1, **limits})["message"]
    assert "limits." not in drive(command=["false"], limits=limits)["message"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root has the capability to lose")
def test_root_in_a_container_is_watched_too(driver):
    request = {"command": ["sh", "-c", "sleep 30 & sleep 30 & wait"], "limits": {"processes": 2}}
    command = ["setpriv", "--bounding-set=-sys_ptrace,-sys_admin", driver, json.dumps(request)]
    assert json.loads(subprocess.check_output(command, timeout=300))["code"] == "child_processes"


FORKS = """
import os, time
for _ in range({count}):
    if os.fork() == 0:
        hoard = b"x" * ({mib} << 20)
        time.sleep(30)
        os._exit(0)
time.sleep({seconds})
"""


@pytest.mark.parametrize(
    ("script", "limits", "code"),
    [
        (FORKS.format(count=3, mib=1, seconds=0.1), {"processes": 4}, "ok"),
        (FORKS.format(count=8, mib=1, seconds=30), {"processes": 4}, "child_processes"),
        (
            FORKS.format(count=3, mib=60, seconds=30),
            {"processes": 4, "memory_mib": 128},
            "child_memory",
        ),
        (
            "shared = b'x' * (60 << 20)" + FORKS.format(count=3, mib=1, seconds=0.7),
            {"memory_mib": 128},
            "ok",
        ),
        (THREADS.format(count=12, seconds=30), {"threads": 8}, "child_threads"),
        ("open('/tmp/x', 'wb').write(bytes(1 << 20))", {"scratch_mib": 2}, "ok"),
        ("open('/tmp/x', 'wb').write(bytes(8 << 20))", {"scratch_mib": 2}, "child_scratch"),
        (
            "import time\nfor n in range(12000): open(f'/tmp/{n}', 'w')\ntime.sleep(30)",
            {},
            "child_scratch",
        ),
        ("import os; os.write(2, bytes(100 << 10))", {"output_kib": 128}, "ok"),
        ("import os; os.write(2, bytes(8 << 20))", {"output_kib": 128}, "child_output"),
        ("import time\nwhile time.process_time() < 5: pass", {"cpu_seconds": 1}, "child_cpu"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_limits_hold_and_no_process_is_left(drive, script, limits, code):
    mark = uuid.uuid4().hex
    result = drive(f"{script}  # {mark}", limits=limits)
    assert result["code"] == code, result["message"]
    assert not running_with(mark)


def test_a_lower_limit_of_the_machine_is_kept_and_recorded(driver):
    command = ["prlimit", "--cpu=500", driver, json.dumps({"command": ["true"]})]
    result = json.loads(subprocess.check_output(command, timeout=300))
    assert (result["code"], result["limits"]["cpu_seconds"]) == ("ok", 500)


def test_a_killed_parent_takes_its_sandbox_along(driver):
    """Even a command that has switched off the signal for its parent's death."""
    mark = uuid.uuid4().hex
    request = {"command": ["setpriv", "--pdeathsig=clear", "sh", "-c", f"sleep 200; : {mark}"]}
    with adopting_orphans() as survivors:
        with subprocess.Popen([driver, json.dumps(request)]) as parent:
            deadline = time.monotonic() + 100
            while not any(line.startswith(b"sh\0") for line in running_with(mark)):
                assert time.monotonic() < deadline
                time.sleep(0.01)
            parent.send_signal(signal.SIGKILL)
        assert survivors() == []


def test_a_parent_that_is_killed_while_the_sandbox_is_made_leaves_nothing(driver):
    request = json.dumps({"command": ["sleep", "200"]})
    with adopting_orphans() as survivors:
        for moment in range(60):
            with subprocess.Popen([driver, request]) as parent:
                time.sleep(moment / 3000)
                parent.kill()
        assert survivors() == []


def test_copies_leave_no_trace_of_their_folder(drive, folder):
    (folder / "data/deep").mkdir(parents=True)
    (folder / "data/deep/a b.txt").write_text("one")
    (folder / "data/__pycache__").mkdir()
    (folder / "data/__pycache__/stale.pyc").touch()
    (folder / "beside.txt").touch()
    command = ["sh", "-c", "find . -type f; cat data/deep/* /proc/self/mountinfo"]
    seen = output(drive(command=command, base=folder, declare=["./data/"], limits={"processes": 3}))
    assert seen.startswith("./data/deep/a b.txt\none")
    assert folder.name not in seen


def test_a_closed_folder_of_the_caller_is_mounted_through_its_links(drive, folder):
    (folder / "closed").mkdir(mode=0o700)
    (folder / "closed/file").write_text("seen")
    (folder / "closed/file").chmod(0o600)
    (folder / "link").symlink_to("closed")
    for path in (folder / "closed", folder / "closed/file") if drive.user else ():
        os.chown(path, drive.user, drive.user)
    assert output(drive(command=["cat", folder / "link/file"], declare=[folder / "link"])) == "seen"


@pytest.mark.parametrize(
    "declared", [".", "{}", "runs", "runs/1/traces", "{}/runs/1/traces", "links", "protocol.json"]
)
def test_nothing_private_is_shown(drive, folder, declared):
    (folder / "runs/1/traces").mkdir(parents=True)
    (folder / "protocol.json").touch()
    (folder / "links").mkdir()
    (folder / "links/innocent").symlink_to("../protocol.json")
    request = {"command": ["true"], "base": folder, "declare": [declared.format(folder)]}
    assert output(drive(**request)) == ""
    result = drive(**request, private=[folder / "protocol.json", folder / "runs/1"])
    assert (result["status"], result["code"]) == (2, "private_path_shown")


def test_a_private_path_under_usr_is_refused(drive):
    result = drive(command=["true"], private=["/usr/src/app/runs"])
    assert result["code"] == "private_path_shown"


def test_too_many_copies_are_refused_with_the_cure(drive, folder):
    for number in range(1500):
        (folder / str(number)).touch()
    request = {"command": ["true"], "base": folder.parent, "declare": [folder.name]}
    assert output(drive(**request)) == ""
    (folder / "one more").touch()
    result = drive(**request)
    assert result["code"] == "inputs_too_large"
    assert "absolute path" in result["message"]


def test_there_is_no_fallback(drive, folder):
    for bubblewrap in ("/nonexistent", "/bin/false"):
        result = drive(command=["touch", folder / "ran"], bubblewrap=bubblewrap)
        assert (result["status"], result["code"]) == (4, "sandbox_unavailable")
    assert drive(command=["/nonexistent"])["code"] == "child_crashed"


def test_a_named_cgroup_is_bounded_and_joined(drive, folder):
    """The hierarchy is a fake, so the files stay to be read."""
    folder.chmod(0o777)
    request = {"command": ["true"], "variables": {"ECHOEXAM_CGROUP": str(folder)}}
    assert drive(**request)["code"] == "cgroup_unusable"
    (folder / "cgroup.subtree_control").write_text("memory pids\n")
    result = drive(**request, limits={"memory_mib": 100, "scratch_mib": 10, "threads": 5})
    assert result["limits"]["cgroup"] is True
    assert {path.name: path.read_text() for path in folder.glob("echoexam-*/*")} == {
        "memory.max": str((100 + 10 + 32) << 20),
        "memory.swap.max": "0",
        "pids.max": "37",
        "cgroup.procs": "0",
    }


def test_a_gpu_brings_its_devices_and_a_bound_on_resident_memory(drive):
    """The machine's /dev is replaced, and /dev/null stands for the GPU."""
    bare = ["bwrap", "--dev-bind", "/", "/", "--dev", "/dev"]
    assert drive(command=["true"], gpu=True, within=bare)["code"] == "gpu_unavailable"

    nodes = ["nvidia-uvm", "nvidia0", "nvidiactl"]
    within = bare + [word for node in nodes for word in ("--dev-bind", "/dev/null", f"/dev/{node}")]
    machine = {"within": within, "variables": {"CUDA_VISIBLE_DEVICES": "3"}}
    look = """
import os
print(*sorted(name for name in os.listdir("/dev") if "nvidia" in name))
print(os.environ.get("CUDA_VISIBLE_DEVICES"))"""
    assert output(drive(look, **machine)) == "None"

    request = {**machine, "gpu": True, "limits": {"memory_mib": 128}}
    reserve = "\nimport mmap; mmap.mmap(-1, 1 << 30, mmap.MAP_SHARED)"
    result = drive(look + reserve, **request)
    assert output(result).split() == [*nodes, "3"]
    assert (result["limits"]["gpu"], result["limits"]["memory_bound"]) == (True, "resident")
    hoard = "import time; hoard = b'x' * (256 << 20); time.sleep(30)"
    assert drive(hoard, **request)["code"] == "child_memory"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root changes its groups")
def test_a_gpu_keeps_its_numbering_and_the_group_that_opens_it(driver, folder):
    """A plain file stands for /dev/kfd."""
    (folder / "kfd").touch()
    (folder / "kfd").chmod(0o660)
    within = ["bwrap", "--dev-bind", "/", "/", "--dev", "/dev", "--dev-bind", folder / "kfd"]
    script = ": <> /dev/kfd && echo $CUDA_DEVICE_ORDER $HIP_VISIBLE_DEVICES"
    request = json.dumps({"command": ["sh", "-c", script], "gpu": True})
    variables = {**os.environ, "CUDA_DEVICE_ORDER": "PCI_BUS_ID", "HIP_VISIBLE_DEVICES": "1"}

    def under_group(group):
        os.chown(folder / "kfd", 0, group)
        command = [*within, "/dev/kfd", driver, request]
        return json.loads(subprocess.check_output(command, env=variables, timeout=300))

    assert output(under_group(4321)) == "PCI_BUS_ID 1"
    assert "Permission denied" in under_group(0)["message"]
