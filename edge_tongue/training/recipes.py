"""How an RWA is trained. No recipe changes a photo's colour: it is the evidence."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from PIL import Image

from edge_tongue.data.cache.crops import Crops
from edge_tongue.models.objective import Schedule

_SMALLEST_SIZE = 160  # below this, fissures and tooth marks are lost
_LARGEST_TILT = 15  # degrees


@dataclass(frozen=True)
class Recipe:
    schedule: Callable[[int], Schedule]
    """From the number of training photos."""
    augment: Callable[[Crops, int, np.random.Generator, int], np.ndarray]
    """From the crops, an index, a generator and a size."""
    progressive: bool = False
    """Whether early epochs see smaller crops, which costs a fifth less time."""

    def size(self, full: int, done: float) -> int:
        """The crop's side when a share ``done`` of the epochs has passed."""
        if not self.progressive or full <= _SMALLEST_SIZE:
            return full
        sizes = range(_SMALLEST_SIZE, full + 1, 32)
        return sizes[min(int(done * (len(sizes) + 1)), len(sizes) - 1)]


def _jittered(crops: Crops, index: int, rng: np.random.Generator, size: int) -> np.ndarray:
    """Some crops stay level, since turning one softens it, and inference turns none."""
    crop = crops.jittered(index, rng, size)
    if rng.random() < 0.3:
        return crop
    pad = size // 8
    padded = Image.fromarray(np.pad(crop, ((pad, pad), (pad, pad), (0, 0)), "symmetric"))
    turned = padded.rotate(rng.uniform(-_LARGEST_TILT, _LARGEST_TILT), Image.Resampling.BICUBIC)
    return np.asarray(turned)[pad:-pad, pad:-pad]


def _shifted(crops: Crops, index: int, rng: np.random.Generator, size: int) -> np.ndarray:
    """The paper's section 7.2: four mirrored pixels of padding, a random crop, a random flip."""
    padded = np.pad(crops[index], ((4, 4), (4, 4), (0, 0)), "symmetric")
    top, left = rng.integers(0, 9, 2)
    crop = padded[top : top + size, left : left + size]
    return crop[:, ::-1] if rng.random() < 0.5 else crop


def _default(photos: int) -> Schedule:
    # Small sets need more epochs to take enough steps.
    return Schedule(min(30, max(12, round(10_000 / photos))), 32, 5e-4, averaging=0.12)


def _paper(photos: int) -> Schedule:
    sgd = partial(torch.optim.SGD, momentum=0.9, weight_decay=1e-4)
    return Schedule(300, 64, 0.1, sgd, decay=lambda done: 0.1 ** int(6 * done))


RECIPES = {
    "default": Recipe(_default, _jittered, progressive=True),
    "paper": Recipe(_paper, _shifted),
}
