"""What follows every classifier: whether each answer is sure, and whether the crop is familiar.

It uses no Boolean tensor, since those have a record of failed builds on a Jetson.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

NEVER = 2.0
"""A threshold that no probability reaches."""
_SIDE, _COLOUR_GRID, _DETAIL_GRID = 32, 4, 3
_BLANK = 6  # levels from black or from white


@dataclass(frozen=True)
class Calibration:
    """Fitted on one kind of retake of the val photos. Each list has a value for each task."""

    thresholds: list[float]
    """The least probability of a sure answer."""
    temperatures: list[float] | None = None
    """None if the model keeps its own."""


@dataclass(frozen=True)
class Familiarity:
    """What the training photos look like."""

    most_blank: float
    """The share of a crop that may be pure black or white, as around a tongue that is cut out."""
    mean: list[float] | None = None
    """Of ``appearance``. None if the locator checks every picture, which it does better."""
    whitening: list[list[float]] | None = None
    """Maps a difference from ``mean`` to a vector whose length is at most 1 for a familiar crop."""


class Decision(nn.Module):
    def __init__(
        self, class_counts: Sequence[int], thresholds: Sequence[float], familiar: Familiarity
    ) -> None:
        super().__init__()
        self.class_counts, self.familiar = list(class_counts), familiar
        self.register_buffer("thresholds", torch.tensor(thresholds))
        self.register_buffer("mean", torch.tensor(familiar.mean or []))
        self.register_buffer("whitening", torch.tensor(familiar.whitening or []))

    def forward(self, crop: Tensor, probabilities: Tensor) -> dict[str, Tensor]:
        """``sure`` (N, tasks) is 1 or 0. ``novelty`` (N, 1) is over 1 for an unfamiliar crop."""
        image = crop.float()
        novelty = blank_share(image) / self.familiar.most_blank
        if self.familiar.mean:
            whitened = (appearance(image) - self.mean) @ self.whitening
            novelty = torch.maximum(novelty, (whitened * whitened).sum(1, keepdim=True))
        return {"sure": self.sure(probabilities), "novelty": novelty}

    def sure(self, probabilities: Tensor) -> Tensor:
        tops = [p.amax(1, keepdim=True) for p in probabilities.split(self.class_counts, 1)]
        return (torch.cat(tops, 1) - self.thresholds).sign().relu()


def blank_share(image: Tensor) -> Tensor:
    """Float (N, S, S, 3) to (N, 1): the share of a sample of its pixels that is black or white."""
    step = image.shape[1] // 16
    pixels = image[:, step // 2 :: step, step // 2 :: step].flatten(1, 2)
    distance = torch.minimum(pixels.amax(2), 255 - pixels.amin(2))
    return (_BLANK - distance).clamp(0, 1).mean(1, keepdim=True)


def appearance(image: Tensor) -> Tensor:
    """Float (N, S, S, 3) to (N, 57): colour on a coarse grid, and the amount of detail on another.

    Both are logarithms, so that a change of exposure is only a shift.
    """
    small = (reduced(image) + 8).log()
    grey = small.mean(1, keepdim=True)
    edges = grey[..., 1:-1, 1:-1] - F.avg_pool2d(grey, 3, 1)
    detail = 0.1 * (F.avg_pool2d(edges * edges, (_SIDE - 2) // _DETAIL_GRID) + 1e-5).log()
    return torch.cat([F.avg_pool2d(small, _SIDE // _COLOUR_GRID).flatten(1), detail.flatten(1)], 1)


def reduced(image: Tensor) -> Tensor:
    """(N, S, S, 3) to (N, 3, 32, 32), by matrices that average, since S may be any size."""
    size, cells = image.shape[1], np.arange(_SIDE + 1)
    edges = np.clip(cells * size / _SIDE - np.arange(size)[:, None], 0, 1)
    matrix = image.new_tensor(np.diff(edges) * _SIDE / size)
    # The channels are separated only once there are few rows.
    rows = (matrix.T @ image.flatten(2)).unflatten(2, (size, 3))
    return rows.permute(0, 3, 1, 2) @ matrix
