"""A trained model, with all that export and evaluation need."""

import copy
import math
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from edge_tongue.data.cache.crops import Crops, CropSet, batched
from edge_tongue.data.example import Example
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.data.retakes import Retake
from edge_tongue.models.classifier import Classifier
from edge_tongue.models.decision import Calibration, Decision, Familiarity
from edge_tongue.models.registry import ALL_MODELS
from edge_tongue.models.tracker import Tracker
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
    teacher: Run | None = None
    """For a student, the model that it learned from, with the same photos."""
    calibration: dict[str, Calibration] = field(default_factory=dict)
    """By camera mode, the one in use first. Empty in a run of an earlier release."""
    familiarity: Familiarity | None = None
    chinese: dict[str, str] = field(default_factory=dict)
    """The Chinese for names of tasks, classes and attributes."""

    @property
    def name(self) -> str:
        return next(
            name for name, entry in ALL_MODELS.items() if type(self.model.config) is entry.config
        )

    @property
    def tasks(self) -> list[Task]:
        return self.model.tasks

    @property
    def note(self) -> str:
        """To be shown wherever the model's results are."""
        return SYNTHETIC if self.synthetic else ""

    @property
    def camera(self) -> str:
        return self.model.config.camera

    @cached_property
    def decision(self) -> Decision | None:
        if not self.familiarity:
            return None
        thresholds = next(iter(self.calibration.values())).thresholds
        return Decision([len(task.classes) for task in self.tasks], thresholds, self.familiarity)

    @cached_property
    def tracker(self) -> Tracker | None:
        scores = sum(len(task.classes) + len(task.attributes) for task in self.tasks)
        return self.decision and Tracker(self.decision, scores)

    @property
    def known_photos(self) -> list[Example]:
        """Its own, and those that only an earlier run, from which it went on, was trained with."""
        rows = self.training.get("earlier_photos", [])
        return self.examples + [Example(**{**row, "path": Path(row["path"])}) for row in rows]

    def for_camera(self, camera: str) -> Run:
        """With the temperatures and thresholds that were fitted for that camera mode."""
        model, chosen = self.model, self.calibration[camera]
        if chosen.temperatures:
            model = copy.deepcopy(model)
            model.temperature.copy_(torch.tensor(chosen.temperatures))
        return replace(self, model=model, calibration={camera: chosen, **self.calibration})

    def split(self, name: str) -> list[Example]:
        return [example for example in self.examples if example.split == name]

    def crops(
        self, examples: list[Example], regions: bool = False, retake: Retake | None = None
    ) -> Crops:
        """Any photos, cropped as the training photos were."""
        return Crops(examples, self.preprocessing, self.locator, regions, retake)

    def outputs(self, crops: CropSet) -> Outputs:
        """The model's own, in FP32: what every export is compared with."""
        batches = track(batched(crops, _BATCH), "Running the model", math.ceil(len(crops) / _BATCH))
        return stacked(map(self.classify, batches))

    @torch.no_grad()
    def classify(self, batch: np.ndarray) -> Outputs:
        """The classify stage, for uint8 crops (N, S, S, 3)."""
        outputs = self.model(crop := torch.tensor(batch))
        outputs |= self.decision(crop, outputs["probabilities"]) if self.decision else {}
        return {name: value.numpy() for name, value in outputs.items()}

    def predict(self, crops: Crops, outputs: Outputs | None = None) -> Predictions:
        """``outputs`` are those of a graph that stands in for the model, on these crops."""
        labels = label_indices(crops.requested, self.tasks)
        return Predictions.of(self.tasks, crops.status, labels, outputs or self.outputs(crops))

    def with_photos_in(self, place: Path) -> Run:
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
