"""Make a claim about an agent that a sceptic can check."""

from echoexam import envs, wrappers
from echoexam._native import version as __version__
from echoexam.errors import Error, EvidenceError, InputError, LackingError
from echoexam.exam import audit, compare, preflight, run, seal_new, seal_status
from echoexam.results import Audit, Claim, Episode, Requirement, Result, Seal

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
    "Seal",
    "__version__",
    "audit",
    "compare",
    "envs",
    "preflight",
    "run",
    "seal_new",
    "seal_status",
    "wrappers",
]
