"""Lowers a graph from opset 18 to 17, the last that TensorRT 8 reads.

Before: a static graph at opset 18. After: the same function at opset 17. A node that opset 17
cannot express is left as it is, for ``check.py`` to refuse by name. ONNX's own converter is not
used, because it stops at Resize, Pad and Split.
"""

import onnx
import onnx_ir as ir
from onnx_ir.passes.common import RemoveUnusedNodesPass

OPSET = 17

# Attributes that opset 18 added, with the value at which each changes nothing.
_NEUTRAL = {"antialias": 0, "keep_aspect_ratio_policy": "stretch"}


def to_opset_17(model: onnx.ModelProto) -> onnx.ModelProto:
    lowered = ir.from_proto(model)
    for node in lowered.graph:
        if node.op_type.startswith("Reduce") and node.op_type != "ReduceSum":
            _axes_to_attribute(node)
        elif node.op_type == "Split":
            _drop_even_count(node)
        elif node.op_type == "Resize":
            for name, value in _NEUTRAL.items():
                if name in node.attributes and node.attributes[name].value == value:
                    del node.attributes[name]
    lowered.opset_imports[""] = OPSET
    RemoveUnusedNodesPass()(lowered)
    return ir.to_proto(lowered)


def _axes_to_attribute(node: ir.Node) -> None:
    axes = node.inputs[1] if len(node.inputs) > 1 else None
    known = ir.convenience.get_const_tensor(axes) if axes is not None else None
    if known is not None and known.size:
        node.attributes["axes"] = ir.AttrInt64s("axes", known.numpy().ravel().tolist())
    elif (axes is not None and known is None) or node.attributes.get_int("noop_with_empty_axes"):
        return
    node.resize_inputs(1)
    node.attributes.pop("noop_with_empty_axes", None)


def _drop_even_count(node: ir.Node) -> None:
    """With no sizes given, opset 17 splits into equal parts, one for each output."""
    shape = node.inputs[0].shape if node.inputs[0] else None
    length = shape[node.attributes.get_int("axis", 0)] if shape else None
    if isinstance(length, int) and length % len(node.outputs) == 0:
        node.attributes.pop("num_outputs", None)
