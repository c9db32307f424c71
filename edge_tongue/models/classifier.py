"""What every classifier offers to training, the run folder, the gate and the compiler."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from torch import Tensor, nn

from edge_tongue.runtime.task import Task


@dataclass(frozen=True)
class Labelled:
    """The training photos of one task."""

    crops: Sequence[np.ndarray]
    labels: np.ndarray
    groups: np.ndarray
    """Photos of one group are never on both sides of a fold."""
    classes: Sequence[str]

    def take(self, indices: np.ndarray) -> Labelled:
        crops = [self.crops[index] for index in indices]
        return Labelled(crops, self.labels[indices], self.groups[indices], self.classes)


class Classifier(nn.Module):
    """The classify stage, from a crop's raw pixels to calibrated probabilities.

    ``type(model)(model.config, model.tasks)`` and ``load_state_dict`` must rebuild the model, with
    no download. A model that is trained by gradient descent extends ``Network`` instead.
    """

    engine = "PyTorch FP32"
    """What computes its answers."""
    graph: bytes | None = None
    """The stage in ONNX, for a model that needs no exporting."""

    def __init__(self, config: Any, tasks: Sequence[Task]) -> None:
        super().__init__()
        self.config, self.tasks = config, list(tasks)

    @classmethod
    def create(cls, config: Any, tasks: Sequence[Task]) -> Self:
        """The model that training starts from, with any pretrained weights."""
        return cls(config, tasks)

    def fit(self, photos: Labelled, device: str) -> tuple[Classifier, dict[str, Any]]:
        """The fitted model, on the CPU, and a record of the fit for ``run.json``."""
        raise NotImplementedError

    def forward(self, crop: Tensor) -> dict[str, Tensor]:
        """uint8 RGB (N, S, S, 3) to named outputs.

        ``probabilities`` (N, classes of all tasks) is required. ``attributes`` (N, attributes of
        all tasks) and ``attention`` (N, 4, h, w) are given by the models that have them.
        """
        raise NotImplementedError

    def why_not_exportable(self) -> str | None:
        """If no graph can hold this model: the reason and the fix, to follow a colon."""
        return None
