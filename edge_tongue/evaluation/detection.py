"""One-vs-rest measures of a class: sensitivity, specificity, predictive values, F1 and AUC.

A refused photo counts as wrong: as a false negative if it is positive, else as a false positive.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge_tongue.evaluation import roc
from edge_tongue.runtime.intervals import Estimate, proportion
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.predictions import Predictions

MEASURES = {
    "accuracy": (Message("Accuracy"), ".1%"),
    "sensitivity": (Message("Sensitivity"), ".1%"),
    "specificity": (Message("Specificity"), ".1%"),
    "ppv": (Message("PPV"), ".1%"),
    "npv": (Message("NPV"), ".1%"),
    "f1": (Message("F1"), ".3f"),
    "g_mean": (Message("G-mean"), ".3f"),
    "auc": (Message("AUC"), ".3f"),
}
"""By field of ``Detection``: its title and its format."""

_DRAWS = 20_000


@dataclass(frozen=True)
class Detection:
    """With 95% intervals. A measure is None where it is 0 / 0."""

    positive: str
    accuracy: Estimate | None
    sensitivity: Estimate | None
    specificity: Estimate | None
    ppv: Estimate | None
    npv: Estimate | None
    f1: Estimate | None
    g_mean: Estimate | None
    auc: Estimate | None
    """The mean over the folds."""
    baseline: dict[str, float | None]
    """The same measures for always answering the largest class."""
    roc: list[float]
    """The mean true positive rate at false positive rates of 0, 0.01, ... 1."""
    roc_deviation: list[float]
    """Its standard deviation over the folds."""

    def rows(self) -> list[tuple[str, str, Estimate | None, float | None]]:
        """For a table: each measure's title, format, estimate and baseline."""
        return [(*style, getattr(self, key), self.baseline[key]) for key, style in MEASURES.items()]


def detection(folds: Sequence[Predictions], positive: int, independent: float) -> Detection:
    """Of one set of answers, or of all the folds of a cross-validation.

    The intervals are those of ``independent`` photos, however many answers there are: repeats
    of a cross-validation add no independent cases.
    """
    pooled = Predictions.joined(folds)
    weight = independent / len(pooled.truth)
    actual = pooled.truth == positive
    called = np.where(pooled.answered, pooled.answers == positive, ~actual)
    majority = np.full(len(actual), np.bincount(pooled.truth).argmax() == positive)
    baseline = {k: e.value if e else None for k, e in _measures(actual, majority, weight).items()}

    area, curve, deviation = None, [], []
    if actual.any() and not actual.all():
        rankings = [_ranking(fold, positive) for fold in folds]
        if not all(flags.any() and not flags.all() for flags, _ in rankings):
            rankings = [_ranking(pooled, positive)]
        mean = float(np.mean([roc.auc(*ranking) for ranking in rankings]))
        area = roc.auc_interval(mean, weight * actual.sum(), weight * (~actual).sum())
        curves = np.array([roc.sampled_curve(*ranking) for ranking in rankings])
        curve, deviation = curves.mean(0).round(4).tolist(), curves.std(0).round(4).tolist()
    return Detection(
        pooled.tasks[0].classes[positive],
        **_measures(actual, called, weight),
        auc=area,
        baseline=baseline | {"auc": 0.5 if area else None},
        roc=curve,
        roc_deviation=deviation,
    )


def _ranking(fold: Predictions, positive: int) -> tuple[np.ndarray, np.ndarray]:
    """Which photos are positive, and their scores. A refusal gets the worst possible score."""
    actual = fold.truth == positive
    return actual, np.where(fold.answered, fold.probabilities[:, positive], np.where(actual, -1, 2))


def share(hits: float, misses: float) -> Estimate | None:
    """Wilson's interval holds for fractional counts too, which a mean over repeats gives."""
    return proportion(hits, hits + misses) if hits + misses else None


def _measures(actual: np.ndarray, called: np.ndarray, weight: float) -> dict[str, Estimate | None]:
    tn, fp, fn, tp = weight * np.bincount(2 * actual + called, minlength=4)
    # F1 rises with the proportion TP / (TP + FP + FN), so that one's interval carries over.
    overlap = share(tp, fp + fn)
    return {
        "accuracy": share(tp + tn, fp + fn),
        "sensitivity": share(tp, fn),
        "specificity": share(tn, fp),
        "ppv": share(tp, fp),
        "npv": share(tn, fn),
        "f1": Estimate(*(2 * j / (1 + j) for j in vars(overlap).values())) if overlap else None,
        "g_mean": _g_mean(tp, fn, tn, fp) if tp + fn and tn + fp else None,
    }


def _g_mean(tp: float, fn: float, tn: float, fp: float) -> Estimate:
    """√(sensitivity × specificity), with seeded draws of both from Jeffreys' posteriors."""
    rng = np.random.default_rng(0)
    draws = rng.beta(tp + 0.5, fn + 0.5, _DRAWS) * rng.beta(tn + 0.5, fp + 0.5, _DRAWS)
    value = float(np.sqrt(tp / (tp + fn) * tn / (tn + fp)))
    low, high = np.sqrt(np.quantile(draws, [0.025, 0.975])).tolist()
    return Estimate(value, min(low, value), max(high, value))
