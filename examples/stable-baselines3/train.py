"""Trains PPO on CartPole four times. Each run is one replicate of protocol.json.

pip install stable-baselines3
python train.py
echoexam run protocol.json --out runs/1
"""

from pathlib import Path

import torch
from stable_baselines3 import PPO

REPLICATES = 4
STEPS = 6144  # enough to beat chance; about 50,000 solve CartPole

torch.set_num_threads(1)
for seed in range(REPLICATES):
    model = PPO("MlpPolicy", "CartPole-v1", batch_size=256, learning_rate=1e-3, seed=seed)
    path = Path(__file__).parent / f"checkpoints/ppo-{seed}.zip"
    path.parent.mkdir(exist_ok=True)
    model.learn(STEPS).save(path)
    print(f"Wrote {path}")
