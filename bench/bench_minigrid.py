"""MiniGrid and BabyAI through Python, beside the `minigrid` package and EnvPool, and in C alone.

Method: uniformly random actions, drawn beforehand; resets and observations included; default
arguments, so our arrays are new on every step. Vector environments hold 1,024 worlds, except that
the row for all families gives EnvPool 256. `minigrid` runs in Gymnasium's SyncVectorEnv. One-thread
rates are steps per second of the process's CPU time, and two-thread rates per second of wall time.
A rate is the quickest of several rounds. Our rounds are longer than the step limits, so they hold
every reset. The peers' rounds are shorter, which spares them resets at the step limit. Ratios are
geometric means over the four families, but each BabyAI level stands alone. Memory is the growth of
a new process's resident set.
"""

import contextlib
import functools
import multiprocessing
import resource
import subprocess
import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import echoexam  # noqa: F401 (so does this)
import envpool
import gymnasium
import minigrid  # noqa: F401 (it registers the ids)
import numpy as np
from measure import PROGRAMS, heading, show

WORLDS = 1024
FAMILIES = ["DoorKey-8x8", "LavaCrossingS9N1", "Dynamic-Obstacles-16x16", "UnlockPickup"]
LEVELS = ["GoToLocal", "BossLevel"]
OTHER_FAMILIES = [
    "BlockedUnlockPickup",
    "DistShift1",
    "Empty-8x8",
    "Fetch-8x8-N3",
    "FourRooms",
    "GoToDoor-8x8",
    "GoToObject-8x8-N2",
    "KeyCorridorS6R3",
    "LavaGapS7",
    "LockedRoom",
    "MemoryS13",
    "MultiRoom-N6",
    "ObstructedMaze-2Dlh",
    "Playground",
    "PutNear-8x8-N3",
    "RedBlueDoors-8x8",
    "SimpleCrossingS9N3",
    "Unlock",
]


def id_of(family: str) -> str:
    return f"BabyAI-{family}-v0" if family in LEVELS else f"MiniGrid-{family}-v0"


def quickest(play: Callable[[], int], rounds: int, threads: int = 1) -> float:
    clock = time.process_time if threads == 1 else time.perf_counter
    rates = []
    for _ in range(rounds):
        start = clock()
        rates.append(play() / (clock() - start))
    return max(rates)


def vector_rate(
    envs: Any, choices: int, shape: tuple[int, int], rounds: int, threads: int
) -> float:
    actions = np.random.default_rng(0).integers(choices, size=shape)
    envs.reset()

    def play() -> int:
        for row in actions:
            envs.step(row)
        return actions.size

    return quickest(play, rounds, threads)


def our_rate(family: str, threads: int = 1, rounds: int = 5) -> float:
    envs: Any = gymnasium.make_vec(f"echoexam/{id_of(family)}", WORLDS, threads=threads)
    envs.reset(seed=0)
    calls = max(1024, max(envs.get_attr("max_steps")) + 1)
    return vector_rate(envs, envs.single_action_space.n, (calls, WORLDS), rounds, threads)


def minigrid_rate(family: str) -> float:
    envs: Any = gymnasium.make_vec(id_of(family), WORLDS, vectorization_mode="sync")
    with contextlib.redirect_stdout(None):  # BabyAI prints each start that it rejects
        return vector_rate(envs, envs.single_action_space.n, (3, WORLDS), 3, 1)


def envpool_rate(family: str, threads: int = 1, worlds: int = WORLDS) -> float:
    envs = envpool.make_gymnasium(id_of(family), num_envs=worlds, num_threads=threads)
    return vector_rate(envs, envs.action_space.n, (24, worlds), 3, threads)


def single_rate(name: str, steps: int) -> float:
    env: Any = gymnasium.make(name)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist()
    env.reset(seed=0)

    def play() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return quickest(play, 5)


