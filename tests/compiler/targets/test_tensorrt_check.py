import numpy as np
import pytest

from edge_tongue.compiler.targets.tensorrt_check import faults
from edge_tongue.compiler.targets.tensorrt_parsers import PARSERS
from tests.compiler.graphs import graph

CONSTANTS = {
    "double": np.float32([1, 1, 2, 2]),
    "indices": np.zeros((1, 4, 6, 6), np.int64),
    "row": np.ones(6, np.float32),
    "w": np.ones((4, 4, 1, 1), np.float32),
    "stored": np.ones((4, 4, 1, 1), np.int8),
    "scale": np.float32(0.1),
    "nought": np.float32(0),
    "scales": np.full(4, 0.1, np.float32),
    "zero": np.int8(0),
    "zeros": np.zeros(4, np.int8),
    "offset": np.int8(3),
    "unsigned": np.uint8(0),
}


def found(body, **options):
    return faults(graph(body, **options, **CONSTANTS))


def qdq(source, grid, axis=""):
    return f"q = QuantizeLinear {axis} ({source}, {grid}) y = DequantizeLinear {axis} (q, {grid})"


@pytest.mark.parametrize(
    "body",
    [
        "y = ScatterElements (x, indices, x)",
        'y = Resize <mode = "linear"> (x, , double)',
        "y = LRN <size = 5> (x)",
        "m = Greater (x, scale) y = Where (m, x, scale)",
        qdq("x", "scale, zero"),
        qdq("w", "scales, zeros", "<axis = 0>"),
    ],
)
def test_a_fit_graph_passes(body):
    assert found(body) == {}


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ('y = ScatterElements <reduction = "add"> (x, indices, x)', "has reduction=add"),
        ('y = Resize <mode = "cubic"> (x, , double)', "has mode=cubic"),
        ("y = Resize <exclude_outside = 1> (x, , double)", "has exclude_outside=1"),
        ("y = MaxPool <kernel_shape = [2, 2], dilations = [1, 2]> (x)", "has dilations"),
        ("y, i = MaxPool <kernel_shape = [2, 2]> (x)", "gives indices"),
        ("y = LRN <size = 4> (x)", "has size=4"),
        ("y = MatMul (row, x)", "1-D operand"),
        ("i = NonZero (x) y = Cast <to = 1> (i)", "NonZero is not supported"),
        ("d = Cast <to = 11> (x) y = Cast <to = 1> (d)", "Cast computes on DOUBLE"),
        ("i = ReduceSum (indices) y = Cast <to = 1> (i)", "ReduceSum computes on INT64"),
        ("y = Cast <to = 10> (x)", "y is FLOAT16"),
        ("s = Shape (x) y = ReduceSum (x, s)", "needs a constant"),
        (qdq("x", "scale, unsigned"), "INT8 zero point of 0"),
        (qdq("x", "scale, offset"), "INT8 zero point of 0"),
        (qdq("x", "scale"), "INT8 zero point of 0"),
        (qdq("x", "nought, zero"), "not above 0"),
        (qdq("w", "scales, zeros"), "no axis"),
        (qdq("x", "scales, zeros", "<axis = 1>"), "per channel on an activation"),
        ("y = DequantizeLinear (stored, scale, zero)", "stored integers"),
    ],
)
def test_each_fault_is_named(body, fault):
    assert any(fault in name for name in found(body)), found(body)


def test_pixels_must_be_cast_before_they_are_moved():
    pixels = "uint8[1,6,6,3]"
    assert found("f = Cast <to = 1> (x) y = Transpose (f)", x=pixels) == {}
    assert "Transpose computes on UINT8" in found(
        "t = Transpose (x) y = Cast <to = 1> (t)", x=pixels
    )
    assert found("i = Cast <to = 6> (x) y = Cast <to = 1> (i)", x=pixels)


def test_a_fault_names_the_versions_that_have_it():
    assert found("y = LayerNormalization (x, row)") == {
        "LayerNormalization is not supported": ["8.5"]
    }
    assert found("y = Relu (x)", opset=18) == {"opset 18 is too new": ["8.5", "8.6"]}
    assert found("y = Relu (x)", x="float[N,3]")["the shape of x is not fixed"] == list(PARSERS)
