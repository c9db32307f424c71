"""Runs an imported graph where other models run in PyTorch."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from edge_tongue.models.classifier import Classifier
from edge_tongue.models.imported.config import ImportedConfig
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.predictions import classify
from edge_tongue.runtime.task import Task

_engine_for = lru_cache(maxsize=2)(OrtEngine)


class Imported(Classifier):
    """Its graph is its only weight, so a run stores it as it stores any other model."""

    engine = "ONNX Runtime FP32"
    graph: bytes

    def __init__(self, config: ImportedConfig, tasks: Sequence[Task], graph: bytes = b"") -> None:
        super().__init__(config, tasks)
        self.graph = graph

    def forward(self, crop: Tensor) -> dict[str, Tensor]:
        crops = crop.float().round().to("cpu", torch.uint8).contiguous().numpy()
        outputs = classify(_engine_for(self.graph), crops)
        return {name: torch.from_numpy(value).to(crop.device) for name, value in outputs.items()}

    def get_extra_state(self) -> Tensor:
        return torch.tensor(np.frombuffer(self.graph, np.uint8))

    def set_extra_state(self, state: Tensor) -> None:
        self.graph = state.numpy().tobytes()
