"""Kills runs of every kind at random moments. Usage: kills.py COUNT [SEED]

Each run must end with the digest of one that was left alone, and no process may stay behind."""

import os
import random
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

from exams import LEARNER, evidence, kill_repeatedly, own_protocol, protocol, run, stored_bytes
from harness import echoexam
from own_code import bare_python
from processes import adopting_orphans

KINDS = ("built-in", "python", "sealed", "sharded")
SHARDS = 2


def prepare(kind, folder):
    """The protocol, and the options of each process that has a part in its result."""
    if kind == "built-in":
        return protocol(folder, episodes=400), [()]
    arms = {"mine": {"python": "agent.py:Agent"}, "chance": {"agent": "random"}}
    seeds = {"seeds": "sealed"} if kind == "sealed" else {}
    source = "import time\n" + LEARNER + "        time.sleep(0.004)\n"
    path = own_protocol(folder, source, arms=arms, blocks=2, episodes=20, step_limit=20, **seeds)
    if kind == "python":
        return path, [()]
    lock = ("--lock", folder / "lock")
    echoexam("preflight", path, "--out", folder / "lock")
    if kind == "sharded":
        return path, [(*lock, "--shard", f"{index}/{SHARDS}") for index in range(SHARDS)]
    echoexam("seal", "new", folder / "seal", *lock)
    return path, [(*lock, "--seal", folder / "round/seal")]


def play(path, parts, before):
    """Makes one result afresh, under a copy of the seal if any, and returns its digest."""
    place = path.parent / "round"
    shutil.rmtree(place, ignore_errors=True)
    place.mkdir()
    if (path.parent / "seal").exists():
        shutil.copytree(path.parent / "seal", place / "seal")
    outs = [place / f"out{index}" for index in range(len(parts))]
    for options, out in zip(parts, outs, strict=True):
        before(("run", path, "--jobs", 2, *options), out)
        run(path, out, "--jobs", 2, *options, "--resume")
    result = outs[0]
    if len(outs) > 1:
        result = place / "merged"
        echoexam("merge", *outs, "--out", result)
    return evidence(result)


def kill_runs(kind, folder, count, draw):
    """Goes on until `count` kills have hit a live run, and returns how many results that took."""
    path, parts = prepare(kind, folder)
    start = time.monotonic()
    clean = play(path, parts, lambda *_: None)
    seconds = (time.monotonic() - start) / len(parts)
    size = stored_bytes(folder / "round/out0")
    left, results = count, 0

    def kill(arguments, out):
        nonlocal left
        left -= kill_repeatedly(arguments, out, size, min(left, 8), draw, seconds, timed=0.6)

    with adopting_orphans() as survivors:
        while left:
            assert play(path, parts, kill) == clean, f"another digest in {folder}/round"
            assert not (names := survivors()), f"a killed run left {names}"
            results += 1
    echoexam("audit", max((folder / "round").glob("merged"), default=folder / "round/out0"))
    return results


def main():
    count = int(sys.argv[1])
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else random.randrange(1 << 32)
    folder, draw = Path(tempfile.mkdtemp(prefix="kills-")), random.Random(seed)
    print(f"seed {seed}; a failure leaves its files in {folder}")
    os.environ["ECHOEXAM_PYTHON"] = bare_python(folder / "venv")
    for index, kind in enumerate(KINDS):
        share = len(range(index, count, len(KINDS)))
        results = kill_runs(kind, folder / kind, share, draw)
        print(f"{kind}: {share} kills in {results} results, one digest, no process", flush=True)
    shutil.rmtree(folder)
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(f"{sum(used.ru_utime + used.ru_stime for used in usages):.0f} s of processor time")


if __name__ == "__main__":
    main()
