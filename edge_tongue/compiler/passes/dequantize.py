"""Turns an INT8 graph back into FP32, for a runtime that cannot read its kind of Q/DQ.

Before: a graph with no subgraphs, in which activations pass through Q/DQ pairs, and constants are
stored as integers, symmetric along their first axis, behind a DQ. After: the rounded constants as
floats, and no Q or DQ. Activations are no longer rounded, so the outputs move slightly.
"""

import numpy as np
import onnx
import onnx_ir as ir

from edge_tongue.quantization.graphs import add_constant, array_of, finished, output_name


def dequantized(model: onnx.ModelProto) -> onnx.ModelProto:
    copy = ir.from_proto(model)
    for node in [node for node in copy.graph if node.op_type == "DequantizeLinear"]:
        integers, scale = (array_of(value) for value in node.inputs[:2])
        if integers is None:
            source = node.predecessors()[0].inputs[0]
        else:
            floats = (integers.T * scale).T.astype(np.float32)
            source = add_constant(copy.graph, f"{output_name(node)}.float", floats)
        for reader, index in list(node.outputs[0].uses()):
            reader.replace_input_with(index, source)
    return finished(copy)
