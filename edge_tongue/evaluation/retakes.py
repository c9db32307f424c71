"""Whether the same tongue gets the same answer: on simulated retakes, and on real repeat shots."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge_tongue.data.retakes import CHANGES, UNSEEN, Retake
from edge_tongue.evaluation.detection import share
from edge_tongue.runtime.intervals import Estimate
from edge_tongue.runtime.predictions import Predictions, compare

RETAKEN_PHOTOS = 300
"""How many photos of a split get retakes by default."""
AS_TAKEN = "none"
TITLES = {
    AS_TAKEN: "As taken",
    "mirror": "Mirrored",
    "booth": "Same booth",
    "phone": "Other phone",
    "angle": "Viewing angle",
    "denoising": "Noise reduction",
    "hdr": "Local tone mapping",
}
_LARGE_LOSS = 0.05


@dataclass(frozen=True)
class RetakeScores:
    """Of one task and one kind of change. An estimate is None where it is 0 / 0."""

    photos: int
    accuracy: Estimate | None
    """A refused photo counts as wrong."""
    changed: Estimate | None
    """Answers that differ from those for the photo as taken, where both were answered."""
    sure: Estimate | None
    sure_accuracy: Estimate | None
    contradictions: Estimate | None
    """Photos that got two different answers, both of them sure."""
    refused_share: float
    unseen: bool
    """Whether training never shows this kind of change."""


@dataclass(frozen=True)
class Retakes:
    """The retakes are simulated."""

    kinds: dict[str, RetakeScores]
    depends_on_light: bool
    """Whether another phone's light costs clearly more accuracy than the same booth does."""


@dataclass(frozen=True)
class Agreement:
    """Between the answers for different photos of one subject."""

    subjects: int
    agreement: float
    kappa: float | None
    """Fleiss' kappa. None if all answers are one class."""


def measure_retakes(
    predict: Callable[[Retake | None], Predictions], changes: Iterable[str] = CHANGES
) -> dict[str, Retakes]:
    """By task. ``predict`` answers for one set of photos, as taken or after a retake."""
    tables = {AS_TAKEN: predict(None)} | {kind: predict(Retake(kind)) for kind in changes}
    results = {}
    for task, before in tables[AS_TAKEN].by_task().items():
        after = {kind: table.by_task()[task] for kind, table in tables.items()}
        kinds = {kind: _scores(before, table, kind in UNSEEN) for kind, table in after.items()}
        comparable = (after["booth"].answered & after["phone"].answered).any()
        loss = compare(after["booth"], after["phone"]).accuracy_difference if comparable else None
        results[task] = Retakes(kinds, bool(loss and loss.high < 0 and loss.value < -_LARGE_LOSS))
    return results


def changed_answers(before: Predictions, after: Predictions) -> Estimate | None:
    """Of one task, among the photos that were answered both times."""
    return share_of((before.answers != after.answers)[before.answered & after.answered])


def share_of(flags: np.ndarray) -> Estimate | None:
    return share(int(flags.sum()), int((~flags).sum()))


def _scores(before: Predictions, after: Predictions, unseen: bool) -> RetakeScores:
    differs, sure = before.answers != after.answers, after.sure[:, 0] == 1
    has_sure = not np.isnan(after.sure).all()
    return RetakeScores(
        photos=len(after),
        accuracy=share_of(after.correct),
        changed=changed_answers(before, after),
        sure=share_of(sure) if has_sure else None,
        sure_accuracy=share_of(after[sure].correct),
        contradictions=share_of(differs & sure & (before.sure[:, 0] == 1)) if has_sure else None,
        refused_share=float(np.mean(~after.answered)),
        unseen=unseen,
    )


def subject_agreement(answers: Predictions, people: Sequence[str | None]) -> Agreement | None:
    """Of one task. None unless some subjects have several answered photos."""
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(answers.tasks[0].classes)))
    for person, answer, answered in zip(people, answers.answers, answers.answered, strict=True):
        if person and answered:
            counts[person][answer] += 1
    votes = np.array([row for row in counts.values() if row.sum() > 1])
    if not len(votes):
        return None
    photos = votes.sum(1, keepdims=True)
    observed = float((votes * (votes - 1) / (photos * (photos - 1))).sum(1).mean())
    chance = float(np.square((votes / photos).mean(0)).sum())
    return Agreement(
        len(votes), observed, (observed - chance) / (1 - chance) if chance < 1 else None
    )
