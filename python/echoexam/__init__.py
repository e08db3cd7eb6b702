"""Make a claim about an agent that a sceptic can check."""

from echoexam import envs, wrappers
from echoexam._native import version as __version__
from echoexam.errors import Error, EvidenceError, InputError, LackingError
from echoexam.exam import audit, run
from echoexam.results import Audit, Claim, Episode, Requirement, Result

__all__ = [
    "Audit",
    "Claim",
    "Episode",
    "Error",
    "EvidenceError",
    "InputError",
    "LackingError",
    "Requirement",
    "Result",
    "__version__",
    "audit",
    "envs",
    "run",
    "wrappers",
]
