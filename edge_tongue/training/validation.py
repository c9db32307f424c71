"""Scores a model on the val split after each epoch, and fits its temperature there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from edge_tongue.data.cache.crops import Crops, batched
from edge_tongue.models.rwa.network import RWA
from edge_tongue.runtime.image import resample
from edge_tongue.training.device import mixed_precision

_TEMPERATURES = torch.logspace(-1.5, 1, 251)


@dataclass(frozen=True)
class Validation:
    crops: Crops
    labels: Sequence[int]

    @property
    def size(self) -> int:
        return self.crops.preprocessing.size

    @property
    def content(self) -> Iterator[np.ndarray]:
        yield np.array(self.labels)
        yield from self.crops

    @torch.no_grad()
    def score(self, model: RWA, size: int) -> tuple[float, float, float]:
        """Accuracy, loss and temperature."""
        device = model.eval().temperature.device
        resized = (resample.crop(crop, resample.whole(crop), size) for crop in self.crops)
        with mixed_precision(device):
            batches = (torch.from_numpy(batch).to(device) for batch in batched(resized))
            logits = torch.cat([model.score(batch).logits.cpu() for batch in batches])
        truth = torch.tensor(self.labels)
        temperature, loss = fit_temperature(logits, truth)
        return (logits.argmax(1) == truth).float().mean().item(), loss, temperature


def fit_temperature(logits: Tensor, labels: Tensor) -> tuple[float, float]:
    """The temperature with the least cross-entropy, and that loss.

    The labels are smoothed by one photo's worth, as in Platt scaling: a small split with no
    mistake in it would otherwise send the temperature to zero, and every probability to 1.
    """
    smoothing = 1 / (len(labels) + 2)
    losses = [F.cross_entropy(logits / t, labels, label_smoothing=smoothing) for t in _TEMPERATURES]
    loss, index = torch.stack(losses).min(0)
    return _TEMPERATURES[index].item(), loss.item()
