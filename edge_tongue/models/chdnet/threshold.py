"""Fits the threshold and the probabilities to scores of photos that a classifier had not seen."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

_LEAST_SLOPE = 0.05  # logits per standard deviation; bad luck must not turn the ranking round


@dataclass(frozen=True)
class ScoreScale:
    """Logits are ``slope × scores + offsets``. The offsets are what moves the threshold."""

    slope: float
    offsets: np.ndarray

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self.slope * scores + self.offsets, axis=1)


def calibrate(scores: np.ndarray, labels: np.ndarray) -> ScoreScale:
    """Platt's scaling of ``scores`` (photos, classes), with every class weighing the same.

    The probabilities are thus those of a population in which the classes are equally common, and
    the largest of them is the answer with the best expected balanced accuracy.
    """
    classes = scores.shape[1]
    centre = scores.mean(0)
    spread = float((scores - centre).std()) or 1.0
    standard = (scores - centre).astype(float) / spread
    # Platt's targets stop short of 0 and 1, so that a few separable photos give no certainty.
    seen = np.bincount(labels)[labels, None]
    weights = 1 / (seen * classes)
    targets = (seen * np.eye(classes)[labels] + 1) / (seen + classes)

    def loss_and_gradient(x: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(x[0] * standard + x[1:], axis=1)
        errors = weights * (np.exp(logs) - targets)
        return -(weights * targets * logs).sum(), np.r_[(errors * standard).sum(), errors.sum(0)]

    bounds = [(_LEAST_SLOPE, None), *[(None, None)] * classes]
    best = minimize(loss_and_gradient, np.r_[1, np.zeros(classes)], jac=True, bounds=bounds).x
    slope = float(best[0] / spread)
    return ScoreScale(slope, best[1:] - slope * centre)
