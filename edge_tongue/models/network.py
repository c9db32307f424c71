"""A classifier that is trained by gradient descent: any features, and a head for each task.

The equation numbers are those of the RWA paper (Wen et al. 2024).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edge_tongue.models.classifier import Classifier
from edge_tongue.runtime.predictions import NO_CLASS
from edge_tongue.runtime.task import Task, attribute_slices, class_slices


class HeadOutput(NamedTuple):
    logits: Tensor
    """(N, classes of all tasks), before the temperature."""
    attributes: Tensor | None
    """(N, attributes of all tasks)."""


class Network(Classifier):
    """A subclass builds its layers, calls ``add_head``, and implements ``features``."""

    matrix: Tensor
    temperature: Tensor
    fixed_size = False
    """Whether it takes only crops of ``config.size``."""

    def __init__(self, config: Any, tasks: Sequence[Task]) -> None:
        super().__init__(config, tasks)
        self.class_counts = [len(task.classes) for task in tasks]
        self.has_attributes = bool(tasks[0].attributes)

    def add_head(self, features: int) -> None:
        """The tasks' heads are rows of one layer, so several tasks cost no more time than one."""
        blocks = [
            torch.tensor(t.matrix) if t.matrix else torch.eye(len(t.classes)) for t in self.tasks
        ]
        self.register_buffer("matrix", torch.block_diag(*blocks).float())
        self.register_buffer("temperature", torch.ones(len(self.tasks)))
        self.head = nn.Linear(features, self.matrix.shape[1])

    def features(self, crop: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """RGB from 0 to 255 (N, S, S, 3) to (N, features), and any maps that explain them."""
        raise NotImplementedError

    def score(self, crop: Tensor) -> HeadOutput:
        return self._apply_head(self.features(crop)[0])

    def loss(self, scores: HeadOutput, labels: Tensor) -> Tensor:
        """Cross-entropy plus the squared distance to the true class's attribute row. (27)

        ``labels`` is (N, tasks). A missing label adds nothing.
        """
        total = scores.logits.new_zeros(())
        parts = zip(labels.T, class_slices(self.tasks), attribute_slices(self.tasks), strict=True)
        for truth, classes, attributes in parts:
            known = truth.clamp(min=0)
            losses = F.cross_entropy(scores.logits[:, classes], known, reduction="none")  # (25)
            if scores.attributes is not None:
                errors = scores.attributes[:, attributes] - self.matrix[classes, attributes][known]
                losses = losses + errors.square().sum(1)  # (26)
            total = total + (losses * (truth != NO_CLASS)).sum()
        return total / (labels != NO_CLASS).sum().clamp(min=1)

    @torch.no_grad()
    def start_from_prior(self, labels: Tensor) -> None:
        """Start the head at the labels' mean, so that its first errors do not harm the backbone."""
        parts = zip(labels.T, class_slices(self.tasks), strict=True)
        rows = [self.matrix[classes][truth[truth != NO_CLASS]].mean(0) for truth, classes in parts]
        self.head.weight.zero_()
        self.head.bias.copy_(torch.stack(rows).sum(0))

    @torch.no_grad()
    def start_from(self, earlier: Network) -> None:
        """Take its weights, and the rows of its head that still have the same meaning."""
        own = ("head.weight", "head.bias", "matrix", "temperature")
        self.load_state_dict(
            {k: v for k, v in earlier.state_dict().items() if k not in own}, strict=False
        )
        rows = {name: row for row, name in enumerate(earlier._head_rows())}
        for row, name in enumerate(self._head_rows()):
            if name in rows:
                self.head.weight[row] = earlier.head.weight[rows[name]]
                self.head.bias[row] = earlier.head.bias[rows[name]]

    def _head_rows(self) -> list[tuple[str, str]]:
        several = len(self.tasks) > 1
        return [(t.name * several, name) for t in self.tasks for name in t.attributes or t.classes]

    def calibrated(self, logits: Tensor) -> list[Tensor]:
        """Each task's logits, divided by its temperature."""
        temperatures = self.temperature.unbind()
        return [
            z / t for z, t in zip(logits.split(self.class_counts, 1), temperatures, strict=True)
        ]

    def forward(self, crop: Tensor) -> dict[str, Tensor]:
        features, maps = self.features(crop)
        logits, attributes = self._apply_head(features)
        probabilities = torch.cat([z.softmax(1) for z in self.calibrated(logits)], 1)  # (21)
        outputs = {"probabilities": probabilities, "attributes": attributes, **maps}
        return {name: value for name, value in outputs.items() if value is not None}

    def _apply_head(self, features: Tensor) -> HeadOutput:
        # Attributes lie in 0..1, where bfloat16's steps are too coarse to rank classes.
        with torch.autocast(features.device.type, enabled=False):
            head = self.head(features.to(self.matrix.dtype))  # (20)
            if self.has_attributes:
                return HeadOutput(head @ self.matrix.T, head)  # (24)
            return HeadOutput(head, None)
