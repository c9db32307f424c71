"""Whether answers given with 80% confidence are right 80% of the time."""

from dataclasses import dataclass

import numpy as np

from edge_tongue.runtime.intervals import Estimate, proportion
from edge_tongue.runtime.predictions import Predictions

BINS = 10
_DRAWS = 20_000


@dataclass(frozen=True)
class Bin:
    """The photos whose top probability lies above ``low``, and at most 1 / ``BINS`` above it."""

    low: float
    photos: int
    confidence: float
    """Their mean top probability."""
    accuracy: Estimate


@dataclass(frozen=True)
class Reliability:
    photos: int
    """Those that were answered: a refusal has no probability."""
    confidence: float
    accuracy: float
    error: float
    """The expected calibration error: the bins' mean distance of accuracy from confidence."""
    chance_error: float
    """The error that a perfectly calibrated model stays under 95% of the time, on these photos.
    A distance is never negative, so sampling error alone makes it large when the photos are few."""
    bins: list[Bin]
    """Empty ones are left out."""


def reliability(answered: Predictions) -> Reliability | None:
    """None if every photo was refused."""
    given = answered.answered
    if not given.any():
        return None
    top, right = answered.probabilities[given].max(1), (answered.answers == answered.truth)[given]
    top = top.astype(float).clip(0, 1)  # a softmax in half precision can pass 1
    places, place_of = np.unique(np.ceil(top * BINS).clip(1) - 1, return_inverse=True)
    photos, hits, expected = (np.bincount(place_of, weights) for weights in (None, right, top))

    def error(hits: np.ndarray) -> np.ndarray:
        return np.abs(hits - expected).sum(-1) / len(top)

    simulated = np.random.default_rng(0).binomial(photos, expected / photos, (_DRAWS, len(photos)))
    return Reliability(
        photos=len(top),
        confidence=float(top.mean()),
        accuracy=float(right.mean()),
        error=float(error(hits)),
        chance_error=float(np.quantile(error(simulated), 0.95)),
        bins=[
            Bin(float(place / BINS), count, float(total / count), proportion(hit, count))
            for place, count, hit, total in zip(
                places, photos.tolist(), hits.tolist(), expected, strict=True
            )
        ],
    )
