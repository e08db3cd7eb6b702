"""The floor under an exam: the plain loop, split over the cores, with its agent in another process
and `cat` in the engine's place. It has no sandbox, trial, lock, hash or trace."""

import os
from subprocess import PIPE, Popen
from typing import Any

import numpy
from loops import EPISODES, PROTOCOL, load, one_by_one


def channel() -> tuple[Any, Any]:
    relay = Popen(["cat"], stdin=PIPE, stdout=PIPE)
    return relay.stdin, relay.stdout


class Relayed:
    def __init__(self, agent: Any) -> None:
        self.agent = agent
        self.action: Any = None

    def start(self, observation: Any) -> None:
        self.action = numpy.asarray(self.agent.act(observation, 0))
        (self.sink, observations), (actions, self.source) = channel(), channel()
        if os.fork():
            return
        self.sink.close()
        while data := observations.read(observation.nbytes):
            seen = numpy.ndarray(observation.shape, observation.dtype, data)
            actions.write(numpy.asarray(self.agent.act(seen, 0)).tobytes())
            actions.flush()
        os._exit(0)

    def act(self, observation: Any, reward: float) -> Any:
        if self.action is None:
            self.start(observation)
        self.sink.write(observation.tobytes())
        self.sink.flush()
        data = self.source.read(self.action.nbytes)
        action = numpy.ndarray(self.action.shape, self.action.dtype, data)
        return action if action.shape else action.item()


if __name__ == "__main__":
    cores = sorted(os.sched_getaffinity(0))
    for share, core in enumerate(cores):
        if not os.fork():
            os.sched_setaffinity(0, {core})
            agent = Relayed(load(PROTOCOL["arms"]["arm"]["python"])(None, None, 0))
            one_by_one(PROTOCOL["worlds"]["world"], agent, range(share, EPISODES, len(cores)))
            os._exit(0)
    raise SystemExit(any([os.wait()[1] for _ in cores]))
