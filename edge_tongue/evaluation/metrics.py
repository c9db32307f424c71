"""Accuracy, recall and precision, with 95% intervals. A refused photo counts as wrong."""

from dataclasses import dataclass

import numpy as np

from edge_tongue.runtime.intervals import Estimate, proportion
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.predictions import NO_CLASS, Predictions
from edge_tongue.runtime.text import listing


@dataclass(frozen=True)
class ClassScores:
    photos: int
    recall: Estimate | None
    """None for a class with no photos."""
    precision: Estimate | None
    """None for a class that was never the answer."""


@dataclass(frozen=True)
class Scores:
    photos: int
    accuracy: Estimate
    balanced_accuracy: Estimate
    """The mean recall of the classes that have photos."""
    majority_baseline: float
    """The accuracy of always answering the largest class."""
    refused_share: float
    per_class: dict[str, ClassScores]
    confusion: list[list[int]]
    """Rows are true classes. Columns are predicted classes, then refusals. Repeats are summed."""
    never_predicted: list[str]
    """The classes that have photos and were never the answer."""

    @property
    def verdict(self) -> str:
        """By balanced accuracy: plain accuracy would reward ignoring the small classes."""
        present = sum(scores.photos > 0 for scores in self.per_class.values())
        if present == 1:
            return Message(
                "The photos are all of one class, so they cannot show how well the model works."
            )
        chance = 1 / present
        if self.never_predicted:
            return Message(
                "The model never predicts {classes}. Its balanced accuracy is {accuracy:.1%}, and "
                "the chance level is {chance:.1%}.",
                classes=listing(self.never_predicted),
                accuracy=self.balanced_accuracy,
                chance=chance,
            )
        if self.balanced_accuracy.low > chance:
            return Message(
                "Balanced accuracy is significantly above the chance level ({chance:.1%}).",
                chance=chance,
            )
        return Message(
            "Balanced accuracy is not significantly above the chance level ({chance:.1%}).",
            chance=chance,
        )


def class_balance(truth: np.ndarray) -> np.ndarray:
    """Weights of the photos under which every class counts the same."""
    return 1 / np.bincount(truth)[truth]


def score(predictions: Predictions, repeats: int = 1, weight: float = 1) -> Scores:
    """Of one task's labelled photos, each of which may be answered several times.

    ``weight`` is how much of an independent case one answer is, which sets the intervals.
    """
    known, classes = predictions.labelled, predictions.tasks[0].classes
    truth, predicted = known.truth, known.answers
    confusion = np.zeros((len(classes), len(classes) + 1), int)
    np.add.at(confusion, (truth, predicted), 1)
    hits, photos, answered = confusion.diagonal(), confusion.sum(1), confusion.sum(0)

    def share(part: int, whole: int) -> Estimate | None:
        return proportion(weight * part, weight * whole) if whole else None

    per_class = {
        name: ClassScores(
            int(photos[k]) // repeats, share(hits[k], photos[k]), share(hits[k], answered[k])
        )
        for k, name in enumerate(classes)
    }
    return Scores(
        photos=len(truth) // repeats,
        accuracy=proportion(weight * hits.sum(), weight * len(truth)),
        balanced_accuracy=mean_of([c.recall for c in per_class.values() if c.recall]),
        majority_baseline=float(photos.max() / len(truth)),
        refused_share=float(answered[NO_CLASS] / len(truth)),
        per_class=per_class,
        confusion=confusion.tolist(),
        never_predicted=[name for name, c in per_class.items() if c.photos and not c.precision],
    )


def mean_of(independent: list[Estimate]) -> Estimate:
    """Their intervals are joined by adding their arms in quadrature (the MOVER method)."""
    value, low, high = np.array([(e.value, e.low, e.high) for e in independent]).T
    below, above = (float(np.linalg.norm(arm)) / len(value) for arm in (value - low, high - value))
    mean = float(value.mean())
    return Estimate(mean, mean - below, mean + above)
