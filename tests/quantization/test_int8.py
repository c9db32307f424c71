from collections import Counter

import numpy as np
import onnx
import onnxruntime as ort
import pytest
import torch
import torch.nn.functional as F
from onnx import helper, numpy_helper

from edge_tongue.compiler.passes.outputs import with_outputs
from edge_tongue.quantization.calibration import _moment, _patches
from edge_tongue.quantization.int8 import int8_candidates, run_graph
from edge_tongue.quantization.layers import Layer, find_layers
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.quantization.rounding import round_weights
from edge_tongue.quantization.whole_pixels import PIXELS, read_whole_pixels
from edge_tongue.runtime.engines.ort import OrtEngine


def layer_of(weight, bias=0.0, **attributes):
    return Layer("conv", "x", "y", weight.astype("f"), np.full(len(weight), bias, "f"), attributes)


def smooth_input(rng, channels):
    coarse = torch.from_numpy(rng.normal(1, 1, (1, channels, 5, 5)).astype("f"))
    return F.interpolate(coarse, size=9, mode="bilinear").numpy()


def test_patches_are_what_the_kernel_sees():
    rng = np.random.default_rng(0)
    weight, x = rng.normal(size=(1, 3, 3, 2)), smooth_input(rng, 3)
    layer = layer_of(weight, pads=[1, 2, 1, 2], strides=[2, 1], dilations=[1, 2])
    expected = F.conv2d(torch.tensor(x), torch.tensor(layer.weight), None, (2, 1), (1, 2), (1, 2))
    actual = _patches(layer, x, rng) @ layer.weight.ravel()
    np.testing.assert_allclose(np.sort(actual), np.sort(expected.ravel()), atol=1e-4)


