"""Installs the build, moves the prefix, and builds the C example against it."""

import os
import re
import shlex
import subprocess

import pytest
from harness import BUILD, COMMAND, ROOT, report, save

EXAMPLE = ROOT / "examples/batch"
# The `minigrid` package gives the same for the example's seeds and actions.
EXPECTED = """mission: use the key to open the door and then get to the goal
141 of 2406 episodes succeeded
"""


def output(*command, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.check_output(command, text=True, env=environment, timeout=300)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    output("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.rglob("libechoexam.so"))


def test_the_example_builds_through_cmake(prefix, tmp_path):
    output("cmake", "-S", EXAMPLE, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", tmp_path)
    assert output(tmp_path / "batch") == EXPECTED


def test_the_example_builds_through_pkg_config(library, tmp_path):
    search = library.parent / "pkgconfig"
    flags = output("pkg-config", "--cflags", "--libs", "echoexam", PKG_CONFIG_PATH=search)
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    output("cc", *strict, EXAMPLE / "main.c", *shlex.split(flags), "-o", tmp_path / "batch")
    assert output(tmp_path / "batch", LD_LIBRARY_PATH=library.parent) == EXPECTED


def test_the_library_exports_the_public_functions_and_no_other(prefix, library):
    headers = "".join(path.read_text() for path in (prefix / "include/echoexam").glob("*.h"))
    declared = set(re.findall(r"^EE_API [^(]*?(\w+)\(", headers, re.MULTILINE))
    exported = output("nm", "--dynamic", "--defined-only", "--just-symbols", library)
    assert "ee_batch_step" in declared
    assert set(exported.split()) == declared


def test_each_header_stands_alone(prefix):
    headers = list((prefix / "include/echoexam").glob("*.h"))
    assert headers
    for header in headers:
        output("cc", "-fsyntax-only", "-Werror", f"-I{prefix}/include", "-xc", header)


def test_the_command_is_installed(prefix):
    assert output(prefix / "bin/echoexam", "--version") == output(COMMAND, "--version")


def test_the_programs_in_the_docs_run(prefix, library, tmp_path):
    protocol = {
        "format": 1,
        "title": "Chance",
        "worlds": {"room": {"id": "MiniGrid-Empty-5x5-v0"}},
        "arms": {"chance": {"agent": "random"}},
        "blocks": 1,
        "episodes": 1,
        "seeds": {"first": 0, "block_stride": 10},
    }
    save(tmp_path / "protocol.json", protocol)
    flags = [f"-I{prefix}/include", library, f"-Wl,-rpath,{library.parent}", "-Wall", "-Werror"]
    for program in re.findall(
        r"```c\n(.*?)```", (ROOT / "docs/reference/c-api.md").read_text(), re.DOTALL
    ):
        (tmp_path / "main.c").write_text(program)
        output("cc", "-std=c99", tmp_path / "main.c", *flags, "-o", tmp_path / "main")
        subprocess.run([tmp_path / "main"], cwd=tmp_path, check=True, timeout=300)
    assert report(tmp_path / "result")["verdict"] == "none"
