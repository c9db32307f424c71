"""Predicted attributes against those of each photo's true class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class AttributeScores:
    true: list[float]
    """By class, its value in the matrix."""
    predicted: list[float | None]
    """By class, the mean over its answered photos. None for a class that has none."""
    error: float
    """The mean absolute difference, over the answered photos."""


def attribute_scores(
    truth: np.ndarray,
    predicted: np.ndarray,
    names: Sequence[str],
    matrix: Sequence[Sequence[float]],
) -> dict[str, AttributeScores]:
    """``predicted`` is (photos, attributes), NaN where refused; ``matrix`` (classes, attributes).

    Empty if the model has no attributes, or answered no photo.
    """
    answered = ~np.isnan(predicted).any(1)
    if not (names and answered.any()):
        return {}
    truth, predicted, rows = truth[answered], predicted[answered], np.array(matrix, float)
    photos = np.bincount(truth, minlength=len(rows))

    def scores(true: np.ndarray, values: np.ndarray) -> AttributeScores:
        totals = np.bincount(truth, values, len(rows))
        means = [float(t / n) if n else None for t, n in zip(totals, photos, strict=True)]
        return AttributeScores(true.tolist(), means, float(np.abs(values - true[truth]).mean()))

    return dict(zip(names, map(scores, rows.T, predicted.T), strict=True))
