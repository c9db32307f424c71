"""Writes QuantizeLinear and DequantizeLinear nodes into an FP32 graph.

Before: a static FP32 graph in topological order. After: the same inputs and outputs; every reader
of a quantized activation reads it through one Q/DQ pair; each quantized layer's weights are per
channel with ``axis`` written out; every zero point is present; unused constants are gone.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
import onnx_ir as ir
from numpy.typing import ArrayLike

from edge_tongue.quantization.graphs import (
    add_constant,
    add_node,
    finished,
    input_names,
    output_name,
)
from edge_tongue.quantization.layers import Layer
from edge_tongue.quantization.placement import Placement
from edge_tongue.quantization.rounding import Int8Weight

_SUFFIXES = {"QuantizeLinear": "q", "DequantizeLinear": "dq"}
_QDQ, _DQ = ("QuantizeLinear", "DequantizeLinear"), ("DequantizeLinear",)


def insert_qdq(
    model: onnx.ModelProto,
    layers: Sequence[Layer],
    weights: Mapping[str, Int8Weight],
    ranges: Mapping[str, tuple[float, float]],
    placement: Placement,
) -> onnx.ModelProto:
    """A copy of ``model`` in which ``layers`` run in INT8."""
    copy = ir.from_proto(model)
    graph, activations = copy.graph, placement.tensors(copy.graph, layers)
    values = ir.convenience.create_value_mapping(graph)

    def through(ops: Sequence[str], value: ir.Value, scale: ArrayLike, zero: ArrayLike) -> ir.Value:
        """Pass a value through ``ops``. An array of scales is one for each output channel."""
        grid = [
            add_constant(graph, f"{value.name}.scale", scale),
            add_constant(graph, f"{value.name}.zero", np.full(np.shape(scale), zero)),
        ]
        axis = {"axis": 0} if np.ndim(scale) else {}
        for op in ops:
            value = add_node(graph, op, [value, *grid], f"{value.name}.{_SUFFIXES[op]}", **axis)
        return value

    def parameters(layer: Layer) -> list[ir.Value]:
        weight = weights[layer.name]
        if not placement.integer_constants:
            rounded = weight.values * weight.scale.reshape(-1, 1, 1, 1)
            stored = add_constant(graph, f"{layer.name}.rounded", rounded)
            return [through(_QDQ, stored, weight.scale, np.int8(0))]
        bias_scale = weight.scale * placement.grid(*ranges[layer.input])[0]
        stored = add_constant(graph, f"{layer.name}.int8", weight.values)
        bias = add_constant(
            graph, f"{layer.name}.int32", (layer.bias / bias_scale).round().astype(np.int32)
        )
        return [
            through(_DQ, stored, weight.scale, np.int8(0)),
            through(_DQ, bias, bias_scale, np.int32(0)),
        ]

    by_output = {layer.output: layer for layer in layers}
    for node in list(graph):
        if layer := by_output.get(output_name(node)):
            for index, value in enumerate(parameters(layer), start=1):
                node.resize_inputs(max(len(node.inputs), index + 1))
                node.replace_input_with(index, value)
        elif (
            node.op_type == "Conv"
            and placement.integer_constants
            and input_names(node)[0] in activations
        ):
            # ONNX Runtime would quantize a float layer between DQ and Q by itself, and crudely.
            node.replace_input_with(
                0, add_node(graph, "Sum", node.inputs[:1], f"{output_name(node)}.float")
            )
    for name in activations:
        uses = list(values[name].uses())
        dequantized = through(_QDQ, values[name], *placement.grid(*ranges[name]))
        for node, index in uses:
            node.replace_input_with(index, dequantized)
    return finished(copy)
