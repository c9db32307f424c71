"""Predicted attributes against those of each photo's true class."""

from dataclasses import dataclass

import numpy as np

from edge_tongue.runtime.predictions import Predictions


@dataclass(frozen=True)
class AttributeScores:
    true: list[float]
    """By class, its value in the matrix."""
    predicted: list[float | None]
    """By class, the mean over its answered photos. None for a class that has none."""
    error: float
    """The mean absolute difference, over the answered photos."""


def attribute_scores(predictions: Predictions) -> dict[str, AttributeScores]:
    """Of one task's labelled photos. Empty if it has no attributes, or no photo was answered."""
    (task,), answered = predictions.tasks, predictions[predictions.answered]
    if not answered.attributes.size or np.isnan(answered.attributes).all():
        return {}
    truth, rows = answered.truth, np.array(task.matrix, float)
    photos = np.bincount(truth, minlength=len(rows))

    def scores(true: np.ndarray, values: np.ndarray) -> AttributeScores:
        totals = np.bincount(truth, values, len(rows))
        means = [float(t / n) if n else None for t, n in zip(totals, photos, strict=True)]
        return AttributeScores(true.tolist(), means, float(np.abs(values - true[truth]).mean()))

    columns = map(scores, rows.T, answered.attributes.T, strict=True)
    return dict(zip(task.attributes, columns, strict=True))
