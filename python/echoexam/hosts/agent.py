"""Hosts the user's agent class. docs/guides/agents.md describes what it may define."""

import functools
import inspect
import json
import os
import random
import struct
import sys
from collections.abc import Callable, Iterable, Mapping
from threading import Lock, get_ident
from typing import Any

from .arc_agents import RESIGNED, ArcAgent, is_arc_agent
from .loading import imported_packages, load
from .spaces import space_of
from .values import Misfit, codec_of, numpy, padded, read_info
from .wire import FRAME_START, Answer, Message, Refusal, Wire

CALLS = {
    "__init__": ("observation_space", "action_space", "seed"),
    "act": ("observation", "reward"),
    "act_batch": ("observations", "rewards", "lanes"),
    "reset": ("seed", "lane"),
    "end": ("observation", "reward", "terminated", "truncated", "lane"),
}
TURN = struct.Struct("<qdq")  # a lane, its reward, and the seed of an episode that starts or -1
AFTER_ONE_TURN = FRAME_START + padded(TURN.size)


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # written in C, with no signature
        return {"all": inspect.Parameter("all", inspect.Parameter.VAR_POSITIONAL)}


def check_parameters(name: str, parameters: Iterable[inspect.Parameter]) -> None:
    """Arguments go by position, so `act(observation, greedy=True)` would get the reward there."""
    ours = CALLS[name]
    for position, parameter in enumerate(parameters):
        if parameter.kind > inspect.Parameter.POSITIONAL_OR_KEYWORD:
            return
        optional = parameter.default is not inspect.Parameter.empty
        call = f"{name} is called with ({', '.join(ours)})"
        if position >= len(ours):
            if not optional and name != "__init__":
                raise Refusal(f"{call}, so nothing is left for `{parameter.name}`; remove it")
            return
        given = ours[position]
        # People name observations and spaces in many ways, and never leave them out.
        named = given.startswith(("observation", "action")) or given.rstrip("s") in parameter.name
        if optional and not named:
            raise Refusal(
                f"{call}, so `{parameter.name}` would lose its default and get the {given}; "
                f"put `{given}` in its place"
            )


class Method:
    """Takes as many of our arguments as it has positional parameters, and `info` by that name."""

    def __init__(self, name: str, function: Callable[..., Any], informed: bool) -> None:
        self.function = function
        parameters = dict(parameters_of(function))
        names = [key for key in ("info", "infos") if informed and key in parameters]
        self.info_name = names[0] if names else None
        self.info_position = None
        if self.info_name:
            if parameters[self.info_name].kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD:
                self.info_position = list(parameters).index(self.info_name)
            del parameters[self.info_name]
        check_parameters(name, parameters.values())
        kinds = [parameter.kind for parameter in parameters.values()]
        count = sum(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds)
        self.taken = slice(None if inspect.Parameter.VAR_POSITIONAL in kinds else count)

    def __call__(self, *arguments: Any, info: Any = None) -> Any:
        given, at = arguments[self.taken], self.info_position
        if not self.info_name:
            return self.function(*given)
        if at is None or at > len(given):
            return self.function(*given, **{self.info_name: info})
        return self.function(*given[:at], info, *given[at:])


def method_of(agent: object, name: str, informed: bool) -> Method | None:
    function = getattr(agent, name, None)
    return Method(name, function, informed) if callable(function) else None


def infos_of(message: Message) -> Any:
    return read_info(message["infos"]) if "infos" in message else [{} for _ in message["lanes"]]


def seed_libraries(seed: int) -> None:
    """An agent that draws from a library's shared generator is then repeatable too."""
    random.seed(seed)
    if numpy:
        numpy.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def complete_beside(endpoint: str, request: Message, lane: int) -> Any:
    """The wire carries one message at a time, so other threads call through the endpoint."""
    from http.client import HTTPConnection

    connection = HTTPConnection(endpoint.split("/")[2])
    body = json.dumps(request, allow_nan=False).encode()
    try:
        connection.request("POST", "/v1/echoexam/complete", body, {"Echoexam-Lane": str(lane)})
        reply = json.load(connection.getresponse())
    finally:
        connection.close()
    if "error" in reply:
        raise Refusal(reply["error"]["message"])
    return reply


