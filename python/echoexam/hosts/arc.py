"""Plays one ARC-AGI-3 game through the official toolkit, offline. The parent vetoes and scores."""

import binascii
import hashlib
import importlib
import json
import logging
import os
import random
import resource
import sys
import time
from pathlib import Path
from typing import Any

from . import wire
from .values import numpy
from .wire import Message, Refusal, Wire

GAMES = "/work/games"
ANIMATION = 3

# The toolkit returns None on failure, and tells the cause only to its logger.
LOGGER = logging.getLogger("toolkit")


def import_toolkit() -> tuple[Any, Any]:
    # Without this, a second reset in a row would wipe every finished level.
    os.environ.update(ONLY_RESET_LEVELS="true", OPERATION_MODE="offline")
    # It only draws with matplotlib, whose import costs more than most games do.
    modules: dict[str, Any] = sys.modules
    modules["matplotlib"] = None
    logging.disable(logging.INFO)
    try:
        return importlib.import_module("arc_agi"), importlib.import_module("arcengine")
    except ImportError as error:
        raise Refusal(f"{sys.executable}: {error}") from None


def required(value: Any, deed: str) -> Any:
    if value is None:
        raise Refusal(f"the toolkit could not {deed}")
    return value


def spell(frames: Any) -> str:
    """It is spelled out because json would take longer over the frames than a small game's step."""
    grids = numpy.array(frames, "int8", order="C")
    text = binascii.b2a_base64(grids, newline=False).decode()
    return f'{{"dtype":"uint8","shape":{[*grids.shape]},"base64":"{text}"}}'


def report(answer: Any) -> str:
    """The frames that the parent keeps, with the current one last."""
    frames = answer.frame
    if not frames:
        raise Refusal("the game drew no frame")
    count = len(frames)
    if count > ANIMATION + 1:
        frames = [frames[0], frames[(count - 1) // 2], frames[-2], frames[-1]]
    offered = [*map(int, answer.available_actions)]
    return (
        f',"state":"{answer.state.name}","levels_completed":{answer.levels_completed}'
        f',"levels":{answer.win_levels},"available_actions":{offered}'
        f',"frames":{count},"grids":{spell(frames)}'
    )


class Bridge:
    def __init__(self) -> None:
        self.lanes: dict[int, Any] = {}
        self.shown: dict[int, Any] = {}
        self.forgiving = False
        self.engine_seconds = self.reset_at = 0.0

    def arcade(self) -> Any:
        mode = self.toolkit.OperationMode.OFFLINE
        return self.toolkit.Arcade(operation_mode=mode, environments_dir=GAMES, logger=LOGGER)

    def handle(self, message: Message) -> Any:
        try:
            return getattr(self, message["op"])(message)
        except Exception as error:
            failure = wire.report(error)
            if not self.forgiving or "lane" not in message or failure["limit"]:
                raise
            return {"raised": failure["error"]}

    def open(self, message: Message) -> Message:
        self.forgiving = message["on_error"] == "fail"
        try:
            self.toolkit, engine = import_toolkit()
        except Refusal as error:
            return {"missing": str(error)}
        self.actions = [engine.GameAction.from_id(number) for number in range(8)]
        games = self.arcade().get_environments()
        self.game = required(games[0] if games else None, "read the game's metadata.json")
        folder = Path(self.game.local_dir)
        return {
            "game": self.game.game_id,
            "baseline_actions": self.game.baseline_actions or [],
            "files": {
                path.name: hashlib.sha256(path.read_bytes()).hexdigest()
                for path in sorted([*folder.glob("*.py"), folder / "metadata.json"])
            },
        }

    def reset(self, message: Message) -> str:
        # Later toolkits keep a game's module, and with it whatever an episode changed there.
        getattr(self.toolkit.local_wrapper, "_game_class_cache", {}).clear()
        random.seed(message["seed"])
        numpy.random.seed(message["seed"])
        game = self.arcade().make(self.game.game_id, seed=message["seed"])
        self.lanes[message["lane"]] = required(game, "load the game")
        game.scorecard_manager = None  # the parent scores
        self.engine_seconds, self.reset_at = 0.0, time.thread_time()
        self.shown[message["lane"]] = required(game.observation_space, "start the game")
        return report(game.observation_space)

    def step(self, message: Message) -> str:
        number = message["action"]
        data = {"x": message["x"], "y": message["y"]} if number == 6 else None
        start = time.thread_time()
        answer = self.lanes[message["lane"]].step(self.actions[number], data=data)
        self.engine_seconds += time.thread_time() - start
        required(answer, f"carry out action {number}")
        # A game that is over answers all but a reset with no frame, and stays as it is.
        if answer.frame or self.shown[message["lane"]].state.name != "GAME_OVER":
            self.shown[message["lane"]] = answer
        return report(self.shown[message["lane"]])

    def info(self, message: Message) -> str:
        shown = self.shown[message["of"]]
        return (
            f',"frames":{spell(shown.frame)},"game_id":{json.dumps(self.game.game_id)}'
            f',"available_actions":{[*map(int, shown.available_actions)]}'
        )

    def costs(self, message: Message) -> Message:
        """Processor time since the last reset, and the toolkit's part of it."""
        spent = {
            "cpu_seconds": time.thread_time() - self.reset_at,
            "engine_seconds": self.engine_seconds,
            "peak_kib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
        }
        return {"host": spent}


def main() -> None:
    Wire().serve(Bridge().handle)
