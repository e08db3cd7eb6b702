"""Make a claim about an agent that a sceptic can check."""

from echoexam import envs, wrappers
from echoexam._native import version as __version__
from echoexam.errors import Error, EvidenceError, InputError, LackingError

__all__ = [
    "Error",
    "EvidenceError",
    "InputError",
    "LackingError",
    "__version__",
    "envs",
    "wrappers",
]