class Host:
    def __init__(self, wire: Wire, message: Message) -> None:
        self.wire = wire
        self.thread, self.speaking = get_ident(), Lock()
        self.endpoint = os.environ.get("OPENAI_BASE_URL")
        seed = message["seed"]
        self.observations = codec_of(message["observation_space"], "observation")
        self.actions = codec_of(message["action_space"], "action")
        spaces = [space_of(message[key]) for key in ("observation_space", "action_space")]
        for space in spaces:
            space.seed(seed)
        seed_libraries(seed)
        make = load(message["python"])
        seed_libraries(seed)
        arguments = {k: v for k, v in message.get("arguments", {}).items() if k != "note"}
        if "complete" in parameters_of(make):
            arguments["complete"] = self.complete
        self.native = is_arc_agent(make)
        if self.native:
            make = functools.partial(ArcAgent, make)
        check_parameters("__init__", parameters_of(make).values())
        try:
            agent = make(*spaces, seed, **arguments)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:
                raise  # the constructor was entered
            call = ", ".join([*CALLS["__init__"], *arguments])
            raise Refusal(f"{message['python']} must take ({call}): {error}") from None
        informed = not message.get("format_1")
        self.reset = method_of(agent, "reset", False)
        self.end = method_of(agent, "end", informed)
        act, act_batch = method_of(agent, "act", informed), method_of(agent, "act_batch", informed)
        if message["width"] > 1 and not act_batch:
            raise Refusal(
                f"{message['python']} has no act_batch(observations, rewards), which it needs to "
                f'play {message["width"]} episodes at once; add it, or remove "batch" from the arm'
            )
        self.batched = message["width"] > 1 or not act
        choose = act_batch if self.batched else act
        if not choose:
            raise Refusal(f"{message['python']} has no method act(observation, reward)")
        self.choose = choose
        wire.on_frame = self.act_on_batch if self.batched else self.act_on_one

    def complete(self, request: Message, lane: int = 0) -> Any:
        """Has the parent call the model and charge the lane's episode."""
        if self.endpoint and get_ident() != self.thread:
            return complete_beside(self.endpoint, request, int(lane))
        with self.speaking:
            return self.wire.request(complete=request, lane=int(lane))["completion"]

    def act(self, message: Message) -> Message | str:
        if self.reset:
            for start in message.get("starts", ()):
                self.reset(start["seed"], start["lane"])
        lanes, rewards = message["lanes"], message["rewards"]
        infos = infos_of(message) if self.choose.info_name else [None]
        if self.batched:
            rewards = numpy.array(rewards, "float64") if numpy else list(map(float, rewards))
            lanes = numpy.array(lanes, "int64") if numpy else lanes
            observations = self.observations.read(message["observations"])
            chosen = self.choose(observations, rewards, lanes, info=infos)
        else:
            observation = self.observations.split(message["observations"])[0]
            chosen = self.choose(observation, float(rewards[0]), info=infos[0])
        return {"resigned": True} if chosen is RESIGNED else self.spell(chosen, len(lanes))

    def act_on_batch(self, frame: bytearray, count: int) -> Answer:
        """A world that has `info` sends no frames."""
        turns = numpy.ndarray((count, 3), "int64", frame, FRAME_START)
        if self.reset:
            for lane, _, seed in turns[turns[:, 2] >= 0].tolist():
                self.reset(seed, lane)
        at = FRAME_START + padded(TURN.size * count)
        observations = self.observations.unpack(frame, at, count)[0]
        rewards, lanes = turns[:, 1].copy().view("float64"), turns[:, 0].copy()
        infos: Any = self.choose.info_name and [{} for _ in range(count)]
        chosen = self.choose(observations, rewards, lanes, info=infos)
        try:
            return self.actions.pack(chosen, count)
        except Misfit:
            return self.spell(chosen, count)

    def act_on_one(self, frame: bytearray, count: int) -> Answer:
        lane, reward, seed = TURN.unpack_from(frame, FRAME_START)
        if seed >= 0 and self.reset:
            self.reset(seed, lane)
        given = self.observations.unpack_one(frame, AFTER_ONE_TURN), reward
        choose = self.choose
        chosen = (
            choose(*given, info={}) if choose.info_name else choose.function(*given[choose.taken])
        )
        try:
            return self.actions.pack_one(chosen)
        except Misfit:
            return self.spell(chosen, 1)

    def spell(self, chosen: Any, count: int) -> Message | str:
        try:
            batch = chosen if self.batched else self.actions.join([chosen])
            return ',"actions":' + self.actions.write(batch, count)
        except Misfit as misfit:
            return {"illegal": ascii(str(misfit))[1:-1][:300]}

    def finish(self, message: Message) -> None:
        observations = self.observations.split(message["observations"])
        columns = [message[key] for key in ("terminated", "truncated", "lanes")]
        rewards = map(float, message["rewards"])
        for info, *row in zip(infos_of(message), observations, rewards, *columns, strict=True):
            if self.end:
                self.end(*row, info=info)


def main() -> None:
    wire = Wire()
    hosts: list[Host] = []

    def handle(message: Message) -> Answer:
        if message["op"] == "act":
            return hosts[0].act(message)
        if message["op"] == "end":
            hosts[0].finish(message)
            return None
        hosts.append(Host(wire, message))
        wishes = {"end": hosts[0].end is not None, "info": bool(hosts[0].choose.info_name)}
        wishes["native"] = hosts[0].native
        return {**wishes, "frames": bool(numpy), "packages": imported_packages()}

    wire.serve(handle)
