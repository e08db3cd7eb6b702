"""The loops that a user would write in place of the exam in protocol.json. Prints the steps."""

import importlib
import json
from pathlib import Path
from typing import Any

import gymnasium
import numpy

PROTOCOL = json.loads(Path("protocol.json").read_text())
EPISODES = PROTOCOL["blocks"] * PROTOCOL["episodes"]


def load(reference: str) -> Any:
    module, name = reference.split(".py:")
    return getattr(importlib.import_module(module), name)


def one_by_one(entry: Any, agent: Any, seeds: range = range(EPISODES)) -> int:
    limit = entry.get("max_steps")
    world = gymnasium.make(entry["gymnasium"], limit, **entry.get("arguments", {}))
    for wrapper in entry.get("wrappers", ()):
        world = load(wrapper["python"])(world)
    steps = 0
    for seed in seeds:
        observation, _ = world.reset(seed=seed)
        reward: Any = 0.0
        ended = False
        while not ended:
            action = agent.act(observation, reward)
            observation, reward, terminated, truncated, _ = world.step(action)
            ended = terminated or truncated
            steps += 1
    return steps


def in_batches(entry: Any, agent: Any, width: int) -> int:
    importlib.import_module("echoexam.envs")
    worlds: Any = gymnasium.make_vec(f"echoexam/{entry['id']}", width)
    steps = 0
    for seed in range(0, EPISODES, width):
        observations, _ = worlds.reset(seed=seed)
        rewards, playing = numpy.zeros(width), numpy.ones(width, bool)
        while count := numpy.count_nonzero(playing):
            actions = agent.act_batch(observations, rewards)
            observations, rewards, terminated, truncated, _ = worlds.step(actions)
            playing &= ~(terminated | truncated)
            steps += int(count)
    return steps


def checkpoints() -> int:
    library = importlib.import_module("stable_baselines3")
    evaluate = importlib.import_module("stable_baselines3.common.evaluation").evaluate_policy
    monitor = importlib.import_module("stable_baselines3.common.monitor").Monitor
    steps = 0
    for world in PROTOCOL["worlds"]:
        for arm in PROTOCOL["arms"].values():
            for replicate in range(arm["replicates"]):
                path = arm["checkpoint"].format(world=world, replicate=replicate)
                model = getattr(library, arm["sb3"]).load(path)
                environment = monitor(gymnasium.make(world))
                environment.reset(seed=0)
                steps += sum(evaluate(model, environment, EPISODES, return_episode_rewards=True)[1])
    return steps


def main() -> int:
    if "arm" not in PROTOCOL["arms"]:
        return checkpoints()
    world, arm = PROTOCOL["worlds"]["world"], PROTOCOL["arms"]["arm"]
    agent = load(arm["python"])(None, None, 0)
    return in_batches(world, agent, arm["batch"]) if "batch" in arm else one_by_one(world, agent)


if __name__ == "__main__":
    Path("steps").write_text(str(main()))
