"""The commands that make and check a result, as functions with the same options."""

import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from echoexam import _native
from echoexam._matrices import Frame, write_frame, write_scale, write_scores
from echoexam.errors import InputError
from echoexam.results import Audit, Result, Seal, _members

AnyPath = str | os.PathLike[str]
Progress = Callable[[int, int], object]

_JOBS_LIMIT = 1024


def run(
    protocol: AnyPath | Mapping[str, Any],
    out: AnyPath,
    *,
    overrides: Mapping[str, object] | None = None,
    jobs: int | None = None,
    resume: bool = False,
    lock: AnyPath | None = None,
    seal: AnyPath | None = None,
    mix_in: str | None = None,
    sign: AnyPath | None = None,
    provider: AnyPath | Mapping[str, AnyPath] | None = None,
    progress: Progress | None = None,
) -> Result:
    """Plays a protocol, which is a file, a bundled name or a dict, into the new folder `out`.

    The paths in a dict are relative to the working directory.
    A red verdict is a result, and any other failure an `echoexam.Error`. `overrides` is `--set`,
    as in `{"seeds.first": 1000}`. `progress(done, due)` is called with counts of episodes about
    ten times a second. If it raises, or on Ctrl-C, the run stops, and `resume` goes on with it.
    Each warning is a `UserWarning`, and is kept in the result's `warnings`.
    """
    folder = Path(out).absolute()
    texts = map(_encode, (*_source(protocol), out, lock, seal, mix_in, sign, _python()))
    report = _native.run(
        False,
        progress,
        _warn,
        _jobs(jobs),
        resume,
        _changes(overrides),
        _providers(provider),
        *texts,
    )
    return Result(**_members(folder, json.loads(report)))


def compare(
    scores: AnyPath | Frame | Mapping[str, Any],
    arm: str,
    than: str,
    out: AnyPath,
    *,
    scale: AnyPath | Mapping[str, Sequence[float]] | None = None,
    worlds: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    overrides: Mapping[str, object] | None = None,
    sign: AnyPath | None = None,
) -> Result:
    """Tests that `arm` is better than `than`, on scores that were measured elsewhere.

    `scores` is a CSV file, a pandas frame with the same columns, or rliable's dict from each arm
    to a matrix of runs by worlds, whose columns `worlds` may name.
    `scale` is a file, or a dict from each world to (zero, one).
    `columns` gives a file's own headings, as in `{"return": "eval/reward"}`.
    """
    folder = Path(out).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(scores, Mapping):
            scores = write_scores(Path(scratch, "scores.csv"), scores, worlds)
        elif worlds is not None:
            raise InputError("usage", "`worlds` names the columns of matrices; a file has its own")
        elif isinstance(scores, Frame):
            scores = write_frame(Path(scratch, "scores.csv"), scores)
        if isinstance(scale, Mapping):
            scale = write_scale(Path(scratch, "scale.csv"), scale)
        wanted = map(_encode, (scores, arm, than, scale, _dump(columns or {})))
        protocol = _native.comparison(*wanted).decode()
        texts = map(_encode, (Path(scores).parent, protocol, out, None, None, None, sign, ""))
        report = _native.run(False, None, _warn, 0, False, _changes(overrides), (), *texts)
    return Result(**_members(folder, json.loads(report)))


def preflight(
    protocol: AnyPath | Mapping[str, Any],
    out: AnyPath,
    *,
    overrides: Mapping[str, object] | None = None,
    jobs: int | None = None,
    provider: AnyPath | Mapping[str, AnyPath] | None = None,
) -> Path:
    """Freezes a protocol and all that it runs into the new file `out`, and returns its path."""
    texts = map(_encode, (*_source(protocol), out, None, None, None, None, _python()))
    _native.run(
        True, None, _warn, _jobs(jobs), False, _changes(overrides), _providers(provider), *texts
    )
    return Path(out).absolute()


def seal_new(folder: AnyPath, lock: AnyPath, *, rehearsal: bool = False) -> Seal:
    """Makes a secret for one run of a lock. Publish its commitment before the run."""
    return _seal(folder, _native.seal(_warn, rehearsal, os.fsencode(folder), os.fsencode(lock)))


def seal_status(folder: AnyPath) -> Seal:
    """Reads a seal's state and commitment, and not its secret."""
    return _seal(folder, _native.seal(_warn, False, os.fsencode(folder), None))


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


def _seal(folder: AnyPath, document: bytes) -> Seal:
    facts = json.loads(document)
    return Seal(Path(folder).absolute(), facts["state"], facts["grade"], facts["commitment"])


def _source(protocol: AnyPath | Mapping[str, Any]) -> tuple[AnyPath, str | None]:
    """A name and no text, or a dict's folder and its text."""
    return (".", _dump(protocol)) if isinstance(protocol, Mapping) else (protocol, None)


def _providers(provider: AnyPath | Mapping[str, AnyPath] | None) -> tuple[bytes, ...]:
    """In a dict from labels to files, "" stands for the arms with none."""
    files = provider if isinstance(provider, Mapping) else {"": provider}
    return tuple(
        os.fsencode(f"{label}=" if label else "") + os.fsencode(file)
        for label, file in files.items()
        if file is not None
    )


def _changes(overrides: Mapping[str, object] | None) -> tuple[bytes, ...]:
    return tuple(os.fsencode(f"{key}={_dump(value)}") for key, value in (overrides or {}).items())


def _dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_plain)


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
    """A path, a mapping or a NumPy value, as JSON can hold it."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError("wrong_type", f"a protocol holds JSON values, and {value!r} is none")
