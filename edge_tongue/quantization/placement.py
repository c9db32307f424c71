"""Which tensors are quantized, and to what, for each kind of runtime."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import onnx_ir as ir

from edge_tongue.quantization.graphs import input_names, output_name
from edge_tongue.quantization.layers import Layer


@dataclass(frozen=True)
class Placement:
    tensors: Callable[[ir.Graph, Sequence[Layer]], list[str]]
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


def _every_edge(graph: ir.Graph, layers: Sequence[Layer]) -> list[str]:
    """Inputs and outputs: ONNX Runtime has an integer kernel only where both are quantized."""
    values = ir.convenience.create_value_mapping(graph)

    def activated(name: str) -> str:
        """Past a ReLU, which the quantizer's own clipping then replaces."""
        readers = values[name].consumers()
        fused = len(readers) == 1 and readers[0].op_type in ("Relu", "Clip")
        return output_name(readers[0]) if fused else name

    chosen = dict.fromkeys(
        name for layer in layers for name in (layer.input, activated(layer.output))
    )
    for node in graph:
        if node.op_type == "Resize" and input_names(node)[0] in chosen:
            chosen[output_name(node)] = None
        if node.op_type == "Add" and all(name in chosen for name in input_names(node)):
            chosen[activated(output_name(node))] = None
    return list(chosen)


def _inputs_and_skips(graph: ir.Graph, layers: Sequence[Layer]) -> list[str]:
    """Inputs only. Q/DQ between a convolution and its Add would stop TensorRT fusing them."""
    chosen = dict.fromkeys(layer.input for layer in layers)
    outputs = {layer.output for layer in layers}
    depth = {str(graph.inputs[0].name): 0}
    for node in graph:
        live = [name for name in input_names(node) if name in depth]
        if live:
            depth.update(
                dict.fromkeys(
                    (str(v.name) for v in node.outputs), 1 + max(depth[name] for name in live)
                )
            )
        if node.op_type == "Add" and len(live) == 2:
            skip, main = sorted(live, key=depth.__getitem__)
            if main in outputs:
                chosen[skip] = None
    return list(chosen)


PLACEMENTS = {
    "integer": Placement(_every_edge, symmetric=False, integer_constants=True),
    "tensorrt": Placement(_inputs_and_skips, symmetric=True, integer_constants=False),
}
