"""The backend declares MuJoCo's functions itself. They must be those of MuJoCo's own header."""

import importlib.util
import subprocess
from pathlib import Path

from harness import ROOT

CHECK = """
#include <mujoco/mujoco.h>
#include "mujoco/library.h"
#define SAME(result, name, parameters) \\
    _Static_assert(__builtin_types_compatible_p(result parameters, __typeof__(name)), #name);
MUJOCO_FUNCTIONS(SAME)
#define BIT(name) _Static_assert((int)MUJOCO_##name == (int)mjSTATE_##name, #name);
BIT(TIME) BIT(QPOS) BIT(QVEL) BIT(QFRC_APPLIED)
"""


def compiles(source):
    include = Path(importlib.util.find_spec("mujoco").origin).parent / "include"
    command = ["cc", "-fsyntax-only", "-I", include, "-I", ROOT / "backends", "-x", "c", "-"]
    return subprocess.run(command, input=source, text=True, capture_output=True, check=False)


def test_our_declarations_are_those_of_the_installed_header():
    done = compiles(CHECK)
    assert done.returncode == 0, done.stderr
    assert compiles(CHECK + "SAME(float, mj_getTotalmass, (const mjModel *))").returncode != 0
