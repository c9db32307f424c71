"""Writes QuantizeLinear and DequantizeLinear nodes into an FP32 graph.

Before: a static FP32 graph in topological order. After: the same inputs and outputs; every reader
of a quantized activation reads it through one Q/DQ pair; each quantized layer's weights are per
channel with ``axis`` written out; every zero point is present; unused constants are gone.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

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
    nodes: list[onnx.NodeProto] = []
    constants = {tensor.name: tensor for tensor in model.graph.initializer}

    def constant(name: str, value: ArrayLike) -> str:
        constants[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def through(ops: Sequence[str], name: str, scale: ArrayLike, zero: ArrayLike) -> str:
        """Pass a value through ``ops``. An array of scales is one for each output channel."""
        zeros = np.broadcast_to(zero, np.shape(scale))
        grid = [constant(f"{name}.scale", scale), constant(f"{name}.zero", zeros)]
        for op in ops:
            result = f"{name}.{_SUFFIXES[op]}"
            axis = 0 if np.ndim(scale) else None
            nodes.append(helper.make_node(op, [name, *grid], [result], result, axis=axis))
            name = result
        return name

    def parameters(layer: Layer) -> list[str]:
        weight = weights[layer.name]
        if not placement.integer_constants:
            rounded = weight.values * weight.scale.reshape(-1, 1, 1, 1)
            name = constant(f"{layer.name}.rounded", rounded)
            return [through(_QDQ, name, weight.scale, np.int8(0)), *layer.node.input[2:]]
        bias_scale = weight.scale * placement.grid(*ranges[layer.input])[0]
        values = constant(f"{layer.name}.int8", weight.values)
        bias = constant(f"{layer.name}.int32", (layer.bias / bias_scale).round().astype(np.int32))
        return [
            through(_DQ, values, weight.scale, np.int8(0)),
            through(_DQ, bias, bias_scale, np.int32(0)),
        ]

    activations = set(placement.tensors(model.graph, layers))
    by_output = {layer.output: layer for layer in layers}
    read_as: dict[str, str] = {}
    for original in model.graph.node:
        node = onnx.NodeProto()
        node.CopyFrom(original)
        node.input[:] = [read_as.get(name, name) for name in node.input]
        if layer := by_output.get(node.output[0]):
            node.input[1:] = parameters(layer)
        elif (
            node.op_type == "Conv" and placement.integer_constants and original.input[0] in read_as
        ):
            # ONNX Runtime would quantize a float layer between DQ and Q by itself, and crudely.
            nodes.append(helper.make_node("Sum", node.input[:1], [f"{node.output[0]}.float"]))
            node.input[0] = nodes[-1].output[0]
        nodes.append(node)
        for name in node.output:
            if name in activations:
                read_as[name] = through(_QDQ, name, *placement.grid(*ranges[name]))

    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in constants.items() if name in used]
    graph = helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, kept)
    return helper.make_model(graph, ir_version=model.ir_version, opset_imports=model.opset_import)
