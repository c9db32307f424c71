"""Q/DQ stands where NVIDIA's guide says that it must for convolution, Add and ReLU to fuse."""

import onnx
import onnx_ir as ir
import pytest


@pytest.fixture(scope="module")
def nodes(jetson):
    return list(ir.from_proto(onnx.load(jetson / "classifier.onnx")).graph)


def source(value):
    return value.producer().op_type if value.producer() else "constant"


def in_int8(node):
    return node is not None and node.op_type == "Conv" and source(node.inputs[1]) != "constant"


def test_a_convolution_takes_quantized_inputs_and_a_float_bias(nodes):
    convolutions = list(filter(in_int8, nodes))
    assert len(convolutions) > 10
    for node in convolutions:
        assert list(map(source, node.inputs)) == ["DequantizeLinear"] * 2 + ["constant"]
        assert node.inputs[2].dtype == ir.DataType.FLOAT


def test_only_the_skip_of_a_residual_add_is_quantized(nodes):
    adds = (node for node in nodes if node.op_type == "Add")
    residual = [add for add in adds if source(add.inputs[1]) not in ("Gemm", "constant")]
    assert len(residual) == 4
    for add in residual:
        main, skip = add.inputs  # as timm writes it
        assert in_int8(main.producer()) and source(skip) == "DequantizeLinear"
        assert [node.op_type for node in add.successors()] == ["Relu"]


def test_nothing_stands_between_a_convolution_and_its_relu(nodes):
    sources = {source(node.inputs[0]) for node in nodes if node.op_type == "Relu"}
    assert sources == {"Conv", "Add", "Sign"}  # the last decides whether an answer is sure
