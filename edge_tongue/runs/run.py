"""A trained model, with all that export and evaluation need."""

import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from edge_tongue.data.cache.crops import Crops, CropSet, batched
from edge_tongue.data.example import Example
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.models.classifier import Classifier
from edge_tongue.models.registry import MODELS
from edge_tongue.progress import track
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.outcomes import SYNTHETIC
from edge_tongue.runtime.pipeline import Preprocessing
from edge_tongue.runtime.predictions import Outputs, Predictions, stacked
from edge_tongue.runtime.task import Task

_BATCH = 8


@dataclass(frozen=True)
class Run:
    model: Classifier
    preprocessing: Preprocessing
    locator: bytes | None
    examples: list[Example]
    training: dict[str, Any] = field(default_factory=dict)
    """How training went."""
    synthetic: bool = False
    teacher: "Run | None" = None
    """For a student, the model that it learned from, with the same photos."""

    @property
    def name(self) -> str:
        return next(
            name for name, entry in MODELS.items() if type(self.model.config) is entry.config
        )

    @property
    def tasks(self) -> list[Task]:
        return self.model.tasks

    @property
    def note(self) -> str:
        """To be shown wherever the model's results are."""
        return SYNTHETIC if self.synthetic else ""

    def split(self, name: str) -> list[Example]:
        return [example for example in self.examples if example.split == name]

    def crops(self, examples: list[Example], jitter: bool = False) -> Crops:
        """Any photos, cropped as the training photos were."""
        return Crops(examples, self.preprocessing, self.locator, jitter)

    @torch.no_grad()
    def outputs(self, crops: CropSet) -> Outputs:
        """PyTorch's, in FP32: what every export is compared with."""
        batches = track(batched(crops, _BATCH), "Running PyTorch", math.ceil(len(crops) / _BATCH))
        outputs = (self.model(torch.from_numpy(batch)) for batch in batches)
        return stacked({name: value.numpy() for name, value in o.items()} for o in outputs)

    def predict(self, crops: Crops, outputs: Outputs | None = None) -> Predictions:
        """``outputs`` are those of a graph that stands in for the model, on these crops."""
        labels = label_indices(crops.requested, self.tasks)
        return Predictions.of(self.tasks, crops.status, labels, outputs or self.outputs(crops))

    def with_photos_in(self, place: Path) -> "Run":
        """Its own photos, with their labels and splits, under a folder or beside a table."""
        root = (place.parent if place.is_file() else place).resolve()
        common = Path(os.path.commonpath([example.path.parent for example in self.examples]))
        for old in (common, *common.parents):
            moved = [replace(e, path=root / e.path.relative_to(old)) for e in self.examples]
            if 2 * sum(example.path.is_file() for example in moved) > len(moved):
                teacher = self.teacher and replace(self.teacher, examples=moved)
                return replace(self, examples=moved, teacher=teacher)
        example = self.examples[0].path.relative_to(common)
        raise InputError(f"The run's photos, such as {example}, are not under {root}.")
