"""Retypes a graph's convolutions to FP16, and makes the twin that shows a CPU what that does.

Before: a static FP32 graph in topological order. After: the same inputs and outputs, in their old
types. A convolution is FP16, and so is a pointwise or pooling node that reads only FP16 tensors.
All else stays FP32: no mean, norm, matrix product or softmax is ever summed in FP16.
"""

from collections.abc import Collection

import numpy as np
import onnx
import onnx_ir as ir

from edge_tongue.quantization.graphs import (
    add_constant,
    add_node,
    array_of,
    finished,
    input_names,
    output_name,
)
from edge_tongue.runtime.engines.trt.builder import HALF

_FOLLOWERS = {
    *("Add", "Mul", "Concat", "MaxPool", "AveragePool"),
    *("Relu", "LeakyRelu", "Clip", "Sigmoid", "HardSigmoid", "HardSwish"),
}


def half_nodes(graph: ir.Graph, spared: Collection[str] = ()) -> dict[str, ir.Node]:
    """By output, the nodes to compute in FP16. None reads or writes a tensor in ``spared``."""
    chosen: dict[str, ir.Node] = {}
    for node in graph:
        live = [name for name in input_names(node) if name not in graph.initializers]
        follows = node.op_type in _FOLLOWERS and live and all(name in chosen for name in live)
        fits = not any(name in spared for name in (*input_names(node), output_name(node)))
        if (node.op_type == "Conv" or follows) and fits:
            chosen[output_name(node)] = node
    return chosen


def to_half(model: onnx.ModelProto, chosen: Collection[str]) -> onnx.ModelProto:
    """An FP16 tensor, and the node that writes it, take ``HALF`` before the FP32 tensor's name."""
    copy = ir.from_proto(model)
    graph = copy.graph
    halves: dict[str, ir.Value] = {}

    def as_half(value: ir.Value) -> ir.Value:
        name, array = str(value.name), array_of(value)
        if name not in halves and array is not None:
            halves[name] = add_constant(graph, HALF + name, array.astype(np.float16))
        elif name not in halves:
            halves[name] = add_node(graph, "Cast", [value], HALF + name, to=ir.DataType.FLOAT16)
        return halves[name]

    for node in [node for node in graph if output_name(node) in chosen]:
        name, inputs = output_name(node), [value and as_half(value) for value in node.inputs]
        halves[name] = add_node(graph, node.op_type, inputs, HALF + name, **node.attributes)
        _replace(node, add_node(graph, "Cast", [halves[name]], name, to=ir.DataType.FLOAT))
    return finished(copy)


def simulation(half: onnx.ModelProto) -> onnx.ModelProto:
    """What ``to_half`` gave, in FP32, with each FP16 tensor rounded as it is written.

    A CPU runtime widens an FP16 graph to FP32 as it loads, and so shows neither the rounding nor
    an overflow. This shows both. It does not round inside a convolution's sum, as a GPU may.
    """
    copy = ir.from_proto(half)
    graph = copy.graph
    for name, value in list(graph.initializers.items()):
        if name.startswith(HALF):
            widened = add_constant(graph, f"{name}.wide", np.asarray(array_of(value), np.float32))
            value.replace_all_uses_with(widened)
    for node in [node for node in graph if output_name(node).startswith(HALF)]:
        name, attributes = output_name(node), dict(node.attributes)
        exact = add_node(graph, node.op_type, node.inputs, f"{name}.exact", **attributes)
        rounded = add_node(graph, "Cast", [exact], f"{name}.rounded", to=ir.DataType.FLOAT16)
        _replace(node, add_node(graph, "Cast", [rounded], name, to=ir.DataType.FLOAT))
    return finished(copy)


def _replace(node: ir.Node, value: ir.Value) -> None:
    old = node.outputs[0]
    value.type, value.shape = ir.TensorType(ir.DataType.FLOAT), old.shape
    old.replace_all_uses_with(value, replace_graph_outputs=True)
