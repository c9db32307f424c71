"""The table of a model's answers for some photos, and the comparison of two such tables.

Evaluation, the parity gate, compression and the benchmark all use these. They are in the runtime
because the benchmark also runs on a board.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Iterable, Mapping, Sequence, TypeVar

import numpy as np

from .engines.engine import Engine
from .intervals import Estimate, mean, paired_difference, proportion
from .outcomes import Outcome
from .parallel import ordered_map
from .task import Task, attribute_slices, class_slices

NO_CLASS = -1
"""As a label, the photo has none. As an answer, the photo was refused."""

Outputs = Mapping[str, np.ndarray]
"""A classifier's outputs, with a row for each crop: ``probabilities``, and any of the next."""
_OUTPUTS = ("probabilities", "attributes", "sure", "novelty")
Result = TypeVar("Result", bound=Any)


@dataclass(frozen=True)
class Predictions:
    tasks: Sequence[Task]
    status: np.ndarray
    """(photos,): ``ok``, or why the photo was refused."""
    labels: np.ndarray
    """(photos, tasks): the index of the true class."""
    probabilities: np.ndarray
    """(photos, classes of all tasks). A refused photo's row is NaN, here and in the next."""
    attributes: np.ndarray
    sure: np.ndarray
    """(photos, tasks): 1 or 0. NaN too for a model from before answers could be sure."""

    @classmethod
    def of(
        cls, tasks: Sequence[Task], status: Iterable[str], labels: np.ndarray, outputs: Outputs
    ) -> Predictions:
        """``outputs`` has a row for each photo whose status is ``ok``."""
        statuses = np.array(list(status), object)
        classified = np.flatnonzero(statuses == "ok")
        statuses[classified[unfamiliar(outputs)]] = Outcome.UNFAMILIAR.status

        def filled(name: str, width: int) -> np.ndarray:
            rows = np.full((len(statuses), width), np.nan, np.float32)
            rows[classified] = outputs.get(name, np.nan)
            return np.where((statuses == "ok")[:, None], rows, np.float32("nan"))

        widths = class_slices(tasks)[-1].stop, attribute_slices(tasks)[-1].stop, len(tasks)
        return cls(tasks, statuses, labels, *map(filled, _OUTPUTS, widths))

    @classmethod
    def joined(cls, parts: Sequence[Predictions]) -> Predictions:
        return cls(parts[0].tasks, *map(np.concatenate, zip(*(part._columns for part in parts))))

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, rows: np.ndarray | slice) -> Predictions:
        return Predictions(self.tasks, *(column[rows] for column in self._columns))

    def by_task(self) -> dict[str, Predictions]:
        """A table for each task. ``truth``, ``answers`` and ``labelled`` are for such tables."""
        parts = zip(self.tasks, class_slices(self.tasks), attribute_slices(self.tasks))
        return {
            task.name: Predictions(
                [task],
                self.status,
                self.labels[:, [index]],
                self.probabilities[:, classes],
                self.attributes[:, attributes],
                self.sure[:, [index]],
            )
            for index, (task, classes, attributes) in enumerate(parts)
        }

    @property
    def answered(self) -> np.ndarray:
        return self.status == "ok"

    @property
    def truth(self) -> np.ndarray:
        return self.labels[:, 0]

    @property
    def answers(self) -> np.ndarray:
        return np.where(self.answered, self.probabilities.argmax(1), NO_CLASS)

    @property
    def labelled(self) -> Predictions:
        return self[self.truth != NO_CLASS]

    @property
    def correct(self) -> np.ndarray:
        """For each labelled photo. A refused photo counts as wrong."""
        return (self.answers == self.truth)[self.truth != NO_CLASS]

    @property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.status, self.labels, self.probabilities, self.attributes, self.sure


@dataclass(frozen=True)
class Closeness:
    photos: int
    """Those that both models answered."""
    shift: Estimate
    """The mean total-variation distance between the two models' probabilities."""
    agreement: Estimate
    """The share of photos with the same top class."""


@dataclass(frozen=True)
class Comparison:
    """A model against a reference on the same photos, for the first task."""

    closeness: Closeness
    refused_share: float
    accuracy: Estimate | None = None
    """Of the labelled photos. None if there are none, as are the next two."""
    reference_accuracy: Estimate | None = None
    accuracy_difference: Estimate | None = None
    """The model's minus the reference's."""
    tasks: dict[str, Comparison] = field(default_factory=dict)
    """The same for every task."""


def compare(reference: Predictions, other: Predictions) -> Comparison:
    """At least one photo must have been answered by both."""
    both = reference.answered & other.answered

    def of_task(before: Predictions, after: Predictions) -> Comparison:
        same = proportion((before.answers == after.answers)[both].sum(), both.sum())
        distances = shifts(before.probabilities[both], after.probabilities[both])
        close, refused = Closeness(len(distances), mean(distances), same), ~after.answered
        if not len(after.correct):
            return Comparison(close, float(refused.mean()))
        now, was = (proportion(p.correct.sum(), len(p.correct)) for p in (after, before))
        difference = paired_difference(after.correct.astype(int) - before.correct)
        return Comparison(close, float(refused.mean()), now, was, difference)

    others = other.by_task()
    return with_tasks({name: of_task(p, others[name]) for name, p in reference.by_task().items()})


def with_tasks(results: Mapping[str, Result]) -> Result:
    """The first task's result, with every task's in its field ``tasks``."""
    return replace(next(iter(results.values())), tasks=dict(results))


def unfamiliar(outputs: Outputs) -> np.ndarray:
    """The indices of the crops that are unlike the training photos."""
    return np.flatnonzero(outputs.get("novelty", np.zeros(0)) > 1)


def shifts(reference: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Each row's total-variation distance. A NaN counts as the largest there is."""
    return np.nan_to_num(np.abs(reference - other).sum(1) / 2, nan=1.0, posinf=1.0)


def classify(classifier: Engine, crops: Iterable[np.ndarray]) -> Outputs:
    return stacked(ordered_map(lambda crop: classifier.run({"crop": crop[None]}), crops))


def stacked(batches: Iterable[Outputs]) -> Outputs:
    kept = [{n: b[n] for n in _OUTPUTS if n in b} for b in batches]
    return {name: np.concatenate([b[name] for b in kept]) for name in (kept[0] if kept else ())}
