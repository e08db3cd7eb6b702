"""Makes the Gymnasium environment that a world's entry names."""

import importlib
import importlib.util
import random
import re
from collections.abc import Mapping
from typing import Any

from .loading import import_module, load
from .values import numpy
from .wire import Refusal

# The usual ids of suites that register them only when they are imported.
SUITES = {
    "ale_py": r"ALE/|\w+(NoFrameskip|Deterministic)-v\d|[A-Z][a-zA-Z]+-v4$",
    "gymnasium_robotics": r"Fetch|Hand(Reach|Manipulate)|AdroitHand|(Point|Ant)Maze|FrankaKitchen",
    "highway_env": r"(highway|merge|roundabout|parking|intersection|racetrack|exit)\b"
    r"|two-way|u-turn|lane-keeping",
    "metaworld": r"Meta-World/",
    "minigrid": r"MiniGrid-|BabyAI-",
    "shimmy": r"dm_control/",
}


def arguments_of(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.get("arguments", {}).items() if key != "note"}


def seed_shared_generators(seed: int) -> None:
    """Many environments draw from these, and not from their own."""
    random.seed(seed)
    numpy.random.seed(seed % 2**32)


def make_bare(reference: str, arguments: Mapping[str, Any]) -> Any:
    """From "Id-v0", "module:Id-v0" once the module has registered it, or "module:Class"."""
    gymnasium = importlib.import_module("gymnasium")
    module, _, name = reference.rpartition(":")
    advice = f'If a module registers it, write "module:{name}".'
    if module:
        import_module(module)
        if name not in gymnasium.registry and all(map(str.isidentifier, name.split("."))):
            return load(reference)(**arguments)
    elif name not in gymnasium.registry:
        for suite in (suite for suite, ids in SUITES.items() if re.match(ids, name)):
            if importlib.util.find_spec(suite):
                importlib.import_module(suite)
            else:
                advice += f" It may be one of {suite}'s, which this interpreter lacks."
    try:
        return gymnasium.make(name, **arguments)
    except gymnasium.error.UnregisteredEnv as error:
        raise Refusal(f"{error} {advice}") from None


def make_drawn(reference: str, arguments: Mapping[str, Any], render_mode: str) -> Any:
    try:
        return make_bare(reference, {**arguments, "render_mode": render_mode})
    except TypeError as error:
        if "render_mode" not in str(error):
            raise
    environment = make_bare(reference, arguments)
    core_of(environment).render_mode = render_mode
    return environment


def core_of(environment: Any) -> Any:
    return getattr(environment, "unwrapped", environment)


def make(entry: Mapping[str, Any], seed: int | None, render_mode: str | None) -> Any:
    """With a seed, whatever the constructor or a wrapper draws at random comes from that."""
    arguments = arguments_of(entry)
    if "seed_argument" in entry:
        arguments[entry["seed_argument"]] = (seed or 0) % 2**32
    if seed is not None:
        seed_shared_generators(seed)
    if render_mode:
        environment = make_drawn(entry["gymnasium"], arguments, render_mode)
    else:
        environment = make_bare(entry["gymnasium"], arguments)
    # Metaworld's reset draws from this generator, and never seeds it. It is None until then.
    if seed is not None and getattr(core_of(environment), "_np_random", False) is None:
        core_of(environment).np_random = numpy.random.default_rng(seed)
    for wrapper in entry.get("wrappers", ()):
        environment = load(wrapper["python"])(environment, **arguments_of(wrapper))
    if callable(getattr(environment, "action_space", None)):
        raise Refusal(
            "its action_space is a method, as in a PettingZoo game of several agents. A world has "
            'one agent: add one of the "wrappers" that plays the others, and is a gymnasium.Env'
        )
    return environment


class Cut:
    """Truncates an episode beneath its wrappers, so that they see the world's own time limit.

    A wrapper may take several steps for each of ours. The step before the last shows how many.
    """

    def __init__(self, environment: Any) -> None:
        self.environment = environment
        self.taken = 0

    def step(self, action: Any, last: bool) -> Any:
        core = core_of(self.environment)
        if core is self.environment or "step" in vars(core):
            return self.environment.step(action)
        inner, due, self.taken = core.step, self.taken, 0

        def step(action: Any) -> Any:
            result = inner(action)
            self.taken += 1
            if last and self.taken >= due and len(result) == 5 and not result[2]:
                return (*result[:3], True, result[4])
            return result

        core.step = step
        try:
            return self.environment.step(action)
        finally:
            del core.step
