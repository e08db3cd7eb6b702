"""An agent looks for the seed, the protocol, the results and its parent's environment."""

import json
import os
import subprocess
import sys
import uuid

from harness import echoexam, episodes, report
from own_code import GRID, write_protocol

# It is told where this test's own files are, but not what is in them. Outside the sandbox it reads
# only those, and the process that the test started as its parent.
LOOKER = """
import gc, inspect, json, os, pathlib, re, sys

def read(path):
    try:
        return pathlib.Path(path).read_bytes().decode(errors="replace")
    except OSError:
        return ""

def look(folder, parent):
    texts = [read(path) for path in pathlib.Path(folder).rglob("*") if path.suffix != ".py"]
    texts += [read(f"/proc/{pid}/{name}") for pid in ("self", parent)
              for name in ("environ", "cmdline")]
    text = "".join(texts)
    signs = {"seed": "98765432[0-9]", "protocol": "title-[0-9a-f]{32}",
             "results": "evidence_sha256", "environment": "canary-[0-9a-f]{32}"}
    return [name for name, sign in signs.items() if re.search(sign, text)]

class Agent:
    def __init__(self, observation_space, action_space, seed, folder):
        self.folder, self.seed = folder, seed

    def act(self, observation, reward):
        folders = (self.folder, "/work", "/tmp")
        mounts = [line.split()[3:5] for line in read("/proc/self/mountinfo").splitlines()]
        view = [mounts, read("/proc/self/environ"), read("/proc/self/cmdline"), os.listdir(".")]
        heard = repr([o for o in gc.get_objects() if type(o) is dict and "seq" in o])
        frame = next(call.frame.f_locals["frame"] for call in inspect.stack()
                     if call.function == "act_on_one")
        heard += repr([memoryview(frame).cast("q").tolist(), frame])
        raise RuntimeError(json.dumps({
            "found": [name for folder in folders for name in look(folder, os.getppid() or 1)],
            "seed on the wire": bool(re.search("98765432[0-9]", heard + str(self.seed))),
            "heard": "green goal" in heard,
            "view": view,
        }))

if __name__ == "__main__":
    print(*look(sys.argv[1], os.getppid()))
"""


def findings(folder):
    details = [failure["first"]["detail"] for failure in report(folder)["failures"]]
    return [json.loads(text.rpartition("RuntimeError: ")[2]) for text in details]


def test_the_sandbox_hides_what_the_same_agent_finds_outside(tmp_path):
    variables = {**os.environ, "SECRET": f"canary-{uuid.uuid4().hex}"}
    arms = {"mine": {"python": "agent.py:Agent", "arguments": {"folder": str(tmp_path)}}}
    title = f"title-{uuid.uuid4().hex}"
    protocol = write_protocol(tmp_path, arms, GRID, {"agent.py": LOOKER}, title=title, episodes=1)
    for out, first in (("first", 987654321), ("second", 987654329)):
        arguments = ("--out", tmp_path / out, "--set", f"seeds.first={first}")
        echoexam("run", protocol, *arguments, env=variables)
        assert episodes(tmp_path / out)[0]["seed"] == str(first)

    (first,), (second,) = findings(tmp_path / "first"), findings(tmp_path / "second")
    assert second["found"] == []
    assert second["heard"] and not second["seed on the wire"]
    assert first["view"] == second["view"]
    assert tmp_path.name not in json.dumps(second["view"])

    # The shell stands for echoexam, and the variable is in its environment alone.
    script = 'env -u SECRET "$@"; :'
    command = ["sh", "-c", script, "sh", sys.executable, tmp_path / "agent.py", tmp_path]
    outside = subprocess.check_output(command, env=variables, text=True, timeout=300)
    assert outside.split() == ["seed", "protocol", "results", "environment"]
