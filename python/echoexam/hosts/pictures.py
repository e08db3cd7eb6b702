"""A Gymnasium environment's pictures, drawn with no display."""

import ctypes
import os
import re
from typing import Any

from .values import numpy, write_array
from .wire import Message, Refusal

OPENGL = (
    "With no display MuJoCo draws with OSMesa: install it (libosmesa6 on Debian and Ubuntu), or "
    'give the world "gpu": true and "variables": {"MUJOCO_GL": "egl"}.'
)


def prepare() -> str:
    """Call it before the world is imported. Returns advice for the case that drawing fails."""
    os.environ.setdefault("SDL_VIDEODRIVER", "offscreen")  # highway-env draws nothing on "dummy"
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
    os.environ.setdefault("LP_NUM_THREADS", "1")  # OSMesa would start one for each core
    try:
        ctypes.CDLL("libOSMesa.so.8", ctypes.RTLD_GLOBAL)
    except OSError:
        return OPENGL
    os.environ.setdefault("MUJOCO_GL", "osmesa")
    return ""


def render_mode_of(environment: Any) -> str:
    modes = getattr(environment, "metadata", {}).get("render_modes", ())
    for mode in ("rgb_array", "ansi"):
        if mode in modes:
            return mode
    raise Refusal('its metadata["render_modes"] has neither "rgb_array" nor "ansi"')


def draw(environment: Any, render_mode: str) -> Message:
    picture = environment.render()
    if render_mode == "ansi":
        text = picture.getvalue() if hasattr(picture, "getvalue") else str(picture)
        return {"text": re.sub(r"\x1b\[[0-9;]*m", "", text)}
    pixels = numpy.asarray(picture)
    if pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
        raise Refusal(f"render gave the shape {pixels.shape}; (height, width, 3) is due")
    return {"pixels": write_array(pixels[:, :, :3].astype("uint8"))}