@pytest.mark.parametrize(("channels", "groups"), [(16, 1), (16, 16), (256, 1)])
def test_compensated_rounding_beats_nearest_on_unseen_input(channels, groups):
    rng = np.random.default_rng(0)
    layer = layer_of(rng.normal(size=(16, channels // groups, 3, 3)), group=groups)
    patches = [_patches(layer, smooth_input(rng, channels), rng) for _ in range(100)]
    rounded = round_weights(layer, _moment(layer, np.concatenate(patches)), 7, input_scale=0.1)
    scale = rounded.scale.reshape(-1, 1, 1, 1)
    unseen = torch.from_numpy(np.concatenate([smooth_input(rng, channels) for _ in range(8)]))

    def error(values):
        difference = torch.from_numpy(values * scale - layer.weight)
        return F.conv2d(unseen, difference, groups=groups).square().mean()

    assert error(rounded.values) < 0.6 * error(np.round(layer.weight / scale))


def test_a_dead_channels_bias_still_fits():
    layer = layer_of(np.full((2, 1, 1, 1), 1e-20), bias=3.0)
    rounded = round_weights(layer, torch.zeros(1, 1, 1, 1), 7, input_scale=0.02)
    assert (layer.bias / (rounded.scale * 0.02) < 2**31).all()


def test_no_input_can_saturate_x86_without_vnni(bundle):
    """There, two uint8 x int8 products are added in 16 bits."""
    constants = map(numpy_helper.to_array, onnx.load(bundle / "model.onnx").graph.initializer)
    largest = max(int(np.abs(c.astype(int)).max()) for c in constants if c.dtype == np.int8)
    assert 0 < 2 * 255 * largest < 2**15


def operators_as_run(graph, folder):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / "fused.onnx")
    ort.InferenceSession(graph.SerializeToString(), options)
    return Counter(node.op_type for node in onnx.load(folder / "fused.onnx").graph.node)


@pytest.fixture(scope="module")
def fp32(bundle):
    return with_outputs(onnx.load(bundle / "reference/classifier.onnx"), {"probabilities"})


CROPS = list(np.random.default_rng(0).integers(256, size=(4, 64, 64, 3), dtype=np.uint8))


def test_reading_whole_pixels_keeps_the_function(fp32):
    changed = read_whole_pixels(fp32)
    assert find_layers(changed)[0].input == PIXELS
    np.testing.assert_allclose(
        run_graph(changed, CROPS)["probabilities"],
        run_graph(fp32, CROPS)["probabilities"],
        atol=1e-5,
    )


def stem_alone(pads, weight="w"):
    """A stage that ends at its first convolution, whose weights are ``w``, or ``computed``."""
    constants = {
        "mean": np.reshape([120, 110, 100], (3, 1, 1)),
        "std": np.reshape([50, 60, 70], (3, 1, 1)),
        "w": np.random.default_rng(0).normal(size=(2, 3, 3, 3)),
    }
    nodes = [
        helper.make_node("Cast", ["crop"], ["levels"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Transpose", ["levels"], ["planes"], perm=[0, 3, 1, 2]),
        helper.make_node("Sub", ["planes", "mean"], ["centred"]),
        helper.make_node("Div", ["centred", "std"], ["image"]),
        helper.make_node("Neg", ["w"], ["computed"]),
        helper.make_node("Conv", ["image", weight], ["probabilities"], pads=pads, strides=[2, 2]),
    ]
    graph = helper.make_graph(
        nodes,
        "stem",
        [helper.make_tensor_value_info("crop", onnx.TensorProto.UINT8, [1, 64, 64, 3])],
        [onnx.ValueInfoProto(name="probabilities")],
        [numpy_helper.from_array(value.astype("f"), name) for name, value in constants.items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 18)])


@pytest.mark.parametrize("pads", [[0, 0, 0, 0], [0, 0, 1, 1], [2, 0, 1, 3]])
def test_a_stem_may_have_any_padding(pads):
    changed = read_whole_pixels(before := stem_alone(pads))
    assert find_layers(changed)[0].input == PIXELS
    assert all(all(tensor.dims) for tensor in changed.graph.initializer)
    np.testing.assert_allclose(
        run_graph(changed, CROPS)["probabilities"],
        run_graph(before, CROPS)["probabilities"],
        atol=1e-4,
    )


def test_a_stem_that_computes_its_weights_is_left_alone():
    model = stem_alone([1, 1, 1, 1], weight="computed")
    assert read_whole_pixels(model) is model


@pytest.mark.parametrize("target", ["mobile", "jetson"])
def test_no_pixel_is_rounded(target, fp32):
    graph = next(int8_candidates(fp32, CROPS[:1], load_recipe(target))).graph
    graph.graph.output.append(onnx.ValueInfoProto(name=f"{PIXELS}.q.dq"))
    read = OrtEngine(graph.SerializeToString()).run({"crop": CROPS[1][None]})[f"{PIXELS}.q.dq"]
    np.testing.assert_array_equal(read[0].transpose(1, 2, 0)[1:-1, 1:-1] + 128, CROPS[1])


def test_a_layer_returned_to_float_runs_in_float(fp32, tmp_path):
    whole, *spared = int8_candidates(fp32, CROPS, load_recipe("mobile"))
    layers = operators_as_run(whole.graph, tmp_path)["QLinearConv"]
    assert spared
    for candidate in spared:
        operators = operators_as_run(candidate.graph, tmp_path)
        assert operators["QLinearConv"] == layers - len(candidate.float_layers)


def test_the_report_gives_each_layers_error(export_of, fp32):
    exported = export_of("rwa", "mobile")
    errors = exported.layer_errors["int8"]
    assert set(errors) == {layer.name for layer in find_layers(fp32, ["attention.*", "fusion.*"])}
    assert list(errors.values()) == sorted(errors.values(), reverse=True) and min(errors.values())
    assert all(name in exported.report.read_text() for name in errors)


def test_the_whole_backbone_runs_in_integer_kernels(bundle, tmp_path):
    operators = operators_as_run(onnx.load(bundle / "classifier.onnx"), tmp_path)
    layers = find_layers(onnx.load(bundle / "reference/classifier.onnx"))
    assert operators["QLinearConv"] == sum(layer.name.startswith("backbone.") for layer in layers)
    assert (operators["QLinearAdd"], operators["Relu"]) == (4, 1)  # the one Relu is that of `sure`
