"""Trains a student on its teacher's answers, averaged over several views of each photo.

The average is steadier than any one answer. The student learns to give it from one view, whatever
the light and the pose, so it gains that steadiness at no cost in time.
"""

import copy
import zlib
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from edge_tongue.data.cache.crops import Crops
from edge_tongue.models.muon import Muon
from edge_tongue.models.network import Network
from edge_tongue.models.objective import Schedule, mixed_precision
from edge_tongue.progress import track
from edge_tongue.runs.run import Run
from edge_tongue.runtime.predictions import Outputs, stacked
from edge_tongue.training.augmentation import views
from edge_tongue.training.device import memory_format
from edge_tongue.training.recipes import Recipe
from edge_tongue.training.supervised import Supervised

SCHEDULE = Schedule(1, 32, 1e-3, partial(Muon, weight_decay=0.05), averaging=0.08)
_PAIRS, _STRENGTH = 2, 0.4  # of the teacher's views
_LABEL_WEIGHT = 0.3  # with more, a student memorizes the labels
_CONSISTENCY = 1.0
_BATCH = 8


@torch.no_grad()
def teacher_answers(teacher: Run, crops: Crops, device: torch.device) -> Outputs:
    """Its mean probabilities and attributes, with a row for each of ``crops``."""
    model = copy.deepcopy(teacher.model).to(device, memory_format=memory_format(device))
    torch.manual_seed(0)

    def answer(indices: np.ndarray) -> Outputs:
        parts = zip(*map(crops.region, indices), strict=True)
        regions, masks, aspects = (torch.from_numpy(np.stack(part)).to(device) for part in parts)
        size, camera = teacher.preprocessing.size, teacher.camera
        pairs = [views(regions, masks, aspects, size, camera, _STRENGTH) for _ in range(_PAIRS)]
        with mixed_precision(device):
            outputs = model(torch.cat(pairs))
        return {
            name: value.float().unflatten(0, (2 * _PAIRS, -1)).mean(0).cpu().numpy()
            for name, value in outputs.items()
        }

    batches = np.array_split(np.arange(len(crops)), -(-len(crops) // _BATCH))
    return stacked(map(answer, track(batches, "Running the teacher")))


class Distillation(Supervised):
    def __init__(
        self,
        student: Network,
        train: Crops,
        val: Crops,
        answers: Outputs,
        temperatures: list[float],
    ) -> None:
        """With the teacher's attributes, the student must also have its ``temperatures``."""
        super().__init__(student, train, val, Recipe(lambda photos: SCHEDULE, _CONSISTENCY))
        self.answers, self.temperatures = answers, temperatures

    def batch(self, indices: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        attributes = self.answers.get("attributes", self.answers["probabilities"][:, :0])
        return (
            self.answers["probabilities"][indices],
            attributes[indices],
            *super().batch(indices, rng),
        )

    def forward(self, *batch: Tensor) -> Tensor:
        probabilities, attributes, labels = (target.repeat(2, 1) for target in batch[:3])
        scores = self.score_views(*batch[3:])
        loss = F.kl_div(self.log_probabilities(scores.logits), probabilities, reduction="batchmean")
        if scores.attributes is not None:
            loss = loss + (scores.attributes - attributes).square().sum(1).mean()
        loss = loss / len(self.model.tasks) + _LABEL_WEIGHT * self.model.loss(scores, labels)
        return loss + self.consistency_loss(scores)

    def identity(self) -> object:
        return super().identity(), zlib.crc32(self.answers["probabilities"].tobytes())
