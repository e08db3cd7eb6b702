"""Atari's screen as DQN sees it, with no need of OpenCV."""

from typing import Any

import gymnasium
import numpy


def shrink(world: Any) -> Any:
    """Four grey frames of 84 by 84, from the nearest pixels."""
    rows, columns = (numpy.arange(84) * side // 84 for side in world.observation_space.shape)
    space = gymnasium.spaces.Box(0, 255, (84, 84), numpy.uint8)
    small: Any = gymnasium.wrappers.TransformObservation(
        world, lambda screen: screen[rows][:, columns], space
    )
    return gymnasium.wrappers.FrameStackObservation(small, 4)
