"""An agent that walks to the goal around lava. Put your own policy in its place.

It runs in a sandbox. Any other file that it needs, such as weights or a helper module, must be
listed under "files" in protocol.json.
"""

from typing import Any

LEFT, RIGHT, FORWARD = 0, 1, 2
WALL, LAVA = 2, 9
EAST = 0


class Agent:
    def __init__(self, observation_space: Any, action_space: Any, seed: int) -> None:
        """Called once in each process. Load your weights here."""

    def act(self, observation: Any, reward: float) -> int:
        """Goes east wherever it can, and otherwise south."""
        # The view is 7 by 7 cells. The agent stands at [3][6] and looks towards [3][0].
        view = observation["image"]
        ahead, to_the_left = view[3][5][0], view[2][6][0]
        if observation["direction"] == EAST:
            return RIGHT if ahead in (WALL, LAVA) else FORWARD
        return FORWARD if to_the_left in (WALL, LAVA) else LEFT
