"""Which tensors are quantized, and to what, for each kind of runtime."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import onnx

from edge_tongue.quantization.layers import Layer


@dataclass(frozen=True)
class Placement:
    tensors: Callable[[onnx.GraphProto, Sequence[Layer]], list[str]]
    """The activations to quantize so that these layers run in INT8."""
    symmetric: bool
    """Activations are int8 about zero; otherwise uint8 with a zero point."""
    integer_constants: bool
    """Weights and biases are stored as integers; otherwise as floats, the weights behind Q/DQ."""

    def grid(self, low: float, high: float) -> tuple[np.float32, np.integer]:
        """The scale and zero point that cover a range which includes zero."""
        if self.symmetric:
            return np.float32(max(-low / 128, high / 127, 1e-6)), np.int8(0)
        scale = max(high - low, 1e-4) / 255
        return np.float32(scale), np.uint8(round(-low / scale))


def _every_edge(graph: onnx.GraphProto, layers: Sequence[Layer]) -> list[str]:
    """Inputs and outputs: ONNX Runtime has an integer kernel only where both are quantized."""
    readers = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)

    def activated(name: str) -> str:
        """Past a ReLU, which the quantizer's own clipping then replaces."""
        fused = len(readers[name]) == 1 and readers[name][0].op_type in ("Relu", "Clip")
        return readers[name][0].output[0] if fused else name

    chosen = dict.fromkeys(
        name for layer in layers for name in (layer.input, activated(layer.output))
    )
    for node in graph.node:
        if node.op_type == "Add" and all(name in chosen for name in node.input):
            chosen[activated(node.output[0])] = None
    return list(chosen)


def _inputs_and_skips(graph: onnx.GraphProto, layers: Sequence[Layer]) -> list[str]:
    """Inputs only. Q/DQ between a convolution and its Add would stop TensorRT fusing them."""
    chosen = dict.fromkeys(layer.input for layer in layers)
    outputs = {layer.output for layer in layers}
    depth = {graph.input[0].name: 0}
    for node in graph.node:
        live = [name for name in node.input if name in depth]
        if live:
            depth.update(dict.fromkeys(node.output, 1 + max(depth[name] for name in live)))
        if node.op_type == "Add" and len(live) == 2:
            skip, main = sorted(live, key=depth.__getitem__)
            if main in outputs:
                chosen[skip] = None
    return list(chosen)


PLACEMENTS = {
    "integer": Placement(_every_edge, symmetric=False, integer_constants=True),
    "tensorrt": Placement(_inputs_and_skips, symmetric=True, integer_constants=False),
}
