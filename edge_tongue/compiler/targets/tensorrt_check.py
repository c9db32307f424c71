"""Refuses a graph that any of the TensorRT versions would reject or, worse, misread."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import onnx
import onnx_ir as ir
from onnx_ir.passes.common import ShapeInferencePass

from edge_tongue.compiler.targets.tensorrt_parsers import CONSTANT_INPUTS, PARSERS, Parser
from edge_tongue.compiler.targets.tensorrt_vectors import NEED_A_MATRIX, takes_a_vector
from edge_tongue.runtime.errors import InputError

_EDGE_TYPES = (ir.DataType.FLOAT, ir.DataType.UINT8)  # 8.x would make an FP16 output FP32


def check(model: onnx.ModelProto) -> None:
    if found := faults(model):
        lines = (
            f"\n  {fault} (TensorRT {', '.join(versions)})" for fault, versions in found.items()
        )
        raise InputError(
            f"One bundle must serve every JetPack from 5 on, and this model cannot:{''.join(lines)}"
            "\nUse another backbone, such as a ResNet or a MobileNet."
        )


def faults(model: onnx.ModelProto) -> dict[str, list[str]]:
    """Each fault once, with the versions for which it is one."""
    graph = ShapeInferencePass(check_type=False, strict_mode=False)(
        ir.from_proto(model)
    ).model.graph
    found = defaultdict(list)
    for version, parser in PARSERS.items():
        for fault in dict.fromkeys(_graph_faults(graph, parser)):
            found[fault].append(version)
    return dict(found)


def _graph_faults(graph: ir.Graph, parser: Parser) -> Iterator[str]:
    opset = graph.opset_imports[""]
    if opset > parser.opset:
        yield f"opset {opset} is too new"
    for value in (*graph.inputs, *graph.outputs):
        if value.shape is None or not value.shape.is_static():
            yield f"the shape of {value.name} is not fixed"
        if value.dtype not in _EDGE_TYPES:
            yield f"{value.name} is {value.dtype}"
    for node in graph:
        if node.domain or node.op_type not in parser.operators:
            yield f"{node.op_type} is not supported"
        elif not onnx.defs.has(node.op_type, opset):
            yield f"{node.op_type} is not in opset {opset}"
        else:
            for fault in (*_form(node, opset), *_values(node, parser), *_operands(node)):
                yield f"{node.op_type} {fault}"


def _form(node: ir.Node, opset: int) -> Iterator[str]:
    """A parser passes over what its opset does not have."""
    schema = onnx.defs.get_schema(node.op_type, opset)
    for name in node.attributes:
        if name not in schema.attributes:
            yield f"has {name}, which opset {opset} has not"
    if len(node.inputs) > schema.max_input:
        yield f"has more inputs than in opset {opset}"


def _values(node: ir.Node, parser: Parser) -> Iterator[str]:
    for name, honoured in parser.attributes.get(node.op_type, {}).items():
        value = node.attributes[name].value if name in node.attributes else []
        if any(item not in honoured for item in np.ravel(value).tolist()):
            yield f"has {name}={value}"
    # The first input, or the choices of a Where, or what a Cast gives, is what a node computes on.
    data = node.inputs[1:] if node.op_type == "Where" else node.inputs[:1]
    for value in (*data, *(node.outputs if node.op_type == "Cast" else ())):
        if value is not None and value.dtype not in parser.operators[node.op_type]:
            yield f"computes on {value.dtype}"


def _operands(node: ir.Node) -> Iterator[str]:
    inputs = dict(enumerate(node.inputs))
    for index in CONSTANT_INPUTS.get(node.op_type, []):
        if inputs.get(index) is not None and _constant(inputs[index]) is None:
            yield f"needs a constant as its input {index}"
    if node.op_type == "Cast":
        source, result = node.inputs[0], node.outputs[0]
        from_bytes = source is not None and source.dtype == ir.DataType.UINT8
        if result.dtype == ir.DataType.UINT8 or (from_bytes and result.dtype != ir.DataType.FLOAT):
            yield "uses UINT8 other than from an input to FLOAT"
    elif node.op_type in ("MatMul", *NEED_A_MATRIX):
        if takes_a_vector(node):
            yield "has a 1-D operand"
    elif node.op_type == "MaxPool" and len(node.outputs) > 1:
        yield "gives indices"
    elif node.op_type in ("QuantizeLinear", "DequantizeLinear"):
        yield from _quantizer(node, _constant(inputs[1]), _constant(inputs.get(2)))


def _quantizer(node: ir.Node, scale: np.ndarray | None, zero: np.ndarray | None) -> Iterator[str]:
    if zero is None or zero.dtype != np.int8 or zero.any():
        yield "needs an INT8 zero point of 0"
    if scale is not None and not (scale > 0).all():
        yield "has a scale that is not above 0"
    per_channel = scale is not None and scale.size > 1
    if per_channel and "axis" not in node.attributes:
        yield "has scales per channel and no axis"
    is_constant = _constant(node.inputs[0]) is not None
    if node.op_type == "DequantizeLinear" and is_constant:
        yield "reads stored integers, and not floats through QuantizeLinear"
    if node.op_type == "QuantizeLinear" and not is_constant and per_channel:
        yield "has scales per channel on an activation"


def _constant(value: ir.Value | None) -> np.ndarray | None:
    tensor = ir.convenience.get_const_tensor(value) if value is not None else None
    return None if tensor is None else tensor.numpy()
