"""Scores and scales in memory, written as the files that `compare` reads."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy
from numpy.typing import NDArray

from echoexam.errors import InputError


@runtime_checkable
class Frame(Protocol):
    """A data frame or series of pandas, which echoexam does not import."""

    def to_csv(self, path: Path, /) -> object: ...


def write_frame(path: Path, frame: Frame) -> Path:
    """With its index, where `groupby` leaves the arms, worlds and seeds."""
    frame.to_csv(path)
    return path


def write_scores(path: Path, matrices: Mapping[str, Any], worlds: Sequence[str] | None) -> Path:
    """A data frame's columns go by their names. Others that have none are numbered."""
    worlds = None if worlds is None else [str(world) for world in worlds]
    rows: list[Sequence[object]] = [("arm", "world", "replicate", "return")]
    for arm, given in matrices.items():
        matrix = _numbers(given, f"the scores of {arm}")
        names = [name for name in getattr(given, "columns", ()) if isinstance(name, str)]
        if worlds is None and matrix.ndim == 2:
            worlds = names or [str(column) for column in range(matrix.shape[1])]
        if worlds is None or matrix.shape[1:] != (len(worlds),):
            raise InputError(
                "wrong_type",
                f"the scores of {arm} have the shape {matrix.shape}; give a matrix with a row for "
                f"each run and a column for each world{f', of {len(worlds)}' if worlds else ''}",
            )
        if len(set(worlds)) < len(worlds) or sorted(names or worlds) != sorted(worlds):
            raise InputError(
                "bad_name",
                f"the columns of {arm} are {names or worlds}; they must name each of "
                f"{sorted(set(worlds))} once",
            )
        for run, scores in enumerate(matrix.tolist()):
            named = zip(names or worlds, scores, strict=True)
            rows += ((arm, world, run, score) for world, score in named)
    return _write(path, rows)


def write_scale(path: Path, scale: Mapping[str, Sequence[float]]) -> Path:
    rows: list[Sequence[object]] = [("world", "zero", "one")]
    for world, given in scale.items():
        ends = _numbers(given, f"the ends of the scale of {world}")
        if ends.shape != (2,):
            raise InputError("bad_scale", f"the scale of {world} must be (zero, one)")
        rows.append((world, *ends.tolist()))
    return _write(path, rows)


def _numbers(given: Any, what: str) -> NDArray[numpy.float64]:
    try:
        return numpy.asarray(given, dtype=numpy.float64)
    except (TypeError, ValueError) as error:
        raise InputError("wrong_type", f"{what} are no array of numbers: {error}") from error


def _write(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    return path
