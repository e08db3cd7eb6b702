"""echoexam installed outside the checkout, and used by a plain user with nothing activated."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from harness import ROOT, TOOLS

USER = 4321 if os.geteuid() == 0 else None
SYSTEM_PATH = "/usr/bin:/bin"


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


def install(home, *arguments):
    """Into a new environment of the system's Python, which any user can reach."""
    call("/usr/bin/python3", "-m", "venv", "--without-pip", home / "an env")
    pip = [sys.executable, "-m", "pip", "--python", home / "an env/bin/python"]
    call(*pip, "install", *arguments, umask=0o022)
    (home / "work").mkdir()
    if USER:
        os.chown(home / "work", USER, USER)


def use(home, program, *arguments, path):
    variables = {"PATH": path, "HOME": str(home / "work")}
    options = {"cwd": home / "work", "env": variables, "user": USER, "group": USER}
    return call(home / "an env/bin" / program, *arguments, **options)


def first_steps(home, path):
    use(home, "echoexam", "init", "exam", path=path)
    use(home, "echoexam", "validate", "exam/protocol.json", path=path)
    for protocol, out in (("exam/protocol.json", "1"), ("memoria-x", "2"), ("life-small", "life")):
        assert "Verdict: green" in use(home, "echoexam", "run", protocol, "--out", out, path=path)
        assert "is sound" in use(home, "echoexam", "audit", out, "--rerun", path=path)
    # Only the new environment has Gymnasium.
    shutil.copytree(ROOT / "examples/custom-world", home / "work/custom")
    use(home, "echoexam", "run", "custom/protocol.json", "--out", "3", path=path)
    script = """if True:
        import echoexam, gymnasium
        gymnasium.make("echoexam/MiniGrid-DoorKey-8x8-v0").reset(seed=0)
        again = echoexam.run("exam/protocol.json", out="4")
        print(again.evidence_sha256 == echoexam.audit("1").evidence_sha256)"""
    assert use(home, "python", "-c", script, path=path) == "True\n"


def test_the_wheel_serves_a_bare_and_old_system(home):
    variables = {**os.environ, "ECHOEXAM_TOOLS": str(TOOLS)}
    call(ROOT / "scripts/wheel/build", home / "dist", env=variables)
    (wheel,) = (home / "dist").glob("*-abi3-manylinux_2_28_*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert "echoexam/py.typed" in names and any("licenses/openssl-" in name for name in names)
    install(home, f"{wheel}[sim3]")

    first_steps(home, path="/nonexistent")  # so no bwrap and no python3
    sim3 = use(home, "echoexam", "run", "sim3", "--out", "5", "--json", path=SYSTEM_PATH)
    assert json.loads(sim3)["verdict"] == "green"

    (program,) = home.glob("an env/lib/*/site-packages/echoexam_command/echoexam")
    (loader,) = TOOLS.glob("wheel/*/sysroot/lib64/ld-2.28.so")
    # A wheel may count on zlib. Every other library must be its own, or glibc's.
    (home / "system").mkdir()
    shutil.copy(TOOLS / "wheel/lib/libz.so.1", home / "system")
    old = [loader, "--inhibit-cache", "--library-path", f"{loader.parent}:{home}/system"]
    loaded = re.findall(r"=> (.*) \(", call(*old, "--list", program))
    assert loaded and all(path.startswith((str(home), str(TOOLS))) for path in loaded), loaded
    assert "Verdict: green" in call(*old, program, "audit", home / "work/2")


def test_pip_builds_it_from_a_git_url(home):
    """The repository holds the working tree as it is now, less what git ignores."""
    git = ["git", f"--git-dir={home}/source.git", f"--work-tree={ROOT}"]
    call("git", "init", "--bare", home / "source.git")
    call(*git, "add", "--all")
    call(*git, "-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "-m", "Test")
    # The other test builds with full optimisation, which takes several times as long.
    install(home, f"git+file://{home}/source.git", "-Ccmake.define.CMAKE_C_FLAGS_RELEASE=-Og")
    first_steps(home, SYSTEM_PATH)
