"""The parity gate: judges a graph's probabilities against PyTorch FP32's on the same crops."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from edge_tongue.data.cache import CropSet
from edge_tongue.evaluation.metrics import Scores, answers, class_balance, score
from edge_tongue.evaluation.paired import accuracy_difference, drop_p_value
from edge_tongue.quantization.recipe import Limits
from edge_tongue.runtime.compare import Closeness, Estimate, closeness, shifts

_ROUNDING = 1e-4  # a graph this close on every photo computes the same function


@dataclass(frozen=True)
class Sample:
    """Photos to judge on."""

    crops: CropSet
    reference: np.ndarray
    """PyTorch FP32's probabilities, a row a crop."""
    labels: list[int]
    """Of the first crops. Any further crops are a top-up, and do not count toward accuracy."""
    refused: list[int]
    """The labels of the photos that gave no crop. They count as wrong for both models."""
    classes: list[str]


@dataclass(frozen=True)
class Check:
    name: str
    measured: str
    limit: str
    passed: bool


@dataclass(frozen=True)
class Parity:
    closeness: Closeness
    fp32: Scores
    shipped: Scores
    accuracy_difference: Estimate
    confirmed: bool
    """Whether the interval is narrow enough to show that the accuracy limit is kept."""
    checks: list[Check]

    @property
    def failures(self) -> list[str]:
        return [f"{c.name} {c.measured} (limit: {c.limit})" for c in self.checks if not c.passed]


def verdict(held_out: Parity) -> str:
    """For a graph that passed on ``val``, from its parity on ``test``, which chooses nothing."""
    if held_out.failures:
        return f"passed the gate on val, but missed on test: {'; '.join(held_out.failures)}"
    return (
        f"passed the gate; accuracy parity {'confirmed' if held_out.confirmed else 'unconfirmed'}"
    )


def judge(sample: Sample, probabilities: np.ndarray, limits: Limits) -> Parity:
    close = closeness(sample.reference, probabilities)
    truth = np.array(sample.labels + sample.refused)
    before, after = (
        answers(rows[: len(sample.labels)], len(sample.refused))
        for rows in (sample.reference, probabilities)
    )
    fp32, shipped = score(truth, before, sample.classes), score(truth, after, sample.classes)
    gains = (after == truth).astype(int) - (before == truth)

    def kept(name: str, was: Estimate, now: Estimate, weights: np.ndarray | int) -> Check:
        p_value = drop_p_value(gains * weights)
        return Check(
            name,
            f"{now.value:.1%} against {was.value:.1%} (p = {p_value:.2f})",
            f"{limits.min_accuracy_ratio:.0%} of FP32's, unless p ≥ {limits.significance:g}",
            now.value >= limits.min_accuracy_ratio * was.value or p_value >= limits.significance,
        )

    shift, agreement = close.shift.value, close.agreement.value
    checks = [
        Check(
            "mean shift", f"{shift:.4f}", f"at most {limits.max_shift:g}", shift <= limits.max_shift
        ),
        Check(
            "same top class",
            f"{agreement:.1%}",
            f"at least {limits.min_agreement:.1%}",
            agreement >= limits.min_agreement,
        ),
        kept("accuracy", fp32.accuracy, shipped.accuracy, 1),
        kept(
            "balanced accuracy",
            fp32.balanced_accuracy,
            shipped.balanced_accuracy,
            class_balance(truth),
        ),
    ]
    difference = accuracy_difference(gains)
    same = agreement == 1 and shifts(sample.reference, probabilities).max() < _ROUNDING
    confirmed = same or difference.low >= (limits.min_accuracy_ratio - 1) * fp32.accuracy.value
    return Parity(close, fp32, shipped, difference, bool(confirmed), checks)
