"""Finds the processes that a test has left behind."""

import contextlib
import ctypes
import os
import signal
import time
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def running_with(mark):
    """The command lines that hold a test's own unique mark."""
    lines = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            lines.append(path.read_bytes())
    return [line for line in lines if mark.encode() in line]


@contextlib.contextmanager
def adopting_orphans():
    """Makes this process the parent of whatever its children leave behind. Yields a function that
    gives those ten seconds to end, then kills the rest and returns their names."""

    def children():
        lists = Path("/proc/self/task").glob("*/children")
        return {int(pid) for path in lists for pid in path.read_text().split()}

    def alive():
        return [pid for pid in children() - earlier if not os.waitpid(pid, os.WNOHANG)[0]]

    def survivors():
        deadline = time.monotonic() + 10
        while children() - earlier and time.monotonic() < deadline:
            alive()
            time.sleep(0.005)
        names = []
        for pid in alive():
            names.append(Path(f"/proc/{pid}/comm").read_text().strip())
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        return names

    earlier = children()
    prctl = ctypes.CDLL(None).prctl
    assert prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    try:
        yield survivors
    finally:
        prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
