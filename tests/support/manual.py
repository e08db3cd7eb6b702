"""Runs the commands of the README and the guides as they stand there.

A fence whose language is followed by a name, as in ```json paper.json, is saved as that file. Each
line of a `text` fence must be among those that the commands print.
"""

import os
import re
import subprocess

from harness import ROOT

PAGES = ["README.md", *(f"docs/guides/{path.name}" for path in ROOT.glob("docs/guides/*.md"))]
# These sections need a build or a backend, so tests/backends follows them.
HEAVY = {"Install", "Checkpoints", "A model agent", "Slurm"}
TUTORIAL = "docs/guides/tutorial.md"


def fences(page):
    """Each fence's heading, language, file name and text."""
    heading = None
    pattern = r"^#+ ([^\n]*)|^```(\w*) ?([^\n]*)\n(.*?)^```"
    for found in re.finditer(pattern, (ROOT / page).read_text(), re.M | re.S):
        if found[1]:
            heading = found[1]
        else:
            yield heading, *found.groups()[1:]


def section(page, heading):
    return [fence for fence in fences(page) if fence[0] == heading]


def commands(chosen):
    return "".join(text for _, language, _, text in chosen if language == "sh")


def save_files(chosen, folder):
    for _, _, name, text in chosen:
        if name:
            (folder / name).write_text(text)


def follow(script, folder, **variables):
    done = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_quotes(chosen, shown):
    for _, language, _, text in chosen:
        if language == "text":
            assert set(text.splitlines()) <= set(shown.splitlines())
