import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx import TensorProto, numpy_helper

from edge_tongue.quantization.half_compute import half_compute_candidates
from edge_tongue.quantization.half_types import half_nodes, simulation, to_half
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runtime.engines.ort import OrtEngine

CROPS = np.random.default_rng(0).integers(0, 256, (3, 16, 16, 3), np.uint8)
NETWORK = """<ir_version: 8, opset_import: ["" : 17]>
g (uint8[1,16,16,3] crop) => (float[1,3] norm, float[1,3,16,16] sum) {
    pixels = Cast <to = 1> (crop)
    image = Transpose <perm = [0, 3, 1, 2]> (pixels)
    a = Conv (image, first)
    relu = Relu (a)
    b = Conv (relu, second)
    sum = Add (b, relu)
    norm = ReduceL2 <axes = [2, 3], keepdims = 0> (sum)
}"""


def network(first=1.0, second=1.0):
    model = onnx.parser.parse_model(NETWORK)
    weight = np.random.default_rng(0).uniform(0, 1, (3, 3, 1, 1)).astype(np.float32)
    for name, gain in {"first": first, "second": second}.items():
        model.graph.initializer.append(numpy_helper.from_array(weight * gain, name))
    return model


def candidate(model):
    (only,) = half_compute_candidates(model, CROPS, load_recipe("jetson"))
    return only


def run(model):
    return OrtEngine(model.SerializeToString(), 1).run({"crop": CROPS[:1]})


def test_convolutions_are_fp16_and_a_norm_that_would_overflow_is_not():
    half = candidate(network())
    onnx.checker.check_model(half.graph, full_check=True)
    inferred = onnx.shape_inference.infer_shapes(half.graph).graph
    types = {v.name: v.type.tensor_type.elem_type for v in (*inferred.value_info, *inferred.output)}
    halved = [n.op_type for n in inferred.node if types[n.output[0]] == TensorProto.FLOAT16]
    assert halved == ["Cast", "Conv", "Relu", "Conv", "Add"]
    exact = run(network())["norm"]
    assert (exact**2 > 65504).all()
    for graph in (half.graph, half.simulation):
        np.testing.assert_allclose(run(graph)["norm"], exact, rtol=2e-3)


def test_the_simulation_rounds_every_tensor_as_numpy_does():
    model = network()
    first, second = (
        numpy_helper.to_array(t)[..., 0, 0].astype("e").astype("f") for t in model.graph.initializer
    )
    relu = (CROPS[:1].astype("f") @ first.T).astype("e")
    expected = (relu.astype("f") @ second.T).astype("e") + relu
    got = run(candidate(model).simulation)["sum"].transpose(0, 2, 3, 1)
    assert (got == expected).mean() > 0.99  # the order of a sum may tip a rare tie
    assert (got != run(model)["sum"].transpose(0, 2, 3, 1)).mean() > 0.9


def test_an_overflow_shows_in_the_simulation_and_its_layer_stays_fp32():
    model = network(second=1000)
    assert np.isinf(
        run(simulation(to_half(model, half_nodes(ir.from_proto(model).graph))))["sum"]
    ).any()
    half = candidate(model)
    assert (half.float_layers, half.faults) == (["second"], [])
    np.testing.assert_allclose(run(half.simulation)["sum"], run(model)["sum"], rtol=2e-3)


@pytest.mark.parametrize("gain", [1000, 1e6])
def test_a_network_that_fits_nowhere_cannot_ship_as_fp16(gain):
    (fault,) = candidate(network(first=gain)).faults
    assert "no convolution fits FP16" in fault and "reaches" in fault


def test_nothing_that_a_threshold_depends_on_is_fp16():
    model = network()
    model.graph.node.append(onnx.helper.make_node("Sign", ["a"], ["signs"]))
    assert candidate(model).float_layers == ["first"]
    model.graph.node.append(onnx.helper.make_node("Sign", ["sum"], ["more_signs"]))
    assert "compared with a threshold" in candidate(model).faults[0]
