"""Checks of SIM-3 and of the room world that must hold on either backend."""

import itertools
import json
import math
import os
import re
import subprocess
import time
from pathlib import Path

from harness import COMMAND, ROOT, echoexam, episodes, report, save

EXAMPLE = ROOT / "examples/room"
GROUPS = [
    *("packages", "distinction", "physics", "repetition", "isolation"),
    *("rename", "moved_wall", "sealing", "mutants", "regression"),
]
AUDIT_MUTANTS = {
    "a flipped case": "report_mismatch",
    "a raised contact count": "report_mismatch",
    "a rewritten trace hash": "report_mismatch",
    "another lock": "lock_mismatch",
    "one world on another lock": "lock_mismatch",
    "green without groups": "report_mismatch",
    "an altered measurement": "study_mismatch",
    "a wrong protocol hash": "report_mismatch",
    "a wrong code hash": "report_mismatch",
}


def check_study(folder, engine, contact_steps, rest_error_mm):
    result = report(folder)
    study = result["study"]
    assert result["verdict"] == "green"
    assert study["backend"]["engine"] == engine
    assert {name: group["state"] for name, group in study["groups"].items()} == dict.fromkeys(
        GROUPS, "pass"
    )
    assert len(episodes(folder)) == len(study["runs"]) == 72
    for run in study["runs"][:24]:
        assert (run["fall_mm"], run["first_contact_ms"]) == (197.181, 441)
        assert (run["contact_steps"], run["rest_error_mm"]) == (contact_steps, rest_error_mm)
    assert {run["accesses_denied"] for run in study["runs"]} == {22}
    fingerprints = [room["fingerprint_sha256"] for room in study["rooms"]]
    assert [len(text) for text in fingerprints] == [64] * 12
    assert [text[:16] for text in fingerprints[::4]] == [
        "3ed81a82faa9cd84",
        "e86fe8445e960677",
        "a551acdcc677208a",
    ]
    page = (folder / "report.html").read_text()
    assert all(text in page for text in [*fingerprints, "10 of 10", "Room 11, split C", "197.181"])
    assert all(spread["minimum"] > 0 for spread in study["costs"].values())


def check_self_test(document):
    outcomes = {row["edit"]: row.get("rejected_as") for row in document["self_test"]}
    assert AUDIT_MUTANTS.items() <= outcomes.items()


def doctor_s_row(name, **options):
    checks = json.loads(echoexam("doctor", "--json", **options).stdout)["checks"]
    return next(row for row in checks if row["name"] == name)


def protocol(path, world, arm, **more):
    document = {"format": 1, "worlds": {"room": {"id": "room", **world}}, "arms": {"arm": arm}}
    return save(path, {**document, "blocks": 1, "episodes": 1, "seeds": {"first": 0}, **more})


# It pushes along y for half a second, then lets go, and reports all that it sensed as its error.
WITNESS = """
import json
class Agent:
    def __init__(self, observation_space, action_space, seed):
        self.seen = []
    def act(self, observation, reward):
        self.seen.append({key: value.tolist() if hasattr(value, "tolist") else value
                          for key, value in observation.items()})
        if len(self.seen) == 25:
            first, pushed = self.seen[0], self.seen[10]
            raise RuntimeError("SENSED " + json.dumps({
                "keys": sorted(first), "ranges": [round(r, 4) for r in first["ranges"]],
                "position": pushed["position"], "velocity": pushed["velocity"],
                "contacts": [int(seen["contact"]) for seen in self.seen]}) + " END")
        return [0, 0.1, 0.4905] if len(self.seen) <= 10 else [0, 0, 0]
"""


def distance_to_box(origin, ray, low, high):
    enter, leave = 0.0, math.inf
    for start, step, a, b in zip(origin, ray, low, high, strict=True):
        if step:
            near, far = sorted([(a - start) / step, (b - start) / step])
            enter, leave = max(enter, near), min(leave, far)
        elif not a <= start <= b:
            return math.inf
    return enter if enter <= leave else math.inf


def check_senses(folder, backend):
    """Holds the sensors against geometry and Newton, in the room of split A and seed 0."""
    (folder / "witness.py").write_text(WITNESS)
    path = protocol(folder / "senses.json", {"backend": backend}, {"python": "witness.py:Agent"})
    echoexam("run", path, "--out", folder / "senses")
    detail = report(folder / "senses")["failures"][0]["first"]["detail"]
    sensed = json.loads(detail.rsplit("SENSED ", 1)[1].split(" END")[0])
    assert sensed["keys"] == ["contact", "position", "ranges", "velocity"]

    boxes = [
        ((-6, -6, -0.2), (6, 6, 0)),
        ((-0.75, -2.2, 0), (-0.45, 2.2, 2.6)),
        ((3.5, 0, 0), (4.1, 0.6, 0.2)),
    ]
    lattice = [p for p in itertools.product(range(-2, 3), repeat=3) if 2 in map(abs, p)]
    for point, sensed_range in zip(lattice, sensed["ranges"], strict=True):
        ray = [value / math.hypot(*point) for value in point]
        due = min(10, *(distance_to_box((-3.2, -0.8, 1), ray, *box) for box in boxes))
        assert abs(sensed_range - due) < 2e-4, point

    assert math.dist(sensed["velocity"], (0, 1, 0)) < 1e-3
    assert math.dist(sensed["position"], (0, 0.25, 0)) < 1e-3
    assert sensed["contacts"].index(1) == 10 + math.ceil(441 / 50)


def descendants(pid):
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, listing.read_text().split()):
            yield child
            yield from descendants(child)


def backend_of(run, folder):
    """The backend that this run has started, once it has answered some steps."""
    while run.poll() is None:
        try:
            for pid in descendants(run.pid) if any(folder.glob("traces/*")) else []:
                name, counts = (Path(f"/proc/{pid}/{file}").read_text() for file in ("comm", "io"))
                if name.startswith("echoexam-") and int(re.search(r"syscw: (\d+)", counts)[1]) > 50:
                    return pid
        except OSError:
            pass  # a process ended while we looked
        time.sleep(0.002)
    raise AssertionError(f"the run ended first: {run.stderr.read()}")


def signal_backend(path, folder, number):
    """Runs a protocol and sends its backend a signal. Gives the exit status and the error."""
    command = [COMMAND, "run", path, "--out", folder, "--jobs", "1"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            os.kill(backend_of(run, folder), number)
            error = run.communicate(timeout=120)[1]
        finally:
            run.kill()
    return run.returncode, error
