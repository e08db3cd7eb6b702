"""Trains the checkpoints of protocol.json. Papers take millions of steps.

pip install stable-baselines3 ale-py opencv-python-headless
python train.py 1000
echoexam run protocol.json --out runs/exam
"""

import json
import sys
from pathlib import Path

import gymnasium
from gymnasium.wrappers import AtariPreprocessing, FrameStackObservation
from stable_baselines3 import PPO

STEPS = int(sys.argv[1])
PROTOCOL = json.loads(Path("protocol.json").read_text())

for game in PROTOCOL["worlds"][0]["gymnasium"]:
    for seed in range(PROTOCOL["arms"]["ppo"]["replicates"]):
        frames = AtariPreprocessing(gymnasium.make(f"ale_py:{game}", frameskip=1), noop_max=0)
        env = FrameStackObservation(frames, 4)
        model = PPO("CnnPolicy", env, n_steps=min(STEPS, 128), n_epochs=4, seed=1000 + seed)
        Path("runs", game).mkdir(parents=True, exist_ok=True)
        model.learn(STEPS).save(f"runs/{game}/{seed}")
