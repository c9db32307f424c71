"""The photos whose answer differs from their label, with the likeliest labelling errors first."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge_tongue.data.example import Example
from edge_tongue.runtime.predictions import NO_CLASS, Predictions


class Mistake(NamedTuple):
    path: Path
    task: str
    label: str
    predicted: str
    probability: float
    """Of the predicted class."""


def find_mistakes(examples: Sequence[Example], predictions: Predictions) -> list[Mistake]:
    """``examples`` are those of the table's rows. A photo's repeated answers are averaged."""
    _, first, photo = np.unique(
        [str(e.path) for e in examples], return_index=True, return_inverse=True
    )
    mistakes = []
    for task, answers in predictions.by_task().items():
        classes = answers.tasks[0].classes
        means = np.zeros((len(first), len(classes)))
        np.add.at(means, photo, answers.probabilities / np.bincount(photo)[photo, None])
        for row, mean in zip(first.tolist(), means, strict=True):
            truth, top = answers.truth[row], int(mean.argmax())
            if truth not in (NO_CLASS, top) and not np.isnan(mean[top]):
                mistakes.append(
                    Mistake(
                        examples[row].path,
                        task,
                        classes[truth],
                        classes[top],
                        round(float(mean[top]), 4),
                    )
                )
    return sorted(mistakes, key=lambda mistake: -mistake.probability)
