"""Teaches a student its teacher's answers, on the very views that the teacher saw.

The teacher costs more for each view than a student's whole step. So it answers a fixed pool of
views once, and every student goes over that pool twice. A view is drawn again from its
number whenever it is needed, at whatever size, so no pixels are stored.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch.nn.functional as F
from PIL import Image
from timm.optim import Muon
from torch import Tensor

from edge_tongue.data.cache.crops import Crops
from edge_tongue.models.objective import Schedule, mixed_precision
from edge_tongue.models.rwa.network import RWA
from edge_tongue.progress import track
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.parallel import ordered_map
from edge_tongue.training.recipes import RECIPES
from edge_tongue.training.supervised import Supervised

PASSES = 2
SCHEDULE = Schedule(PASSES, 32, 1e-3, partial(Muon, weight_decay=0.05), averaging=0.05)
_MIXED = 1 / 3  # of the views. The teacher half remembers its own photos, but not their blends.
_LABEL_WEIGHT = 0.3  # with more, a student learns the labels by heart


@dataclass(frozen=True)
class Views:
    """Augmented views of the training photos, which take turns in a shuffled order.

    They are the same for every seed.
    """

    crops: Crops
    labels: np.ndarray
    """Of each photo."""
    photos: np.ndarray
    """(views, 2): the indices of the two photos that each view blends (mixup)."""
    shares: np.ndarray
    """(views,): how much of the second photo there is. In most views, none."""

    @classmethod
    def of(cls, crops: Crops, labels: np.ndarray, count: int) -> Views:
        rng = np.random.default_rng(0)
        photos = [np.resize(rng.permutation(len(crops)), count), rng.choice(len(crops), count)]
        shares = rng.uniform(0, 0.5, count) * (rng.random(count) < _MIXED)
        return cls(crops, np.array(labels), np.stack(photos, 1), shares.astype(np.float32))

    def __len__(self) -> int:
        return len(self.photos)

    def draw(self, number: int, size: int) -> np.ndarray:
        """The same box, tilt, mirroring and blend at every size."""
        rng = np.random.default_rng([number, 1])
        drawn = (
            RECIPES["default"].augment(self.crops, photo, rng, size)
            for photo in self.photos[number]
        )
        if share := float(self.shares[number]):
            first, second = map(Image.fromarray, drawn)
            return np.asarray(Image.blend(first, second, share))
        return np.ascontiguousarray(next(drawn))


def answers_of(teacher: Engine, views: Views) -> list[np.ndarray]:
    """Its probabilities and attributes, a row a view."""

    def answer(number: int) -> tuple[np.ndarray, np.ndarray]:
        view = views.draw(number, views.crops.preprocessing.size)
        outputs = teacher.run({"crop": view[None]})
        return outputs["probabilities"][0], outputs.get("attributes", np.zeros((1, 0), "f"))[0]

    rows = track(ordered_map(answer, range(len(views))), "Asking the teacher", len(views))
    return [np.stack(column) for column in zip(*rows, strict=True)]


class Distillation(Supervised):
    def __init__(
        self,
        student: RWA,
        views: Views,
        val: Crops,
        answers: Sequence[np.ndarray],
        temperature: Tensor,
    ) -> None:
        """``temperature`` is the teacher's: with the same attributes, so must the student's be."""
        super().__init__(student, views.crops, val, RECIPES["default"])
        self.views, self.temperature = views, temperature.tolist()
        self.targets = [views.labels[views.photos], views.shares, *answers]

    @property
    def size(self) -> int:
        return self.model.config.size

    def __len__(self) -> int:
        return len(self.views)

    def batch(self, indices: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        crops = ordered_map(lambda number: self.views.draw(number, self.size), indices)
        return np.stack(list(crops)), *(target[indices] for target in self.targets)

    def forward(self, crops: Tensor, *targets: Tensor) -> Tensor:
        labels, shares, probabilities, attributes = targets
        with mixed_precision(crops.device):
            scores = self.model.score(crops)
        logits = scores.logits / self.temperature[0]
        loss = F.kl_div(logits.log_softmax(1), probabilities, reduction="batchmean")
        if scores.attributes is not None:
            loss = loss + (scores.attributes - attributes).square().sum(1).mean()
        first, second = (F.cross_entropy(logits, c, reduction="none") for c in labels[..., 0].T)
        return loss + _LABEL_WEIGHT * first.lerp(second, shares).mean()

    def identity(self) -> object:
        return super().identity(), len(self.views), self.temperature
