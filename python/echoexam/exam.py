"""`echoexam run` and `echoexam audit` as functions. Their options are the command's."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from echoexam import _native
from echoexam.errors import InputError
from echoexam.results import Audit, Result, _members

AnyPath = str | os.PathLike[str]
Progress = Callable[[int, int], object]

_JOBS_LIMIT = 1024


def run(
    protocol: AnyPath,
    out: AnyPath,
    *,
    overrides: Mapping[str, object] | None = None,
    jobs: int | None = None,
    resume: bool = False,
    lock: AnyPath | None = None,
    seal: AnyPath | None = None,
    mix_in: str | None = None,
    sign: AnyPath | None = None,
    provider: AnyPath | None = None,
    progress: Progress | None = None,
) -> Result:
    """Plays a protocol, which is a file or a bundled name, into the new folder `out`.

    A red verdict is a result, and any other failure an `echoexam.Error`. `overrides` is `--set`,
    as in `{"seeds.first": 1000}`. `progress(done, due)` is called with counts of episodes about
    ten times a second. If it raises, or on Ctrl-C, the run stops, and `resume` goes on with it.
    Each warning is a `UserWarning`, and is kept in the result's `warnings`.
    """
    folder = Path(out).absolute()
    changes = tuple(
        os.fsencode(f"{key}={json.dumps(value, ensure_ascii=False, default=_plain)}")
        for key, value in (overrides or {}).items()
    )
    texts = map(_encode, (protocol, out, lock, seal, mix_in, sign, provider, _python()))
    report = json.loads(_native.run(progress, _warn, _jobs(jobs), resume, changes, *texts))
    return Result(**_members(folder, report))


def audit(
    folder: AnyPath,
    *,
    replay: bool = False,
    rerun: bool = False,
    self_test: bool = False,
    commitment: str | None = None,
    key: AnyPath | None = None,
    receipt: AnyPath | None = None,
    interpreter: AnyPath | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Rebuilds a result from its evidence, and raises `EvidenceError` if that does not hold."""
    place = Path(folder).absolute()
    texts = map(_encode, (folder, commitment, key, receipt, interpreter, _python()))
    report = json.loads(_native.audit(progress, _jobs(jobs), replay, rerun, self_test, *texts))
    return Audit(
        **_members(place, report),
        checks=tuple(report["checks"]),
        not_checked=tuple(report["not_checked"]),
    )


def _warn(sentence: str) -> None:
    warnings.warn(sentence, stacklevel=3)


def _python() -> str:
    return os.environ.get("ECHOEXAM_PYTHON") or sys.executable


def _encode(text: AnyPath | None) -> bytes | None:
    return None if text is None else os.fsencode(text)


def _jobs(jobs: int | None) -> int:
    if jobs is not None and not 1 <= jobs <= _JOBS_LIMIT:
        raise InputError("usage", f"jobs is from 1 to {_JOBS_LIMIT}, or None for every core")
    return jobs or 0


def _plain(value: Any) -> object:
    """A path or a NumPy value, as JSON can hold it."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError("wrong_type", f"an override is a JSON value, and {value!r} is none")
