"""Trains the checkpoints of protocol.json: each method, in each world, from each seed.

pip install stable-baselines3 box2d pygame-ce
python train.py 20000
echoexam run protocol.json --out runs/exam
"""

import json
import sys
from pathlib import Path

import stable_baselines3
import torch
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

STEPS = int(sys.argv[1])
PROTOCOL = json.loads(Path("protocol.json").read_text())

torch.set_num_threads(1)
for arm in PROTOCOL["arms"].values():
    for world in PROTOCOL["worlds"]:
        for seed in range(arm["replicates"]):
            env = VecNormalize(make_vec_env(world))
            algorithm = getattr(stable_baselines3, arm["sb3"])
            rollout = {"n_steps": min(STEPS, 2048)} if arm["sb3"] == "PPO" else {}
            # The seed also starts the world, so it lies away from the exam's, which count from 0.
            model = algorithm("MlpPolicy", env, seed=1000 + seed, **rollout).learn(STEPS)
            folder = Path(arm["checkpoint"].format(world=world, replicate=seed))
            folder.mkdir(parents=True, exist_ok=True)
            model.save(folder / "model.zip")
            env.save(folder / "vecnormalize.pkl")
            print(f"Wrote {folder}")
