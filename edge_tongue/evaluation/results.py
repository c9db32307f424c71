"""What ``evaluate`` returns, and how it is computed from a model's answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edge_tongue.data.labels.class_names import class_key
from edge_tongue.evaluation.attributes import AttributeScores, attribute_scores
from edge_tongue.evaluation.detection import Detection, detection, share
from edge_tongue.evaluation.metrics import Scores, mean_of, score
from edge_tongue.evaluation.overlap import Overlap
from edge_tongue.evaluation.reliability import Reliability, reliability
from edge_tongue.evaluation.retakes import Agreement, Retakes, subject_agreement
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.intervals import Estimate
from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.task import Task
from edge_tongue.runtime.text import listing

_MOST_REPEATS = 100


@dataclass(frozen=True)
class Plan:
    """Of a cross-validation."""

    folds: int = 5
    repeats: int = 1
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
class TaskEvaluation(Scores):
    macro_f1: Estimate | None
    auc: Estimate | None
    """The mean over the classes, each against the rest."""
    refusals: dict[str, int]
    """By status, the number of photos."""
    sure: Estimate | None
    """The share of sure answers. None for a model that has no threshold."""
    sure_accuracy: Estimate | None
    reliability: Reliability | None
    attributes: dict[str, AttributeScores]
    positive: str | None
    detection: list[Detection]
    """Of the positive class, or with none, of each class against the rest."""
    subject_agreement: Agreement | None
    retakes: Retakes | None


@dataclass(frozen=True, kw_only=True)
class Evaluation(TaskEvaluation):
    """The figures of the first task, and in ``tasks`` those of every task that has labels here."""

    tasks: dict[str, TaskEvaluation]
    split: str
    engine: str
    note: str
    unreadable: list[str]
    """A message for each photo that could not be read. Those count as refused."""
    trained_on: int | None = None
    """How many of the photos the run was trained or validated on. A bundle cannot know."""
    overlap: Overlap = field(default_factory=Overlap)
    """The same in detail. For a bundle, it goes by the splits that the photos came with."""
    plan: Plan | None = None
    groups: int | None = None
    """Of a cross-validation: subjects where they are known. Copies of a photo are one group too."""
    report: Path | None = None
    mistakes: Path | None = None

    def __str__(self) -> str:
        from edge_tongue.evaluation.text import evaluation_text

        return evaluation_text(self)


def evaluate_tasks(
    folds: Sequence[Predictions],
    people: Sequence[str | None],
    positive: str | None,
    retakes: dict[str, Retakes] | None = None,
    groups: int | None = None,
) -> dict[str, TaskEvaluation]:
    """Of one table, or of all the folds of a cross-validation of so many ``groups`` of photos.

    ``people`` has each photo's subject, in the order of the folds of the first repeat.
    """
    pooled, results = Predictions.joined(folds), {}
    repeats, weight = len(pooled) // len(people), (groups or len(pooled)) / len(pooled)
    positives = positive_classes(pooled.tasks, positive)
    for name, answers in pooled.by_task().items():
        if not len(known := answers.labelled):
            continue
        parts = [part for fold in folds if len(part := fold.by_task()[name].labelled)]
        found = [
            detection(parts, k, weight * len(known)) for k in range(len(known.tasks[0].classes))
        ]
        present = [one for one in found if one.sensitivity]
        once, sure = answers[: len(people)].labelled, known.sure[:, 0] == 1
        right, has_sure = known[sure].correct, not np.isnan(known.sure).all()
        results[name] = TaskEvaluation(
            **vars(score(known, repeats, weight)),
            macro_f1=_macro([one.f1 for one in present]),
            auc=_macro([one.auc for one in present]),
            refusals=dict(Counter(once.status[~once.answered].tolist())),
            sure=share(weight * sure.sum(), weight * (~sure).sum()) if has_sure else None,
            sure_accuracy=share(weight * right.sum(), weight * (~right).sum()),
            reliability=reliability(once),
            attributes=attribute_scores(once),
            positive=positives[name],
            detection=[one for one in found if positives[name] in (None, one.positive)],
            subject_agreement=subject_agreement(answers[: len(people)], people),
            retakes=(retakes and retakes[name]) or None,
        )
    return results


def positive_classes(tasks: Sequence[Task], named: str | None) -> dict[str, str | None]:
    """By task, the class named. With no name, only the CHDNet paper's pair has one."""
    positives = {}
    for task in tasks:
        by_key = {class_key(name): name for name in task.classes}
        default = "abnormal" if by_key.keys() == {"normal", "abnormal"} else None
        positives[task.name] = (
            by_key.get(class_key(wanted)) if (wanted := named or default) else None
        )
    if named and not any(positives.values()):
        classes = listing(dict.fromkeys(name for task in tasks for name in task.classes), 30)
        raise InputError(f'--positive must be one of {classes}, not "{named}".')
    return positives


def _macro(estimates: list[Estimate | None]) -> Estimate | None:
    return mean_of(known) if (known := [e for e in estimates if e]) else None
