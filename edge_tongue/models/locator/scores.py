"""How well a locator does on marked photos, run just as ``locate`` runs it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_tongue.models.locator.dataset import Marked, box_of, full_mask, read_mask
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.errors import PhotoError
from edge_tongue.runtime.image.decode import Source
from edge_tongue.runtime.image.resample import Box
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.pipeline import Preprocessing, cut_out

FOUND_FROM = 0.7


@dataclass(frozen=True)
class Trial:
    outcome: Outcome
    box_iou: float | None
    """None for a photo with no tongue. A refused tongue has 0, here and for its mask."""
    mask_iou: float | None = None


@dataclass(frozen=True)
class LocatorScores:
    tongues: int
    found: int
    """With the status ``ok`` and a box IoU of ``FOUND_FROM`` or more."""
    poor_quality: int
    mean_iou: float | None
    """Of the masks; None where there are none."""
    others: int
    """Photos with no tongue."""
    refused: int

    @classmethod
    def of(cls, trials: Iterable[Trial]) -> LocatorScores:
        trials = list(trials)
        others = [trial.outcome for trial in trials if trial.box_iou is None]
        tongues = [(trial.outcome, trial.box_iou) for trial in trials if trial.box_iou is not None]
        masks = [trial.mask_iou for trial in trials if trial.mask_iou is not None]
        return cls(
            tongues=len(tongues),
            found=sum(iou >= FOUND_FROM for _, iou in tongues),
            poor_quality=sum(outcome.status == "poor_quality" for outcome, _ in tongues),
            mean_iou=float(np.mean(masks)) if masks else None,
            others=len(others),
            refused=sum(outcome != Outcome.OK for outcome in others),
        )

    def __str__(self) -> str:
        parts = {
            f"mean IoU {self.mean_iou or 0:.3f}": self.mean_iou is not None,
            f"{self.found} of {self.tongues} tongues found": self.tongues,
            f"{self.poor_quality} called poor quality": self.tongues,
            f"{self.refused} of {self.others} with no tongue refused": self.others,
        }
        return ", ".join(text for text, applies in parts.items() if applies) or "no photos"


def box_iou(first: Box, second: Box) -> float:
    def area(box: Box) -> int:
        return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)

    (a0, b0, a1, b1), (x0, y0, x1, y1) = first, second
    shared = area((max(a0, x0), max(b0, y0), min(a1, x1), min(b1, y1)))
    return shared / (area(first) + area(second) - shared)


def try_photo(locator: Engine, source: Source, box: Box | None, mask: Path | None = None) -> Trial:
    """The tongue is where the ``mask`` file says, or else in ``box``, or else nowhere."""
    photo, located = cut_out(source, Preprocessing(), locator)
    truth = read_mask(mask, photo.size) if mask else None
    if truth is not None:
        box = box_of(truth)
    if box is None:
        return Trial(located.outcome, None)
    accepted = located.outcome == Outcome.OK
    overlap = accepted * box_iou(box, photo.at_full_scale(located.box))
    if truth is None:
        return Trial(located.outcome, overlap)
    given = full_mask(photo, located)
    shared = float((given & truth).sum() / (given | truth).sum())
    return Trial(located.outcome, overlap, accepted * shared)


def score(locator: Engine, photos: Iterable[Marked]) -> tuple[LocatorScores, list[str]]:
    """The scores, and what is wrong with each photo or mask that had to be left out of them."""
    trials, faults = [], []
    for marked in photos:
        try:
            trials.append(try_photo(locator, marked.path, marked.box, marked.mask))
        except PhotoError as error:
            faults.append(str(error))
    return LocatorScores.of(trials), faults
