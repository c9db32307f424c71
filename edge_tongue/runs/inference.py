"""Runs a run as a bundle is run, with PyTorch as the engine."""

from collections.abc import Mapping

import numpy as np
import torch

from edge_tongue.runs.run import Run
from edge_tongue.runtime.manifest import Manifest


class TorchEngine:
    """The classify stage, with all of the model's outputs."""

    def __init__(self, run: Run) -> None:
        self.name = run.model.engine
        self._run, size = run, run.preprocessing.size
        self.input_shapes: Mapping[str, tuple[int, ...]] = {"crop": (1, size, size, 3)}

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return dict(self._run.classify(inputs["crop"]))

    def close(self) -> None:
        pass


class TorchTracker(TorchEngine):
    """The track stage."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        assert run.tracker
        self._tracker, inputs = run.tracker, run.tracker.example_inputs(run.preprocessing.size)
        self.input_shapes = {name: tuple(value.shape) for name, value in inputs.items()}

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        outputs = self._tracker(**{name: torch.tensor(value) for name, value in inputs.items()})
        return {name: value.numpy() for name, value in outputs.items()}


def manifest_of(run: Run, target: str = "", precision: str = "fp32") -> Manifest:
    """With no graphs yet."""
    sure_for = next(iter(run.calibration), None)
    return Manifest(
        target=target,
        model=run.name,
        tasks=run.tasks,
        preprocessing=run.preprocessing,
        precision=precision,
        graphs=[],
        synthetic=run.synthetic,
        camera=run.camera,
        sure_for=sure_for,
        thresholds=run.calibration[sure_for].thresholds if sure_for else [],
        state_size=sum(run.tracker.parts) if run.tracker else 0,
        chinese=run.chinese,
    )
