"""Rewrites the nodes on 1-D tensors that TensorRT takes only on two or more dimensions."""

import numpy as np
import onnx
import onnx_ir as ir
from onnx_ir.passes.common import ShapeInferencePass

NEED_A_MATRIX = ("ArgMax", "ArgMin")


def takes_a_vector(node: ir.Node) -> bool:
    return any(value and value.shape is not None and len(value.shape) < 2 for value in node.inputs)


def vectors_as_rows(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same function. A node that gives a scalar is left, for ``tensorrt_check`` to refuse."""
    if not any(node.op_type in NEED_A_MATRIX for node in model.graph.node):
        return model
    lowered = ShapeInferencePass(check_type=False, strict_mode=False)(ir.from_proto(model)).model
    for node in list(lowered.graph):
        unfit = node.op_type in NEED_A_MATRIX and takes_a_vector(node)
        if unfit and node.attributes.get_int("keepdims", 1) == 1:
            name = f"{node.outputs[0].name}/row"
            shape = ir.val(f"{name}_shape", const_value=ir.tensor(np.array([1, -1], np.int64)))
            lowered.graph.register_initializer(shape)
            row = ir.node("Reshape", [node.inputs[0], shape], outputs=[ir.val(name)], name=name)
            lowered.graph.insert_before(node, row)
            node.replace_input_with(0, row.outputs[0])
            node.attributes["axis"] = ir.AttrInt64("axis", 1)
            node.attributes["keepdims"] = ir.AttrInt64("keepdims", 0)
    return ir.to_proto(lowered)
