"""What the functions return. Nothing here is computed: it is read from their documents."""

import csv
import html
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

Verdict = Literal["green", "red", "none"]
Grade = Literal["imported", "exploratory", "locked", "rehearsal", "sealed"]


@dataclass(frozen=True, slots=True)
class Requirement:
    """Only a test has an effect, an interval and p-values. `details` is its entry in the report."""

    holds: bool
    effect: float | None
    interval: tuple[float | None, float | None] | None
    p_value: float | None
    p_holm: float | None
    details: dict[str, Any] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Claim:
    name: str
    holds: bool
    decides: bool
    requirements: tuple[Requirement, ...]


@dataclass(frozen=True, slots=True)
class Episode:
    """A row of episodes.csv. `metrics` has `steps`, `return`, `success` and each further value."""

    world: str
    arm: str
    block: int
    episode: int
    seed: int | None  # None for an imported score
    replicate: int | None
    failure: str | None
    metrics: dict[str, float]


@dataclass(frozen=True)
class Result:
    """A finished exam. `report` is the whole document that the command prints with --json."""

    folder: Path
    verdict: Verdict
    grade: Grade
    labels: tuple[str, ...]
    evidence_sha256: str
    claims: tuple[Claim, ...]
    report: dict[str, Any] = field(repr=False)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the checks before the run found, though it went on."""
        return tuple(self.report.get("warnings", ()))

    @cached_property
    def episodes(self) -> tuple[Episode, ...]:
        """Read from the folder at first use."""
        return tuple(_read_episodes(self.folder / "episodes.csv"))

    def _repr_html_(self) -> str:
        """The page, in a frame that keeps its styles from the notebook and runs no script."""
        page = html.escape((self.folder / "report.html").read_text(encoding="utf-8"))
        style = "width: 100%; height: 48em; border: 0"
        return f'<iframe sandbox title="Result" style="{style}" srcdoc="{page}"></iframe>'


@dataclass(frozen=True)
class Audit(Result):
    """A result as it was rebuilt from sound evidence, with how far the audit got."""

    checks: tuple[str, ...]
    not_checked: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Seal:
    """A seal as it was when it was read. It serves as the path of its folder."""

    folder: Path
    state: str
    grade: Grade
    commitment: str

    def __fspath__(self) -> str:
        return str(self.folder)


def _read_episodes(path: Path) -> Iterator[Episode]:
    with path.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            replicate = row.pop("replicate", "")
            seed = row.pop("seed")
            yield Episode(
                world=row.pop("world"),
                arm=row.pop("arm"),
                block=int(row.pop("block")),
                episode=int(row.pop("episode")),
                seed=int(seed) if seed else None,
                replicate=int(replicate) if replicate else None,
                failure=row.pop("failure") or None,
                metrics={name: float(text) for name, text in row.items() if text},
            )


def _requirement(entry: dict[str, Any]) -> Requirement:
    interval = entry.get("interval")
    return Requirement(
        holds=entry["holds"],
        effect=entry.get("effect"),
        interval=(interval[0], interval[1]) if interval else None,
        p_value=entry.get("p_value"),
        p_holm=entry.get("p_holm"),
        details=entry,
    )


def _members(folder: Path, report: dict[str, Any]) -> dict[str, Any]:
    """The members of a Result."""
    claims = tuple(
        Claim(c["name"], c["holds"], c["decides"], tuple(map(_requirement, c["requirements"])))
        for c in report["claims"]
    )
    named = {name: report[name] for name in ("verdict", "grade", "evidence_sha256")}
    labels = tuple(report.get("labels", ()))
    return {"folder": folder, "claims": claims, "labels": labels, "report": report, **named}
