"""How an RWA is trained. No recipe changes a photo's colour: it is the evidence."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import nn

from edge_tongue.data.cache.crops import Crops

_SMALLEST_SIZE = 160  # below this, fissures and tooth marks are lost
_LARGEST_TILT = 15  # degrees


@dataclass(frozen=True)
class Recipe:
    name: str
    pretrained: bool
    batch_size: int
    learning_rate: float
    epochs: Callable[[int], int]
    """From the number of training photos."""
    optimizer: Callable[[Iterable[nn.Parameter], float], torch.optim.Optimizer]
    schedule: Callable[[float], float]
    """The share of the learning rate, from the share of training that is done."""
    augment: Callable[[Crops, int, np.random.Generator, int], np.ndarray]
    """From the crops, an index, a generator and a size."""
    averaging: float = 0.0
    """The span, as a share of training, of the moving average of the weights that is kept."""
    progressive: bool = False
    """Whether early epochs see smaller crops, which costs a fifth less time."""

    def size(self, full: int, done: float) -> int:
        """The crop's side when a share ``done`` of the epochs has passed."""
        if not self.progressive or full <= _SMALLEST_SIZE:
            return full
        sizes = range(_SMALLEST_SIZE, full + 1, 32)
        return sizes[min(int(done * (len(sizes) + 1)), len(sizes) - 1)]


def _warm_cosine(done: float) -> float:
    return min(0.02 + done / 0.08, (1 + math.cos(math.pi * done)) / 2)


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


RECIPES = {
    "default": Recipe(
        name="default",
        pretrained=True,
        batch_size=32,
        learning_rate=5e-4,
        # Small sets need more passes to take enough steps.
        epochs=lambda photos: min(30, max(12, round(10_000 / photos))),
        optimizer=lambda weights, rate: torch.optim.AdamW(
            weights, rate, weight_decay=0.05, fused=True
        ),
        schedule=_warm_cosine,
        augment=_jittered,
        averaging=0.12,
        progressive=True,
    ),
    "paper": Recipe(
        name="paper",
        pretrained=False,
        batch_size=64,
        learning_rate=0.1,
        epochs=lambda photos: 300,
        optimizer=lambda weights, rate: torch.optim.SGD(
            weights, rate, momentum=0.9, weight_decay=1e-4
        ),
        schedule=lambda done: 0.1 ** int(6 * done),  # a tenth every 50 of 300 epochs
        augment=_shifted,
    ),
}
