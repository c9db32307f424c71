"""The ROC curve of one class against the rest, and the area under it."""

import numpy as np

from edge_tongue.runtime.intervals import Z95, Estimate

FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)
"""Where curves are sampled, so that those of different folds can be averaged."""


def corners(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The false and the true positive rate at each threshold. Tied scores make one step."""
    steps = np.unique(-scores, return_inverse=True)[1]
    false, true = (np.r_[0, np.bincount(steps, side).cumsum()] for side in (~positive, positive))
    return false / false[-1], true / true[-1]


def auc(positive: np.ndarray, scores: np.ndarray) -> float:
    false, true = corners(positive, scores)
    return float(np.diff(false) @ (true[1:] + true[:-1]) / 2)


def sampled_curve(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The true positive rate at each of ``FALSE_POSITIVE_RATES``."""
    return np.interp(FALSE_POSITIVE_RATES, *corners(positive, scores))


def auc_interval(area: float, positives: float, negatives: float) -> Estimate:
    """Every AUC from which ``area`` lies within sampling error, by Hanley and McNeil's variance.

    Like Wilson's interval, it stays open when the ranking is perfect.
    """
    true = np.linspace(0, 1, 10_001)
    pairing = ((positives + negatives) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * (1 + pairing) / (positives * negatives)
    within = np.r_[area, true[(true - area) ** 2 <= Z95**2 * variance]]
    return Estimate(area, float(within.min()), float(within.max()))
