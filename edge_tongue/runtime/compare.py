"""How far one model's answers lie from another's, with 95% intervals."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Iterable

import numpy as np

from .engines.engine import Engine
from .parallel import ordered_map

Z95 = 1.959964


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".1%"
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


@dataclass(frozen=True)
class Closeness:
    photos: int
    shift: Estimate
    """The mean total-variation distance between the two models' probabilities."""
    agreement: Estimate
    """The share of photos with the same top class."""


def proportion(hits: float, total: float) -> Estimate:
    """With Wilson's interval."""
    share, pull = float(hits / total), Z95**2 / float(total)
    centre = (share + pull / 2) / (1 + pull)
    arm = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, max(centre - arm, 0.0), min(centre + arm, 1.0))


def probabilities(classifier: Engine, crops: Iterable[np.ndarray]) -> np.ndarray:
    """(photos, classes)."""
    outputs = ordered_map(lambda crop: classifier.run({"crop": crop[None]}), crops)
    return np.concatenate([output["probabilities"] for output in outputs])


def shifts(reference: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Each photo's total-variation distance. A NaN counts as the largest there is."""
    return np.nan_to_num(np.abs(reference - other).sum(1) / 2, nan=1.0, posinf=1.0)


def closeness(reference: np.ndarray, other: np.ndarray) -> Closeness:
    """Of two arrays of probabilities, (photos, classes)."""
    distances = shifts(reference, other)
    mean, arm = float(distances.mean()), Z95 * float(distances.std()) / math.sqrt(len(distances))
    same = int((reference.argmax(1) == other.argmax(1)).sum())
    shift = Estimate(mean, max(mean - arm, 0.0), mean + arm)
    return Closeness(len(distances), shift, proportion(same, len(distances)))
