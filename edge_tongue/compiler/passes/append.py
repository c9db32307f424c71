"""Appends one graph to another.

Before: each input of the second graph has the name of an input or an output of the first. After:
one graph with the first's inputs, and the outputs of both.
"""

import onnx
import onnx_ir as ir


def appended(first: onnx.ModelProto, second: onnx.ModelProto, prefix: str) -> onnx.ModelProto:
    """``prefix`` keeps the names inside ``second`` apart from those of ``first``."""
    inner = onnx.compose.add_prefix(second, prefix, rename_inputs=False, rename_outputs=False)
    model, tail = ir.from_proto(first), ir.from_proto(inner).graph
    by_name = {value.name: value for value in (*model.graph.inputs, *model.graph.outputs)}
    for value in tail.inputs:
        value.replace_all_uses_with(by_name[value.name])
    nodes, outputs, constants = list(tail), list(tail.outputs), list(tail.initializers.values())
    tail.outputs.clear()
    tail.initializers.clear()
    tail.remove(nodes)
    for constant in constants:
        model.graph.register_initializer(constant)
    model.graph.extend(nodes)
    model.graph.outputs.extend(outputs)
    return ir.to_proto(model)
