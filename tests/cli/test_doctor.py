"""`echoexam doctor`, on this machine and with parts taken away."""

import json
import os
import sys
from pathlib import Path

from harness import echoexam
from own_code import bare_python


def doctor(*folders, status=0):
    variables = {**os.environ, "PATH": ":".join(map(str, folders))}
    done = echoexam("doctor", "--json", env=variables, status=status)
    return {check["name"]: check for check in json.loads(done.stdout)["checks"]}


def test_a_missing_optional_part_gets_its_cure_and_is_no_failure(tmp_path):
    checks = doctor(Path(sys.executable).parent, os.environ["PATH"])
    assert all(checks[name]["ok"] for name in ("sandbox", "python", "gymnasium"))

    checks = doctor(Path(bare_python(tmp_path)).parent, os.environ["PATH"])
    assert checks["python"]["ok"] and not checks["gymnasium"]["ok"]
    assert "pip install gymnasium" in checks["gymnasium"]["detail"]


def test_no_sandbox_is_a_failure_with_the_cure(tmp_path):
    assert "install bubblewrap" in doctor(tmp_path, status=4)["sandbox"]["detail"]

    (tmp_path / "bwrap").symlink_to("/bin/ls")  # which knows none of its options
    checks = doctor(tmp_path, Path(sys.executable).parent, status=4)
    assert "could not make the sandbox" in checks["sandbox"]["detail"]
    assert "without the sandbox" in checks["python"]["detail"]
