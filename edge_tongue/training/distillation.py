"""Teaches a student its teacher's answers, on the very views that the teacher saw.

The teacher costs more for each view than a student's whole step. So it answers a fixed pool of
views once, and every student goes over that pool twice. A view is drawn again from its
number whenever it is needed, at whatever size, so no pixels are stored.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
import torch.nn.functional as F
from timm.optim import Muon
from torch import Tensor

from edge_tongue.data.cache import Crops
from edge_tongue.models.rwa import RWA, Scores
from edge_tongue.progress import track
from edge_tongue.runtime.engine import Engine
from edge_tongue.runtime.parallel import ordered_map
from edge_tongue.training.lesson import Lesson
from edge_tongue.training.recipes import RECIPES

PASSES = 2
RECIPE = replace(
    RECIPES["default"],
    name="distillation",
    learning_rate=1.2e-3,
    epochs=lambda photos: PASSES,
    optimizer=lambda weights, rate: Muon(weights, rate, weight_decay=0.05),
    averaging=0.05,
    progressive=False,
)
_LABEL_WEIGHT = 0.5


@dataclass(frozen=True)
class Views:
    """Augmented views of the training photos, which take turns in a shuffled order."""

    crops: Crops
    labels: np.ndarray
    """Of each photo."""
    photos: np.ndarray
    """Of each view, the index of its photo."""
    seed: int

    @classmethod
    def of(cls, crops: Crops, labels: Sequence[int], count: int, seed: int) -> Views:
        order = np.random.default_rng(seed).permutation(len(crops))
        return cls(crops, np.array(labels), np.resize(order, count), seed)

    def __len__(self) -> int:
        return len(self.photos)

    def draw(self, number: int, size: int) -> np.ndarray:
        """The same box, tilt and mirroring at every size."""
        rng = np.random.default_rng([self.seed, number, 1])
        return RECIPE.augment(self.crops, self.photos[number], rng, size)


def answers_of(teacher: Engine, views: Views) -> list[np.ndarray]:
    """Its probabilities and attributes, a row a view."""

    def answer(number: int) -> tuple[np.ndarray, np.ndarray]:
        view = views.draw(number, views.crops.preprocessing.size)
        outputs = teacher.run({"crop": np.ascontiguousarray(view[None])})
        return outputs["probabilities"][0], outputs.get("attributes", np.zeros((1, 0), "f"))[0]

    rows = track(ordered_map(answer, range(len(views))), "Asking the teacher", len(views))
    return [np.stack(column) for column in zip(*rows, strict=True)]


class FromTeacher(Lesson):
    def __init__(
        self, student: RWA, views: Views, answers: Sequence[np.ndarray], temperature: float
    ) -> None:
        """``temperature`` is the teacher's: with the same attributes, so must the student's be."""
        super().__init__(student)
        self.views, self.temperature = views, temperature
        self.targets = [views.labels[views.photos], *answers]
        student.start_from_prior(torch.from_numpy(views.labels))

    def __len__(self) -> int:
        return len(self.views)

    def batch(
        self, indices: np.ndarray, rng: np.random.Generator, size: int
    ) -> tuple[np.ndarray, ...]:
        crops = ordered_map(lambda number: self.views.draw(number, size), indices)
        return np.stack(list(crops)), *(target[indices] for target in self.targets)

    def loss(self, scores: Scores, *targets: Tensor) -> Tensor:
        labels, probabilities, attributes = targets
        logits = scores.logits / self.temperature
        loss = F.kl_div(logits.log_softmax(1), probabilities, reduction="batchmean")
        if scores.attributes is not None:
            loss = loss + (scores.attributes - attributes).square().sum(1).mean()
        return loss + _LABEL_WEIGHT * F.cross_entropy(logits, labels)

    def content(self) -> Iterator[np.ndarray]:
        yield from self.targets  # the teacher's answers change with any photo
