"""Saves the checkpoints that protocol.json names. They are untrained, and cost as much to play."""

import importlib
import json
from pathlib import Path

PROTOCOL = json.loads(Path("protocol.json").read_text())
LIBRARY = importlib.import_module("stable_baselines3")

for world in PROTOCOL["worlds"]:
    for arm in PROTOCOL["arms"].values():
        for replicate in range(arm["replicates"]):
            model = getattr(LIBRARY, arm["sb3"])("MlpPolicy", world, seed=1000 + replicate)
            model.save(arm["checkpoint"].format(world=world, replicate=replicate))