def c_rate(family: str, instructions: str) -> float:
    """0 if the processor lacks the instructions."""
    command = [str(PROGRAMS / "batch_rate"), id_of(family), instructions]
    used, rate = subprocess.check_output(command, text=True).split()
    return float(rate) if instructions in (used, "best") else 0


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def bytes_a_world(count: int = 1 << 16) -> float:
    """With its spaces, and the results of two steps."""
    before = resident_bytes()
    envs = gymnasium.make_vec("echoexam/MiniGrid-Dynamic-Obstacles-16x16-v0", count)
    envs.reset(seed=0)
    kept = [envs.observation_space, *(envs.step(np.zeros(count, np.int64)) for _ in range(2))]
    grown = resident_bytes() - before
    del kept
    return grown / count


def row(name: str, rate: Callable[[str], float], families: list[str] = FAMILIES) -> list[float]:
    rates = list(map(rate, families))
    figures = "  ".join(f"{each / 1e6:8.3g}" for each in rates)
    show(name, figures if all(rates) else "not on this processor")
    return rates


def compare(name: str, ours: Iterable[float], theirs: Iterable[float], target: int) -> None:
    ratio = geometric_mean(ours) / geometric_mean(theirs)
    show(
        name,
        f"{ratio:,.0f} times",
        f"{target:,} times" if target > 1 else "being ahead",
        ratio >= target,
    )


def babyai() -> None:
    heading("BabyAI: million steps a second")
    show("", "  ".join(LEVELS))
    package = row("minigrid, vector", minigrid_rate, LEVELS)
    pool = row("EnvPool, one thread", envpool_rate, LEVELS)
    ours = row("echoexam, vector, one thread", our_rate, LEVELS)
    row("echoexam, C alone", functools.partial(c_rate, instructions="best"), LEVELS)

    heading("BabyAI: ratios")
    for i, level in enumerate(LEVELS):
        compare(f"{level}, to minigrid's", [ours[i]], [package[i]], 500)
        compare(f"{level}, to EnvPool, one thread each", [ours[i]], [pool[i]], 1)


def main() -> None:
    warnings.simplefilter("ignore")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        memory = pool.apply(bytes_a_world)

    heading("MiniGrid: million steps a second")
    show("", "  ".join(FAMILIES))
    package = row("minigrid, vector", minigrid_rate)
    pool_one = row("EnvPool, one thread", envpool_rate)
    pool_two = row("EnvPool, two threads", functools.partial(envpool_rate, threads=2))
    one = row("echoexam, vector, one thread", our_rate)
    two = row("echoexam, vector, two threads", functools.partial(our_rate, threads=2))
    in_c = {
        name: row(f"echoexam, C alone, {name}", functools.partial(c_rate, instructions=name))
        for name in ("scalar", "avx2", "avx512")
    }
    package_single = row("minigrid, single", lambda family: single_rate(id_of(family), 700))
    single = row("echoexam, single", lambda family: single_rate(f"echoexam/{id_of(family)}", 30000))

    heading("MiniGrid: ratios")
    compare("vector, to minigrid's", one, package, 2000)
    compare("vector, to EnvPool, one thread each", one, pool_one, 10)
    compare("vector, to EnvPool, two threads each", two, pool_two, 1)
    compare("vector, one thread, to EnvPool with two", one, pool_two, 1)
    leads = {
        name: ours / theirs for name, ours, theirs in zip(FAMILIES, one, pool_one, strict=True)
    }
    for family in OTHER_FAMILIES:
        leads[family] = our_rate(family, rounds=2) / envpool_rate(family, worlds=256)
    least = min(leads, key=leads.__getitem__)
    figure = f"{leads[least]:,.0f} times, on {least}"
    show(
        f"least lead over EnvPool in {len(leads)} families", figure, "being ahead", leads[least] > 1
    )
    compare("single, to minigrid's", single, package_single, 20)
    widest = [rates for rates in in_c.values() if all(rates)][-1]
    share = geometric_mean(one) / geometric_mean(widest)
    show("the rate through Python, as a share of C alone", f"{share:.0%}")
    show("memory of a 16x16 world", f"{memory:,.0f} bytes", "2 KiB", memory < 2048)
    babyai()


if __name__ == "__main__":
    main()
