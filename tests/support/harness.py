"""What the Python tests share: where the build is, and how to run the command."""

import csv
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
COMMAND = BUILD / "echoexam"
PROGRAMS = BUILD / "programs"
TOOLS = Path(os.environ.get("ECHOEXAM_TOOLS", Path.home() / ".cache/echoexam"))


def echoexam(*arguments, status=0, **options):
    """Runs the command and requires its exit status."""
    options.setdefault("timeout", 600)
    done = subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def refused(code, *arguments, status=2, **options):
    """Requires the command to fail with that error code, and returns the message."""
    stderr = echoexam(*arguments, status=status, **options).stderr
    assert f"echoexam: {code}: " in stderr, stderr
    return stderr


def save(path, document):
    path.write_text(json.dumps(document, indent=2))
    return path


def report(folder):
    return json.loads((folder / "report.json").read_text())


def episodes(folder):
    with (folder / "episodes.csv").open(newline="") as file:
        return list(csv.DictReader(file))
