"""Asks the language model for every move in a MiniGrid world."""

from collections.abc import Callable
from typing import Any

RULES = "You walk on a grid. Answer 0 to turn left, 1 to turn right or 2 to go forward."
THINGS = {1: "floor", 2: "a wall", 8: "the goal", 9: "lava"}


class Agent:
    def __init__(
        self, observation_space: Any, action_space: Any, seed: int, complete: Callable[..., Any]
    ) -> None:
        self.complete = complete

    def act(self, observation: Any, reward: float) -> int:
        ahead = THINGS.get(int(observation["image"][3][5][0]), "something")
        messages = [
            {"role": "system", "content": RULES},
            {"role": "user", "content": f"Ahead of you is {ahead}."},
        ]
        reply = self.complete({"messages": messages, "grammar": "root ::= [0-2]"})
        return int(reply["text"]) if reply["text"] in ("0", "1", "2") else 0
