"""A classify stage that export might ship."""

from collections.abc import Callable
from dataclasses import dataclass, field

import onnx


@dataclass(frozen=True)
class Candidate:
    precision: str
    graph: onnx.ModelProto
    simulation: onnx.ModelProto | None = None
    """What the gate runs instead, where a CPU would not compute ``graph`` as the device does."""
    float_layers: list[str] = field(default_factory=list)
    """Layers that were returned to float."""
    harm: Callable[[], dict[str, float]] = dict
    """Measures, by layer and worst first, the shift when that layer alone is quantized."""
    slower: str | None = None
    """Why a CPU would run it more slowly than FP32, if it would."""
    faults: list[str] = field(default_factory=list)
    """Reasons, known before any photo is compared, why it cannot ship."""

    @property
    def on_cpu(self) -> onnx.ModelProto:
        """The graph that gives the device's answers here."""
        return self.simulation or self.graph
