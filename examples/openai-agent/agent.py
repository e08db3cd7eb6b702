"""Plays BabyAI by calling a tool, in one dialogue for each episode."""

import json
from typing import Any

from openai import OpenAI, RateLimitError

ACTIONS = ["left", "right", "forward", "pickup", "drop", "toggle"]
THINGS = {4: "door", 5: "key", 6: "ball", 7: "box", 8: "goal"}
COLOURS = ["red", "green", "blue", "purple", "yellow", "grey"]
WALL = 2
RULES = "You walk on a grid, and turn left or right on the spot. Call `act` once for each step."
TOOL: Any = {
    "type": "function",
    "function": {
        "name": "act",
        "description": "Take one step, and see what is there.",
        "parameters": {
            "type": "object",
            "properties": {"action": {"type": "string", "enum": ACTIONS}},
            "required": ["action"],
            "additionalProperties": False,
        },
    },
}


def describe(image: Any) -> str:
    """The agent stands at (3, 6) of its view, and looks towards (3, 0)."""
    seen = ["a wall right ahead"] if image[3][5][0] == WALL else []
    for x, column in enumerate(image):
        for y, (thing, colour, _) in enumerate(column):
            if thing in THINGS:
                side = "left" if x < 3 else "right"
                place = (
                    "in your hands" if (x, y) == (3, 6) else f"{6 - y} ahead, {abs(x - 3)} {side}"
                )
                seen.append(f"a {COLOURS[colour]} {THINGS[thing]} {place}")
    return f"You see {'; '.join(seen) or 'nothing'}."


class Agent:
    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        self.client = OpenAI()
        self.reset()

    def reset(self) -> None:
        self.messages: list[Any] = [{"role": "system", "content": RULES}]
        self.calls: list[Any] = []

    def act(self, observation: Any) -> int:
        view = describe(observation["image"])
        for call in self.calls:
            self.messages.append({"role": "tool", "tool_call_id": call.id, "content": view})
        if not self.calls:
            self.messages.append({"role": "user", "content": f"{observation['mission']}. {view}"})
        try:
            completion = self.client.chat.completions.create(
                model="gpt-4.1-mini",
                messages=self.messages,
                tools=[TOOL],
                tool_choice="required",
                parallel_tool_calls=False,
            )
        except RateLimitError:  # the budget is spent
            return 0
        message = completion.choices[0].message
        try:
            self.calls = list(message.tool_calls or [])
            action = ACTIONS.index(json.loads(self.calls[0].function.arguments)["action"])
        except (LookupError, TypeError, ValueError):  # no move: turn, and leave that reply out
            self.calls = []
            return 0
        self.messages.append(message)
        return action
