"""What the training loop teaches: where a batch comes from, and what is lost on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from edge_tongue.data.cache.crops import Crops
from edge_tongue.models.rwa.network import RWA, Scores
from edge_tongue.training.device import mixed_precision
from edge_tongue.training.recipes import Recipe


class Objective(nn.Module):
    """Calling it on a batch gives the loss. It is the module that DDP wraps."""

    def __init__(self, model: RWA) -> None:
        super().__init__()
        self.model = model

    def __len__(self) -> int:
        """How many examples an epoch shows."""
        raise NotImplementedError

    def batch(
        self, indices: np.ndarray, rng: np.random.Generator, size: int
    ) -> tuple[np.ndarray, ...]:
        """Crops (N, size, size, 3), and then the targets that ``loss`` takes."""
        raise NotImplementedError

    def loss(self, scores: Scores, *targets: Tensor) -> Tensor:
        raise NotImplementedError

    def content(self) -> Iterator[np.ndarray]:
        """All that is taught. Training resumes only if none of it has changed."""
        raise NotImplementedError

    def forward(self, crops: Tensor, *targets: Tensor) -> Tensor:
        with mixed_precision(crops.device):
            scores = self.model.score(crops)
        return self.loss(scores, *targets)


class Supervised(Objective):
    def __init__(self, model: RWA, crops: Crops, labels: Sequence[int], recipe: Recipe) -> None:
        super().__init__(model)
        self.crops, self.labels, self.augment = crops, np.array(labels), recipe.augment
        model.start_from_prior(torch.tensor(labels))

    def __len__(self) -> int:
        return len(self.crops)

    def batch(
        self, indices: np.ndarray, rng: np.random.Generator, size: int
    ) -> tuple[np.ndarray, ...]:
        crops = [self.augment(self.crops, index, rng, size) for index in indices]
        return np.stack(crops), self.labels[indices]

    def loss(self, scores: Scores, *targets: Tensor) -> Tensor:
        return self.model.loss(scores, *targets)

    def content(self) -> Iterator[np.ndarray]:
        yield self.labels
        yield from self.crops
