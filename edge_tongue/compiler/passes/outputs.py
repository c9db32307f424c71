"""Removes some of a graph's outputs, and the nodes that only they need."""

from collections.abc import Collection

import onnx
import onnx_ir as ir
from onnx_ir.passes.common import RemoveUnusedNodesPass


def with_outputs(model: onnx.ModelProto, names: Collection[str]) -> onnx.ModelProto:
    """A copy with only those of its outputs that are in ``names``, and only what they need."""
    copy = ir.from_proto(model)
    for output in list(copy.graph.outputs):
        if output.name not in names:
            copy.graph.outputs.remove(output)
    RemoveUnusedNodesPass()(copy)
    return ir.to_proto(copy)
