"""Estimates with 95% confidence intervals."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

Z95 = 1.959964


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".1%"
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def proportion(hits: float, total: float, z: float = Z95) -> Estimate:
    """With Wilson's interval, of ``z`` standard errors."""
    share, pull = float(hits / total), z**2 / float(total)
    centre = (share + pull / 2) / (1 + pull)
    arm = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, max(centre - arm, 0.0), min(centre + arm, 1.0))


def mean(values: np.ndarray) -> Estimate:
    """Of values that are never negative, with the normal interval."""
    value, arm = float(values.mean()), Z95 * float(values.std()) / math.sqrt(len(values))
    return Estimate(value, max(value - arm, 0.0), value + arm)


def paired_difference(gains: np.ndarray) -> Estimate:
    """A difference of two accuracies, from each photo's 1, -1 or 0.

    With Bonett and Price's interval, which does not shrink to a point when no answer has changed.
    """
    gained, lost = ((int(np.sum(gains == g)) + 1) / (len(gains) + 2) for g in (1, -1))
    arm = Z95 * math.sqrt((gained + lost - (gained - lost) ** 2) / (len(gains) + 2))
    return Estimate(float(gains.mean()), max(gained - lost - arm, -1), min(gained - lost + arm, 1))
