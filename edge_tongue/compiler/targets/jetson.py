"""NVIDIA Jetson, through TensorRT.

Each precision is one graph at opset 17 that every TensorRT from 8.5 on reads, so the graph that
was gated is the one that every board builds. What differs by version is how the builder is told
to honour it, and ``runtime/trt/builder.py`` settles that on the board.
"""

from collections.abc import Iterator
from pathlib import Path

import onnx

from edge_tongue.assets import KITS, RUNTIME
from edge_tongue.compiler.bundle_writer import REFERENCE
from edge_tongue.compiler.passes.dequantize import dequantized
from edge_tongue.compiler.passes.opset17 import to_opset_17
from edge_tongue.compiler.passes.split import branches, has_state
from edge_tongue.compiler.target import Stages, Target, files_of
from edge_tongue.compiler.targets.tensorrt_check import check
from edge_tongue.compiler.targets.tensorrt_vectors import vectors_as_rows
from edge_tongue.runtime.engines.backends import TENSORRT
from edge_tongue.runtime.engines.trt.gpu import NoTensorRT
from edge_tongue.runtime.errors import EdgeTongueError
from edge_tongue.runtime.manifest import Graph, Manifest
from edge_tongue.runtime.tools.build import build

_LOCATOR_FILES = {"search": "search.onnx", "locate": "locator.onnx"}


def lower(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Checked here too, so that an unfit model is refused before any photo is read."""
    lowered = vectors_as_rows(to_opset_17(graph))
    check(lowered)
    return lowered


def graphs(stages: Stages, manifest: Manifest) -> Iterator[tuple[Graph, onnx.ModelProto]]:
    for precision, graph in stages.classifiers.items():
        file = f"classifier.{precision}.onnx"
        if precision == manifest.precision:
            file = "classifier.onnx"
        elif graph is stages.fp32:  # the reference is this graph with more outputs: no second copy
            file, graph = REFERENCE.file, stages.reference
        check(graph)
        yield Graph(file, "classify", precision, TENSORRT), graph
    yield Graph("tracker.onnx", "track", "fp32", TENSORRT), stages.tracker
    if stages.locator:
        for role, graph in locator_graphs(stages.locator).items():
            yield Graph(_LOCATOR_FILES[role], role, "fp32", TENSORRT), graph


def locator_graphs(locator: onnx.ModelProto) -> dict[str, onnx.ModelProto]:
    """By role, a static graph for each kind of pass.

    They are FP32: TensorRT cannot read the locator's uint8 activations, and on a GPU the time of
    so small a network is mostly that of starting its kernels.
    """
    if not has_state(locator):
        return {"locate": lower(locator)}
    search, inspect = (lower(dequantized(branch)) for branch in branches(locator))
    return {"search": search, "locate": inspect}


def kit(manifest: Manifest) -> dict[str, bytes]:
    runtime = files_of(RUNTIME, under="runtime")
    sources = {name: content for name, content in runtime.items() if name.endswith(".py")}
    return files_of(KITS / "jetson") | sources


def finish(bundle: Path) -> str:
    on_board = "Copy the bundle to the board, and there run: python3 run.py build"
    try:
        here = (
            f"{build(bundle)}\nAn engine fits one GPU and one TensorRT, so a board builds its own."
        )
    except NoTensorRT:
        here = (
            "No engine was built, as this machine lacks TensorRT, pycuda or a GPU. "
            "The engines will be built on the board."
        )
    except EdgeTongueError as error:
        here = f"The bundle is written, but not every engine works on this machine's GPU.\n{error}"
    return f"{here}\n{on_board}"


TARGET = Target(
    methods={"int8": "int8", "fp16": "half_compute", "fp32": "unchanged"},
    auto=("int8", "fp16", "fp32"),
    keeps_all=True,
    # A GPU rounds differently, and INT8 carries one flipped step through the later layers: two
    # sound ways of running a ResNet18's INT8 graph on one CPU already differ by up to 0.04.
    tolerance={"int8": 0.1, "fp16": 0.02, "fp32": 0.01},
    graphs=graphs,
    kit=kit,
    lower=lower,
    finish=finish,
)
