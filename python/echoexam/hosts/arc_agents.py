"""Runs a class that was written for ARC-AGI-3-Agents, in its own loop and on a thread of its own,
as that repository's runner does."""

import importlib
import inspect
from queue import SimpleQueue
from threading import Thread
from types import SimpleNamespace
from typing import Any

from .wire import Message, Refusal

STATES = ("NOT_FINISHED", "WIN", "GAME_OVER")
RESIGNED = object()


class EpisodeOver(BaseException):
    """Unwinds the agent's loop, past its own `except Exception`."""


def is_arc_agent(make: Any) -> bool:
    ours = hasattr(make, "act") or hasattr(make, "act_batch")
    return inspect.isclass(make) and hasattr(make, "choose_action") and not ours


def members_of(observation: Message, info: Message) -> Message:
    """Of the toolkit's frame. The corridor gives no info."""
    mask = observation["action_mask"]
    return {
        "game_id": info.get("game_id", "hidden"),
        "guid": "echoexam",
        "frame": [*info.get("frames", observation["frame"][None]).astype("int8")],
        "state": STATES[observation["state"]],
        "levels_completed": int(observation["levels_completed"]),
        "win_levels": int(observation["levels"]),
        "available_actions": info.get("available_actions", mask.nonzero()[0].tolist()),
    }


class Game:
    """One episode. What the agent's thread does goes into `moves`; what it sees is in `views`."""

    def __init__(self, observation: Message, info: Message) -> None:
        self.moves: SimpleQueue[Any] = SimpleQueue()
        self.views: SimpleQueue[Message | None] = SimpleQueue()
        self.members = {**members_of(observation, info), "full_reset": True}
        self.patience = int(observation["actions_left"])
        self.over = False

    def play(self, number: int, data: Message) -> Message:
        """As in the toolkit, a lost game answers all but a reset with no frame, and for free."""
        if number and self.members["state"] == "GAME_OVER":
            self.patience -= 1
            if self.patience < 0:
                raise EpisodeOver
            return {**self.members, "frame": [], "levels_completed": 0, "win_levels": 0}
        self.moves.put([number, data.get("x", 0), data.get("y", 0)])
        view = None if self.over else self.views.get()
        if view is None:
            self.over = True
            raise EpisodeOver
        self.members = view
        return view


class Wrapper:
    """Stands for the toolkit's EnvironmentWrapper."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._engine = importlib.import_module("arcengine")
        self.info = self.environment_info = SimpleNamespace(game_id=game.members["game_id"])
        self._show(game.members)

    def _show(self, members: Message, **more: Any) -> Any:
        self.observation_space = self._engine.FrameDataRaw(**members, **more)
        self.observation_space.frame = members["frame"]
        self.action_space = [*map(self._engine.GameAction.from_id, members["available_actions"])]
        return self.observation_space

    def step(self, action: Any, data: Message | None = None, reasoning: Any = None) -> Any:
        given = self._engine.ActionInput(id=action, data=data or {})
        return self._show(self._game.play(given.id.value, given.data), action_input=given)

    def reset(self) -> Any:
        return self.step(self._engine.GameAction.RESET)


def serve_requests(agent: Any, game: Game) -> None:
    """The repository's base class of 2025 asks a server, at which a reset opens the game."""

    def request(action: Any) -> Any:
        data = action.action_data.model_dump()
        opening = action.value == 0 and len(agent.frames) == 1
        members = game.members if opening else game.play(action.value, data)
        answer = {
            **members,
            "frame": [frame.tolist() for frame in members["frame"]],
            "score": game.members["levels_completed"],
            "action_input": {"id": action, "data": data},
        }
        return SimpleNamespace(json=lambda: answer)

    agent.do_action_request = request


class ArcAgent:
    """Constructs the class anew for each episode, and resigns when its loop returns."""

    def __init__(
        self, make: Any, space: Any, _actions: Any, _seed: int, /, **arguments: Any
    ) -> None:
        if not callable(getattr(make, "main", None)):
            raise Refusal(
                f"{make.__name__} has choose_action but no main; derive it from the class Agent of "
                "ARC-AGI-3-Agents, or give it a method act(observation, reward)"
            )
        if "levels_completed" not in getattr(space, "spaces", ()):
            raise Refusal(f'{make.__name__} plays only "arc" and "corridor" worlds')
        self.make, self.arguments = make, arguments
        self.game: Game | None = None

    def run(self, game: Game) -> None:
        name = self.make.__name__.lower()
        arguments = {"card_id": "echoexam", "game_id": game.members["game_id"], "agent_name": name}
        arguments |= {"ROOT_URL": "", "record": False, "tags": ["agent", name], **self.arguments}
        try:
            if any("cookies" in inspect.signature(c.__init__).parameters for c in self.make.mro()):
                agent = self.make(**arguments)
                serve_requests(agent, game)
            else:
                agent = self.make(**arguments, arc_env=Wrapper(game))
            agent.main()
        except EpisodeOver:
            pass
        except BaseException as error:
            game.moves.put(error)
        game.moves.put(RESIGNED)

    def act(self, observation: Message, info: Message) -> Any:
        if self.game:
            self.game.views.put(members_of(observation, info))
        else:
            self.game = Game(observation, info)
            Thread(target=self.run, args=[self.game], daemon=True).start()
        move = self.game.moves.get()
        if isinstance(move, BaseException):
            raise move
        return move

    def end(self) -> None:
        if self.game:
            self.game.views.put(None)
        self.game = None
