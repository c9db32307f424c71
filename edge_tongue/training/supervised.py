"""Trains a network on labels."""

import numpy as np
import torch
from torch import Tensor

from edge_tongue.data.cache.crops import Crops, batched
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.models.network import HeadOutput, Network
from edge_tongue.models.objective import Objective, mixed_precision
from edge_tongue.runtime.image import resample
from edge_tongue.runtime.predictions import NO_CLASS
from edge_tongue.training.augmentation import shifted, views
from edge_tongue.training.calibration import fit_temperature
from edge_tongue.training.recipes import Recipe

_ATTRIBUTE_TEMPERATURE = 0.35  # attributes lie in 0..1, so their scores are flatter than logits


class Supervised(Objective):
    def __init__(self, model: Network, train: Crops, val: Crops, recipe: Recipe) -> None:
        super().__init__(model)
        self.crops, self.val, self.recipe = train, val, recipe
        self.labels = label_indices(train.examples, model.tasks)
        self.temperatures = [_ATTRIBUTE_TEMPERATURE if model.has_attributes else 1] * len(
            model.tasks
        )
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
        if self._as_published:
            return self.labels[indices], np.stack([self.crops[index] for index in indices])
        return self.labels[indices], *map(
            np.stack, zip(*map(self.crops.region, indices), strict=True)
        )

    def forward(self, labels: Tensor, *photos: Tensor) -> Tensor:
        if self._as_published:
            return self.model.loss(self._score(shifted(*photos)), labels)
        scores = self.score_views(*photos)
        return self.model.loss(scores, labels.repeat(2, 1)) + self.consistency_loss(scores)

    def score_views(self, regions: Tensor, masks: Tensor, aspects: Tensor) -> HeadOutput:
        return self._score(views(regions, masks, aspects, self.size, self.model.config.camera))

    def consistency_loss(self, scores: HeadOutput) -> Tensor:
        """The symmetric KL divergence between the two views of each photo, averaged over tasks."""
        first, second = self.log_probabilities(scores.logits).chunk(2)
        divergence = ((first.exp() - second.exp()) * (first - second)).sum(1).mean() / 2
        ramp = self.done / self.recipe.warm_up if self.done < self.recipe.warm_up else 1
        return self.recipe.consistency * ramp * divergence / len(self.model.tasks)

    def log_probabilities(self, logits: Tensor) -> Tensor:
        parts = zip(logits.split(self.model.class_counts, 1), self.temperatures, strict=True)
        return torch.cat([(z / temperature).log_softmax(1) for z, temperature in parts], 1)

    def _score(self, crops: Tensor) -> HeadOutput:
        with mixed_precision(crops.device):
            return self.model.score(crops)

    @property
    def _as_published(self) -> bool:
        return not self.recipe.consistency and self.model.config.camera == "fixed"

    @torch.no_grad()
    def validate(self, model: Network) -> tuple[float, float]:
        """The means over the tasks."""
        device = model.temperature.device
        resized = (resample.crop(crop, resample.whole(crop), self.size) for crop in self.val)
        with mixed_precision(device):
            batches = (torch.from_numpy(batch).to(device) for batch in batched(resized))
            logits = torch.cat([model.score(batch).logits.cpu() for batch in batches])
        labels = torch.from_numpy(label_indices(self.val.examples, model.tasks))
        scores = []
        for task, z in enumerate(logits.split(model.class_counts, 1)):
            if (known := labels[:, task] != NO_CLASS).any():
                _, loss = fit_temperature(z[known], labels[known, task])
                scores.append(((z.argmax(1) == labels[:, task])[known].float().mean().item(), loss))
        accuracy, loss = np.mean(scores, 0).tolist()
        return accuracy, loss

    def identity(self) -> object:
        photos = [(c.contents, [e.labels for e in c.requested]) for c in (self.crops, self.val)]
        return self.model.config, self.crops.identity, photos
