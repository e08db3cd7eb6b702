"""Puts questions to drive_stats.c."""

import json
import subprocess

from harness import PROGRAMS


def ask(test, requests):
    """Gives each request, a dict, with its answer."""
    lines = [json.dumps({"test": test, **request}, default=list) for request in requests]
    output = subprocess.check_output(
        [PROGRAMS / "drive_stats"], input="\n".join(lines), text=True, timeout=600
    )
    return list(zip(requests, map(json.loads, output.splitlines()), strict=True))


def ask_one(test, **request):
    return ask(test, [request])[0][1]
