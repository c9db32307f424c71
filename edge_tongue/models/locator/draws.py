"""The random choices that the locator's training scenes are made of."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from edge_tongue.models.locator.sources import Source


def chance(rng: Generator, probability: float) -> bool:
    return rng.random() < probability


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def either_sign(rng: Generator) -> int:
    return 1 if chance(rng, 0.5) else -1


def random_box(rng: Generator, size: tuple[int, int], least: float) -> np.ndarray:
    """A box in a picture of ``size``, with sides from about ``least`` of its shorter side."""
    sides = np.ceil(min(size) * log_uniform(rng, least, 1) * rng.uniform(0.8, 1.3, 2))
    sides = np.minimum(sides, size)
    start = np.floor(rng.random(2) * (size - sides))
    return np.concatenate([start, start + sides])


class Pool:
    """Sources from several sets. A large set is drawn from more often, but not in proportion."""

    def __init__(self, sets: Sequence[Sequence[Source]], fallback: Sequence[Source] = ()) -> None:
        self._sets = [sources for sources in sets if sources] or [fallback]
        self._bounds = np.cumsum([len(sources) ** (1 / 3) for sources in self._sets])

    def pick(self, rng: Generator) -> Source:
        sources = self._sets[self._bounds.searchsorted(rng.random() * self._bounds[-1])]
        return sources[rng.integers(len(sources))]
