"""The parity gate: judges a graph's probabilities against PyTorch FP32's on the same crops."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from edge_tongue.data.cache.crops import CropSet
from edge_tongue.evaluation.metrics import Scores, answers, class_balance, score
from edge_tongue.evaluation.paired import accuracy_difference, drop_p_value
from edge_tongue.quantization.recipe import Limits
from edge_tongue.runtime.compare import Z95, Closeness, Estimate, closeness, shifts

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
    ruled_out: bool
    """Whether the whole 95% interval is past the limit, so that a miss is not chance."""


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


def verdict(held_out: Parity, teacher_kept: bool = True) -> str:
    """For a graph that passed on ``val``, from its parity on ``test``, which chooses nothing.

    ``teacher_kept`` is False for a student that may be less accurate than its teacher.
    """
    if held_out.failures:
        return f"passed the gate on val, but missed on test: {'; '.join(held_out.failures)}"
    if not teacher_kept:
        return "passed the gate; accuracy parity with its teacher unconfirmed"
    return f"passed the gate; accuracy parity {'' if held_out.confirmed else 'un'}confirmed"


def rules_out_loss(difference: Estimate, reference: Scores, limits: Limits) -> bool:
    """Whether the interval of a difference in accuracy lies wholly within the limit."""
    return difference.low >= (limits.min_accuracy_ratio - 1) * reference.accuracy.value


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
        least = limits.min_accuracy_ratio * was.value
        error = float(np.linalg.norm(gains * weights) / np.sum(weights * np.ones(len(gains))))
        return Check(
            name,
            f"{now.value:.1%} against {was.value:.1%} (p = {p_value:.2f})",
            f"{limits.min_accuracy_ratio:.0%} of FP32's, unless p ≥ {limits.significance:g}",
            now.value >= least or p_value >= limits.significance,
            now.value + Z95 * error < least and p_value < limits.significance,
        )

    shift, agreement = close.shift.value, close.agreement.value
    checks = [
        Check(
            "mean shift",
            f"{shift:.4f}",
            f"at most {limits.max_shift:g}",
            shift <= limits.max_shift,
            close.shift.low > limits.max_shift,
        ),
        Check(
            "same top class",
            f"{agreement:.1%}",
            f"at least {limits.min_agreement:.1%}",
            agreement >= limits.min_agreement,
            close.agreement.high < limits.min_agreement,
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
    confirmed = same or rules_out_loss(difference, fp32, limits)
    return Parity(close, fp32, shipped, difference, bool(confirmed), checks)
