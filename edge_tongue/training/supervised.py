"""Trains a network on labels."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from edge_tongue.data.cache.crops import Crops, batched
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.models.network import Network
from edge_tongue.models.objective import Objective, mixed_precision
from edge_tongue.runtime.image import resample
from edge_tongue.runtime.predictions import NO_CLASS
from edge_tongue.training.recipes import Recipe

_TEMPERATURES = torch.logspace(-1.5, 1, 251)


class Supervised(Objective):
    def __init__(self, model: Network, train: Crops, val: Crops, recipe: Recipe) -> None:
        super().__init__(model)
        self.crops, self.val, self.recipe = train, val, recipe
        self.labels = label_indices(train.examples, model.tasks)
        model.start_from_prior(torch.from_numpy(self.labels))

    def __len__(self) -> int:
        return len(self.crops)

    @property
    def size(self) -> int:
        full = self.crops.preprocessing.size
        return (
            self.recipe.size(full, self.done)
            if self.epochs_left and not self.model.fixed_size
            else full
        )

    def batch(self, indices: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        crops = [self.recipe.augment(self.crops, index, rng, self.size) for index in indices]
        return np.stack(crops), self.labels[indices]

    def forward(self, crops: Tensor, labels: Tensor) -> Tensor:
        with mixed_precision(crops.device):
            scores = self.model.score(crops)
        return self.model.loss(scores, labels)

    @torch.no_grad()
    def validate(self, model: Network) -> tuple[float, float]:
        """The means over the tasks. It also fits the model's temperatures."""
        device = model.temperature.device
        resized = (resample.crop(crop, resample.whole(crop), self.size) for crop in self.val)
        with mixed_precision(device):
            batches = (torch.from_numpy(batch).to(device) for batch in batched(resized))
            logits = torch.cat([model.score(batch).logits.cpu() for batch in batches])
        labels = torch.from_numpy(label_indices(self.val.examples, model.tasks))
        scores = []
        for task, z in enumerate(logits.split(model.class_counts, 1)):
            if (known := labels[:, task] != NO_CLASS).any():
                model.temperature[task], loss = fit_temperature(z[known], labels[known, task])
                scores.append(((z.argmax(1) == labels[:, task])[known].float().mean().item(), loss))
        accuracy, loss = np.mean(scores, 0).tolist()
        return accuracy, loss

    def identity(self) -> object:
        photos: Sequence[object] = [
            (e.sha256, e.labels) for e in self.crops.examples + self.val.examples
        ]
        return self.model.config, self.crops.identity, photos


def fit_temperature(logits: Tensor, labels: Tensor) -> tuple[float, float]:
    """The temperature with the least cross-entropy, and that loss.

    The labels are smoothed by one photo's worth, as in Platt scaling: a small split with no
    mistake in it would otherwise send the temperature to zero, and every probability to 1.
    """
    smoothing = 1 / (len(labels) + 2)
    losses = [F.cross_entropy(logits / t, labels, label_smoothing=smoothing) for t in _TEMPERATURES]
    loss, index = torch.stack(losses).min(0)
    return _TEMPERATURES[index].item(), loss.item()
