"""What ``evaluate`` returns, and how it reads as text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from edge_tongue.data.labels.class_names import class_key
from edge_tongue.evaluation.attributes import AttributeScores
from edge_tongue.evaluation.detection import Detection
from edge_tongue.evaluation.metrics import Scores
from edge_tongue.evaluation.overlap import Overlap
from edge_tongue.evaluation.reliability import Reliability
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.intervals import Estimate
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.text import listing
from edge_tongue.runtime.tools.display import table

_MOST_REPEATS = 100


@dataclass(frozen=True)
class Plan:
    """Of a cross-validation. By default it is the CHDNet paper's 10 × 5."""

    folds: int = 5
    repeats: int = 10
    contiguous: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise InputError(f"--folds must be 2 or more, not {self.folds}.")
        if not 1 <= self.repeats <= _MOST_REPEATS:
            raise InputError(f"--repeats must be from 1 to {_MOST_REPEATS}, not {self.repeats}.")
        if self.seed < 0:
            raise InputError(f"--seed must be 0 or more, not {self.seed}.")

    @property
    def order(self) -> str:
        return "contiguous" if self.contiguous else "shuffled"

    def __str__(self) -> str:
        return f"{self.repeats} × {self.folds} {self.order} folds"


@dataclass(frozen=True)
class Evaluation(Scores):
    split: str
    engine: str
    trained_on: int | None
    """How many of the photos the run was trained or validated on. A bundle cannot know."""
    overlap: Overlap
    """The same in detail. For a bundle, it goes by the splits that the photos came with."""
    refusals: dict[str, int]
    """By status, the number of photos."""
    reliability: Reliability | None
    attributes: dict[str, AttributeScores]
    positive: str | None
    detection: list[Detection]
    """Of the positive class, or with none, of each class against the rest."""
    unreadable: list[str]
    """A message for each photo that could not be read. Those count as refused."""
    report: Path | None
    note: str

    @property
    def kind(self) -> str:
        """For the report's file name."""
        return self.split

    @property
    def heading(self) -> str:
        heading = f"{self.photos} photos ({self.split}), in {self.engine}"
        if self.trained_on:
            return f"{heading}. NOT A FAIR TEST: training used {self.trained_on} of these photos"
        if self.overlap.same_subject:
            return f"{heading}. Training saw the subjects of {self.overlap.same_subject} of them"
        if self.overlap.unchecked or (self.trained_on is None and self.split != "test"):
            return f"{heading}. A fair test only if training used none of these photos"
        if self.overlap.no_subject:
            return f"{heading}. Held out, but people could not be checked: no subjects are given"
        return heading

    def __str__(self) -> str:
        rows = [
            [name, c.photos, f"{c.recall or '-'}", f"{c.precision or '-'}"]
            for name, c in self.per_class.items()
        ]
        return _text(
            self,
            f"Balanced accuracy {self.balanced_accuracy}",
            *([f"Calibration error {self.reliability.error:.1%}"] if self.reliability else []),
            table([["", "photos", "recall", "precision"], *rows]),
            self.verdict,
        )


@dataclass(frozen=True)
class CrossValidation:
    plan: Plan
    photos: int
    groups: int
    """Subjects, where they are known. Copies of a file are one group too."""
    accuracy: Estimate | None
    majority_baseline: float
    refused_share: float
    positive: str | None
    detection: list[Detection]
    """Of the positive class, or with none, of each class against the rest."""
    unreadable: list[str]
    report: Path | None
    note: str

    @property
    def kind(self) -> str:
        """For the report's file name."""
        return self.plan.order

    @property
    def heading(self) -> str:
        grouped = f" in {self.groups} groups" if self.groups < self.photos else ""
        return f"{self.photos} photos{grouped}, refitted in each of {self.plan}"

    def __str__(self) -> str:
        return _text(self)


def positive_class(classes: Sequence[str], named: str | None) -> str | None:
    """The class named. With no name, only the CHDNet paper's pair has one: ``abnormal``."""
    if named is not None:
        for name in classes:
            if class_key(name) == class_key(named):
                return name
        raise InputError(f'--positive must be one of {listing(classes, 30)}, not "{named}".')
    by_key = {class_key(name): name for name in classes}
    return by_key["abnormal"] if by_key.keys() == {"normal", "abnormal"} else None


def _text(result: Evaluation | CrossValidation, *details: str) -> str:
    lines = [
        result.heading + labelled(result.note),
        f"Accuracy {result.accuracy}; the largest class is {result.majority_baseline:.1%}",
        f"Refused, and counted as wrong: {result.refused_share:.1%}",
        *details,
    ]
    if len(result.detection) > 2:
        cells = ((d.positive, d.sensitivity, d.specificity, d.auc) for d in result.detection)
        rows = [[name, *(f"{e or '-'}" for e in measures)] for name, *measures in cells]
        lines += ["", table([["against the rest", "sensitivity", "specificity", "AUC"], *rows])]
    for found in result.detection if len(result.detection) <= 2 else ():
        rows = [
            [title, *("-" if cell is None else format(cell, spec) for cell in cells)]
            for title, spec, *cells in found.rows()
        ]
        header = ["", "model (95% interval)", "majority class"]
        lines += [f"\nPositive class: {found.positive}", table([header, *rows])]
    return "\n".join(lines + [f"Report: {result.report}"] * bool(result.report))
