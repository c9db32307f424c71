"""The parity gate: judges a graph's probabilities against PyTorch FP32's on the same crops."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from edge_tongue.evaluation.metrics import Scores, class_balance, score
from edge_tongue.quantization.recipe import Limits
from edge_tongue.runtime.intervals import Z95, Estimate
from edge_tongue.runtime.messages import SEMICOLON, Message, joined
from edge_tongue.runtime.predictions import (
    Closeness,
    Comparison,
    Outputs,
    Predictions,
    compare,
    shifts,
    with_tasks,
)

_ROUNDING = 1e-4  # a graph this close on every photo computes the same function
_DRAWS = 20_000


@dataclass(frozen=True)
class Sample:
    """Photos to judge on. Those with no label count only for the shift and the top class."""

    crops: Iterable[np.ndarray]
    reference: Predictions
    """PyTorch FP32's answers."""


@dataclass(frozen=True)
class Check:
    name: str
    measured: str
    limit: str
    passed: bool
    ruled_out: bool
    """Whether the whole 95% interval is past the limit, so that a miss is not chance."""
    inconclusive: bool = False
    """Whether it passed only because its drop past the limit is not statistically significant."""


@dataclass(frozen=True)
class Parity:
    """Of the first task, but ``confirmed`` and ``checks`` cover all tasks."""

    closeness: Closeness
    fp32: Scores | None
    """None for a task with no label among the photos, as are the next two."""
    shipped: Scores | None
    accuracy_difference: Estimate | None
    confirmed: bool
    """Whether the interval is narrow enough to show that the accuracy limit is kept."""
    checks: list[Check]
    tasks: dict[str, Parity] = field(default_factory=dict)

    @property
    def failures(self) -> list[str]:
        return [
            Message(
                "{name} {measured} (limit: {limit})",
                name=c.name,
                measured=c.measured,
                limit=c.limit,
            )
            for c in self.checks
            if not c.passed
        ]


def verdict(held_out: Parity, teacher_kept: bool = True) -> str:
    """For a graph that passed on ``val``, from its parity on ``test``, which chooses nothing.

    ``teacher_kept`` is False for a student that may be less accurate than its teacher.
    """
    if held_out.failures:
        return Message(
            "passed the gate on val, but missed on test: {failures}",
            failures=joined(SEMICOLON, held_out.failures),
        )
    if not teacher_kept:
        return Message("passed the gate; accuracy parity with its teacher unconfirmed")
    if not held_out.confirmed:
        return Message("passed the gate; accuracy parity unconfirmed")
    return Message("passed the gate; accuracy parity confirmed")


def rules_out_loss(compared: Comparison, limits: Limits) -> bool:
    """Whether the interval of the difference in accuracy lies wholly within the limit."""
    difference, reference = compared.accuracy_difference, compared.reference_accuracy
    if not (difference and reference):
        return False
    return difference.low >= (limits.min_accuracy_ratio - 1) * reference.value


def judge(sample: Sample, outputs: Outputs, limits: Limits) -> Parity:
    reference = sample.reference
    graph = Predictions.of(reference.tasks, reference.status, reference.labels, outputs).by_task()
    limits = replace(limits, significance=limits.significance / len(graph))  # Bonferroni
    tasks = {name: _judge_task(p, graph[name], limits) for name, p in reference.by_task().items()}
    checks = [
        replace(check, name=Message("{name}: {text}", name=name, text=check.name))
        if len(tasks) > 1
        else check
        for name, parity in tasks.items()
        for check in parity.checks
    ]
    return replace(
        with_tasks(tasks), checks=checks, confirmed=all(p.confirmed for p in tasks.values())
    )


def _judge_task(before: Predictions, after: Predictions, limits: Limits) -> Parity:
    compared = compare(before, after)
    shift, agreement = compared.closeness.shift, compared.closeness.agreement
    most, least = limits.max_shift, limits.min_agreement
    checks = [
        Check(
            Message("mean shift"),
            f"{shift.value:.4f}",
            Message("at most {most:g}", most=most),
            shift.value <= most,
            shift.low > most,
        ),
        Check(
            Message("same top class"),
            f"{agreement.value:.1%}",
            Message("at least {least:.1%}", least=least),
            agreement.value >= least,
            agreement.high < least,
        ),
    ]
    moved = shifts(before.probabilities, after.probabilities)[before.answered]
    confirmed = bool(agreement.value == 1 and moved.max() < _ROUNDING) or rules_out_loss(
        compared, limits
    )
    if not compared.accuracy:
        return Parity(compared.closeness, None, None, None, confirmed, checks)
    fp32, shipped, gains = score(before), score(after), after.correct.astype(int) - before.correct
    balance = class_balance(before.labelled.truth)
    checks += [
        _accuracy_check(Message("accuracy"), fp32.accuracy.value, gains / len(gains), limits),
        _accuracy_check(
            Message("balanced accuracy"),
            fp32.balanced_accuracy.value,
            gains * balance / balance.sum(),
            limits,
        ),
    ]
    return Parity(
        compared.closeness, fp32, shipped, compared.accuracy_difference, confirmed, checks
    )


def _accuracy_check(name: str, was: float, changes: np.ndarray, limits: Limits) -> Check:
    """``changes`` holds what each photo adds to the accuracy."""
    now, least = was + float(changes.sum()), limits.min_accuracy_ratio * was
    p_value = drop_p_value(changes)
    significant = p_value < limits.significance
    return Check(
        name,
        Message("{now:.1%} (FP32: {was:.1%}; p = {p:.2f})", now=now, was=was, p=p_value),
        Message("at least {least:.1%}, or p ≥ {level:.2g}", least=least, level=limits.significance),
        passed=now >= least or not significant,
        ruled_out=significant and bool(now + Z95 * np.linalg.norm(changes) < least),
        inconclusive=now < least and not significant,
    )


def drop_p_value(gains: np.ndarray) -> float:
    """The chance of so large a drop if the models were equally good: a seeded sign-flip test.

    The gains may be weighted. Unweighted, this is McNemar's one-sided test.
    """
    sizes, counts = np.unique(np.abs(gains[gains != 0]), return_counts=True)
    heads = np.random.default_rng(0).binomial(counts, 0.5, (_DRAWS, len(counts)))
    return float(np.mean((2 * heads - counts) @ sizes <= gains.sum() + 1e-9))
