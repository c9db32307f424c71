"""Small steps that the graph rewrites share. Each one edits an ``onnx_ir`` copy of its input."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import onnx_ir as ir
from numpy.typing import ArrayLike
from onnx_ir.passes.common import RemoveUnusedNodesPass


def add_constant(graph: ir.Graph, name: str, value: ArrayLike) -> ir.Value:
    constant = ir.val(name, const_value=ir.tensor(np.asarray(value), name=name))
    graph.register_initializer(constant)
    return constant


def add_node(
    graph: ir.Graph, op: str, inputs: Sequence[ir.Value | None], name: str, **attributes: Any
) -> ir.Value:
    """The node and its one output are both called ``name``."""
    graph.append(node := ir.node(op, inputs, attributes, name=name))
    node.outputs[0].name = name
    return node.outputs[0]


def array_of(value: ir.Value | None) -> np.ndarray | None:
    """None unless it is a constant."""
    return value.const_value.numpy() if value and value.const_value is not None else None


def input_names(node: ir.Node) -> list[str]:
    return [str(value.name) for value in node.inputs if value]


def output_name(node: ir.Node) -> str:
    return str(node.outputs[0].name)


def finished(model: ir.Model) -> onnx.ModelProto:
    """With its nodes in order, and without the nodes and constants that nothing uses."""
    model.graph.sort()
    RemoveUnusedNodesPass()(model)
    return ir.to_proto(model)
