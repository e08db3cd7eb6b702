"""The C batch API with no Python around it, beside the `minigrid` package."""

import random
import subprocess
import time
from statistics import geometric_mean

import gymnasium
import minigrid  # noqa: F401 (it registers the ids)
from measure import PROGRAMS, heading, show

FAMILIES = ["DoorKey-8x8", "LavaCrossingS9N1", "Dynamic-Obstacles-16x16", "UnlockPickup"]


def peer_rate(family: str) -> float:
    env = gymnasium.make(f"MiniGrid-{family}-v0").unwrapped
    actions = random.Random(0).choices(range(3 if "Obstacles" in family else 7), k=500)
    env.reset(seed=0)
    rates = []
    for _ in range(8):
        start = time.process_time()
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        rates.append(len(actions) / (time.process_time() - start))
    return max(rates)


def our_rate(family: str, instructions: str, threads: int) -> tuple[str, float]:
    command = [str(PROGRAMS / "batch_rate"), f"MiniGrid-{family}-v0", instructions, str(threads)]
    used, rate = subprocess.check_output(command, text=True).split()
    return used, float(rate)


def main() -> None:
    heading("MiniGrid batches in C: million steps a second, 1,024 worlds")
    show("", "  ".join(FAMILIES))
    peers = [peer_rate(family) for family in FAMILIES]
    show("minigrid, one bare environment", "  ".join(f"{rate / 1e6:.4f}" for rate in peers))
    for instructions, threads in [("scalar", 1), ("avx2", 1), ("avx512", 1), ("best", 2)]:
        measured = [our_rate(family, instructions, threads) for family in FAMILIES]
        used, rates = zip(*measured, strict=True)
        if instructions not in (used[0], "best"):
            show(instructions, "not on this processor")
            continue
        ratio = geometric_mean(rates) / geometric_mean(peers)
        figures = "  ".join(f"{rate / 1e6:.1f}" for rate in rates)
        show(f"{used[0]}, threads: {threads}", f"{figures}  ({ratio:,.0f} times minigrid)")


if __name__ == "__main__":
    main()
