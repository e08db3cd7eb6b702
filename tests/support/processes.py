"""Finds the processes that a test has left behind."""

import contextlib
from pathlib import Path


def running_with(mark):
    """The command lines that hold a test's own unique mark."""
    lines = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            lines.append(path.read_bytes())
    return [line for line in lines if mark.encode() in line]
