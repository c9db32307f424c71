"""Retypes a graph's convolutions to FP16, and makes the twin that shows a CPU what that does.

Before: a static FP32 graph in topological order. After: the same inputs and outputs, in their old
types. A convolution is FP16, and so is a pointwise or pooling node that reads only FP16 tensors.
All else stays FP32: no mean, norm, matrix product or softmax is ever summed in FP16.
"""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edge_tongue.runtime.engines.trt.builder import HALF

_FOLLOWERS = {
    *("Add", "Mul", "Concat", "MaxPool", "AveragePool"),
    *("Relu", "LeakyRelu", "Clip", "Sigmoid", "HardSigmoid", "HardSwish"),
}


def half_nodes(graph: onnx.GraphProto, spared: Collection[str] = ()) -> list[onnx.NodeProto]:
    """The nodes to compute in FP16. None of them reads or writes a tensor in ``spared``."""
    constants = {"", *(tensor.name for tensor in graph.initializer)}
    chosen: dict[str, onnx.NodeProto] = {}
    for node in graph.node:
        live = [name for name in node.input if name not in constants]
        follows = node.op_type in _FOLLOWERS and live and all(name in chosen for name in live)
        fits = not any(name in spared for name in (*node.input, *node.output))
        if (node.op_type == "Conv" or follows) and fits:
            chosen[node.output[0]] = node
    return list(chosen.values())


def to_half(model: onnx.ModelProto, chosen: Collection[onnx.NodeProto]) -> onnx.ModelProto:
    """An FP16 tensor, and the node that writes it, take ``HALF`` before the FP32 tensor's name."""
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    halved = {node.output[0] for node in chosen}
    read_as_float = {output.name for output in model.graph.output}.union(
        *(node.input for node in model.graph.node if node.output[0] not in halved)
    )
    nodes: list[onnx.NodeProto] = []
    narrowed = set(halved)

    def as_half(name: str) -> str:
        if name in constants:
            constants[HALF + name] = _stored_as(constants[name], np.float16, HALF + name)
        elif name not in narrowed:
            nodes.append(_cast(name, HALF + name, TensorProto.FLOAT16))
            narrowed.add(name)
        return HALF + name

    for node in model.graph.node:
        name = node.output[0]
        if name not in halved:
            nodes.append(node)
            continue
        inputs = [source and as_half(source) for source in node.input]
        nodes.append(_like(node, inputs, HALF + name))
        if name in read_as_float:
            nodes.append(_cast(HALF + name, name, TensorProto.FLOAT))
    return _rebuilt(model, nodes, constants.values())


def simulation(half: onnx.ModelProto) -> onnx.ModelProto:
    """What ``to_half`` gave, in FP32, with each FP16 tensor rounded as it is written.

    A CPU runtime widens an FP16 graph to FP32 as it loads, and so shows neither the rounding nor
    an overflow. This shows both. It does not round inside a convolution's sum, as a GPU may.
    """
    nodes = []
    for node in half.graph.node:
        name = node.output[0]
        if not name.startswith(HALF):
            nodes.append(node)
            continue
        nodes += [
            _like(node, list(node.input), f"{name}.exact"),
            _cast(f"{name}.exact", f"{name}.rounded", TensorProto.FLOAT16),
            _cast(f"{name}.rounded", name, TensorProto.FLOAT),
        ]
    constants = [
        _stored_as(tensor, np.float32, tensor.name) if tensor.name.startswith(HALF) else tensor
        for tensor in half.graph.initializer
    ]
    return _rebuilt(half, nodes, constants)


def _cast(source: str, result: str, to: int) -> onnx.NodeProto:
    return helper.make_node("Cast", [source], [result], result, to=to)


def _like(node: onnx.NodeProto, inputs: list[str], output: str) -> onnx.NodeProto:
    copy = helper.make_node(node.op_type, inputs, [output], output)
    copy.attribute.extend(node.attribute)
    return copy


def _stored_as(tensor: TensorProto, dtype: type, name: str) -> TensorProto:
    return numpy_helper.from_array(numpy_helper.to_array(tensor).astype(dtype), name)


def _rebuilt(
    model: onnx.ModelProto, nodes: list[onnx.NodeProto], constants: Collection[TensorProto]
) -> onnx.ModelProto:
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in constants if tensor.name in used]
    graph = helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, kept)
    return helper.make_model(graph, ir_version=model.ir_version, opset_imports=model.opset_import)
