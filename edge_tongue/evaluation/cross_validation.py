"""Repeated stratified k-fold, for any model that can be fitted afresh on some photos."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge_tongue.evaluation.folds import stratified_folds
from edge_tongue.runtime.errors import InputError

_MOST_REPEATS = 100


@dataclass(frozen=True)
class Round:
    """One fit, and the photos that it is then asked about."""

    train: np.ndarray
    test: np.ndarray
    seed: int


@dataclass(frozen=True)
class Plan:
    """By default the CHDNet paper's 10 × 5."""

    folds: int = 5
    repeats: int = 10
    contiguous: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise InputError(f"--folds must be 2 or more, not {self.folds}.")
        if not 1 <= self.repeats <= _MOST_REPEATS:
            raise InputError(f"--repeats must be from 1 to {_MOST_REPEATS}, not {self.repeats}.")
        if self.seed < 0:
            raise InputError(f"--seed must be 0 or more, not {self.seed}.")

    @property
    def order(self) -> str:
        return "contiguous" if self.contiguous else "shuffled"

    def __str__(self) -> str:
        return f"{self.repeats} × {self.folds} {self.order} folds"

    def rounds(self, labels: np.ndarray, groups: np.ndarray, classes: Sequence[str]) -> list[Round]:
        """Each photo is tested once a repeat. More repeats leave the earlier ones as they were."""
        if self.folds > len(labels):
            raise InputError(f"{len(labels)} photos cannot fill {self.folds} folds.")
        rng = np.random.default_rng(self.seed)
        rounds = []
        for _ in range(self.repeats):
            shuffler = None if self.contiguous else rng
            folds = stratified_folds(labels, groups, classes, self.folds, shuffler)
            rounds += [
                Round(np.flatnonzero(folds != k), np.flatnonzero(folds == k), seed)
                for k, seed in enumerate(rng.integers(2**31, size=self.folds).tolist())
            ]
        return rounds
