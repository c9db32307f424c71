"""How a network is trained on labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import torch

from edge_tongue.models.objective import Schedule

_SMALLEST_SIZE = 128  # below this, fissures and tooth marks are lost


@dataclass(frozen=True)
class Recipe:
    schedule: Callable[[int], Schedule]
    """From the number of training photos. A batch counts photos, and each gives two views."""
    consistency: float = 0.0
    """The weight of the loss that ties two views of a photo together."""
    progressive: bool = False
    """Whether early epochs see smaller crops, which saves time."""
    warm_up: float = 0.3
    """The share of training over which that loss comes in. An untrained network is consistent."""

    def continued(self) -> Recipe:
        """For going on from trained weights: a few epochs at full size, and at a lower rate."""

        def schedule(photos: int) -> Schedule:
            fresh = self.schedule(photos)
            return replace(
                fresh,
                epochs=max(fresh.epochs // 6, 1),
                learning_rate=fresh.learning_rate / 2,
                averaging=0.3,
            )

        return replace(self, schedule=schedule, progressive=False, warm_up=0)

    def size(self, full: int, done: float) -> int:
        """The crop's side when a share ``done`` of the epochs has passed."""
        if not self.progressive or full <= _SMALLEST_SIZE:
            return full
        sizes = range(_SMALLEST_SIZE, full + 1, 32)
        return sizes[min(int(done * (len(sizes) + 1)), len(sizes) - 1)]


def _default(photos: int) -> Schedule:
    # Small sets need more epochs to take enough steps.
    return Schedule(min(30, max(12, round(10_000 / photos))), 16, 4e-4, averaging=0.12)


def _paper(photos: int) -> Schedule:
    sgd = partial(torch.optim.SGD, momentum=0.9, weight_decay=1e-4)
    return Schedule(300, 64, 0.1, sgd, decay=lambda done: 0.1 ** int(6 * done))


RECIPES = {"default": Recipe(_default, consistency=1.6, progressive=True), "paper": Recipe(_paper)}
