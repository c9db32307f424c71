import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tongue.assets import LOCATOR
from edge_tongue.compiler.passes.dequantize import dequantized
from edge_tongue.compiler.passes.split import branches
from edge_tongue.compiler.targets.jetson import lower
from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.stage_test import stage_outputs
from tests.compiler.graphs import graph

X = np.random.default_rng(0).uniform(0.5, 1.5, (1, 4, 6, 6)).astype(np.float32)
DOUBLE = np.float32([1, 1, 2, 2])


def engines(model):
    lowered = lower(model)
    assert lowered.opset_import[0].version == 17
    onnx.checker.check_model(lowered, full_check=True)
    return [OrtEngine(m.SerializeToString(), 1) for m in (model, lowered)]


def assert_same(model):
    before, after = (engine.run({"x": X})["y"] for engine in engines(model))
    np.testing.assert_array_equal(before, after, strict=True)


@given(
    st.sampled_from(["Mean", "Max", "Min", "Sum", "L2", "SumSquare"]),
    st.lists(st.sampled_from([0, 1, -2, 3]), unique=True, min_size=1),
    st.integers(0, 1),
)
def test_reductions_keep_their_axes(kind, axes, keep):
    assert_same(graph(f"y = Reduce{kind} <keepdims = {keep}> (x, a)", 18, a=axes))


@pytest.mark.parametrize(
    "body",
    [
        "y = ReduceMean (x)",
        "a = Constant <value = int64[1] {2}> () y = ReduceMax (x, a)",
        "a, b = Split <axis = 1, num_outputs = 2> (x) y = Sub (a, b)",
        'y = Resize <antialias = 0, keep_aspect_ratio_policy = "stretch"> (x, , s)',
    ],
)
def test_what_opset_18_only_spells_differently_is_lowered(body):
    assert_same(graph(body, 18, s=DOUBLE))


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ('y = Resize <mode = "linear", antialias = 1> (x, , s)', "Resize has antialias"),
        ("y, b, c, d = Split <axis = 2, num_outputs = 4> (x)", "Split has num_outputs"),
        ("y = ReduceMean <noop_with_empty_axes = 1> (x)", "ReduceMean has noop"),
        ("y = Pad (x, p, , a)", "Pad has more inputs"),
        ("y = Mish (x)", "Mish is not"),
    ],
)
def test_what_opset_17_cannot_say_is_refused_by_name(body, named):
    with pytest.raises(InputError, match=named):
        lower(graph(body, 18, s=DOUBLE, p=[1, 1], a=[2]))


@pytest.mark.parametrize("branch", [0, 1])
def test_the_locator_is_unchanged_by_it(branch):
    picture, _ = draw_tongue(["red"], np.random.default_rng(0), (320, 240))
    model = dequantized(branches(onnx.load(LOCATOR))[branch])
    before, after = (stage_outputs(engine, picture) for engine in engines(model))
    assert before == after
