"""NVIDIA's own parser and builder, which need no GPU, called by the product's builder code."""

import numpy as np
import onnx
import pytest
import torch

from edge_tongue.compiler.onnx_export import to_onnx
from edge_tongue.compiler.targets.jetson import TARGET, lower
from edge_tongue.compiler.targets.tensorrt_check import check
from edge_tongue.models.registry import MODELS
from edge_tongue.models.rwa.network import RWA, RWAConfig
from edge_tongue.quantization.methods import METHODS
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.engines.trt.builder import build_plan, fp32_layers, settings_for
from edge_tongue.runtime.engines.trt.gpu import logger
from edge_tongue.runtime.errors import CheckFailed, InputError
from tests.tables import tasks

pytestmark = pytest.mark.filterwarnings("ignore:.*Timing cache operations are no-ops")


def assert_builds(rtx, graph, precision):
    check(onnx.load_from_string(graph))
    plan, _ = build_plan(rtx, graph, settings_for(rtx, precision))
    assert len(plan) > 1000


def assert_every_precision_builds(rtx, fp32):
    """Whether or not the gate would let it ship."""
    shape = [n.dim_value for n in fp32.graph.input[0].type.tensor_type.shape.dim[1:]]
    seeded = torch.Generator().manual_seed(0)
    crops = torch.randint(256, (2, *shape), dtype=torch.uint8, generator=seeded).numpy()
    for precision, method in TARGET.methods.items():
        candidate = next(iter(METHODS[method](fp32, crops, load_recipe("jetson"))))
        assert_builds(rtx, candidate.graph.SerializeToString(), precision)


@pytest.mark.parametrize("model", MODELS)
def test_every_graph_of_a_bundle_builds(rtx, export_of, model):
    bundle = Bundle(export_of(model, "jetson").bundle)
    assert {graph.role for graph in bundle.manifest.graphs} >= {"reference", "classify"}
    for file, precision in {(graph.file, graph.precision) for graph in bundle.manifest.graphs}:
        assert_builds(rtx, bundle.read(file), precision)
    if set(bundle.manifest.precisions) != set(TARGET.methods):
        assert_every_precision_builds(rtx, onnx.load(bundle.folder / "reference/classifier.onnx"))


@pytest.mark.parametrize(
    "backbone",
    [
        "mobilenetv3_small_050",
        pytest.param("mobilenetv4_conv_small", marks=pytest.mark.slow),
        pytest.param("efficientnet_b0", marks=pytest.mark.slow),
        pytest.param("resnet18", marks=pytest.mark.slow),
    ],
)
def test_other_backbones_build(rtx, backbone):
    torch.manual_seed(0)
    model = RWA(RWAConfig(backbone=backbone), tasks())
    graph = to_onnx(model, {"crop": torch.zeros(1, 64, 64, 3, dtype=torch.uint8)})
    assert_every_precision_builds(rtx, lower(graph))


def test_the_layers_held_in_fp32_for_tensorrt_8_are_found_in_a_real_network(rtx, jetson):
    graph = Bundle(jetson).read("classifier.fp16.onnx")
    builder = rtx.Builder(logger(rtx))
    network = builder.create_network(0)
    parser = rtx.OnnxParser(network, logger(rtx))
    assert parser.parse(graph)
    held = {layer.name for layer in fp32_layers(rtx, network)}
    nodes = onnx.load_from_string(graph).graph.node
    sums = {node.name for node in nodes if node.op_type in ("ReduceMean", "MatMul", "Softmax")}
    assert sums and sums <= held
    assert held.isdisjoint(node.name for node in nodes if node.op_type == "Conv")


def test_an_arg_max_of_a_vector_is_refused_until_it_is_lowered(rtx):
    graph = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        largest (float[3] x) => (float[1] y) { at = ArgMax(x) y = Gather(x, at) }
    """)
    with pytest.raises(InputError, match="ArgMax has a 1-D operand"):
        check(graph)
    lowered = lower(graph).SerializeToString()
    assert_builds(rtx, lowered, "fp32")
    assert OrtEngine(lowered).run({"x": np.float32([1, 5, 2])})["y"].tolist() == [5]


def test_a_graph_that_does_not_parse_is_a_clear_error(rtx):
    with pytest.raises(CheckFailed, match=r"cannot read the graph: .*parse"):
        build_plan(rtx, b"junk", settings_for(rtx, "fp32"))
