"""The starting window, in Python, in the single graph and in the Jetson's static graphs."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from benchmarks.locator import released_locator
from edge_tongue.assets import LOCATOR
from edge_tongue.compiler.targets.jetson import locator_graphs
from edge_tongue.compiler.whole.builder import Builder
from edge_tongue.compiler.whole.locating import locate_and_crop
from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.models.locator.scores import box_iou
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.locate import SplitLocator, locate
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.pipeline import Preprocessing

FACE = draw_tongue(["red"], np.random.default_rng(0), (240, 240))[0]


def frame(*corners):
    pixels = np.full((480, 640, 3), (70, 110, 160), np.uint8)
    for x, y in corners:
        pixels[y : y + 240, x : x + 240] = FACE
    return pixels


FIRST, NUDGED, SHIFTED, ELSEWHERE = (frame(c) for c in [(40, 40), (45, 43), (85, 60), (390, 230)])
EMPTY, PAIR = frame(), frame((40, 40), (390, 230))


@pytest.fixture(scope="module")
def start(engine):
    return locate(engine, FIRST).next_window


@pytest.mark.parametrize(
    ("pixels", "passes"), [(FIRST, 1), (NUDGED, 1), (SHIFTED, 2), (ELSEWHERE, 3)]
)
def test_a_tracked_frame_takes_more_passes_the_further_the_tongue_has_moved(
    engine, start, pixels, passes
):
    searched, engine.passes = locate(engine, pixels), 0
    tracked = locate(engine, pixels, start)
    assert (tracked.outcome, engine.passes) == (Outcome.OK, passes)
    assert box_iou(tracked.box, searched.box) > 0.95


def test_a_tight_crop_is_not_inspected_as_its_own_rival(engine):
    x0, y0, x1, y1 = locate(engine, FACE).box
    engine.passes = 0
    assert (locate(engine, FACE[y0:y1, x0:x1]).outcome, engine.passes) == (Outcome.OK, 2)


def test_a_frame_with_no_tongue_or_with_two_is_not_tracked(engine, start):
    lost, several = locate(engine, EMPTY, start), locate(engine, PAIR)
    assert (lost.outcome, lost.next_window) == (Outcome.NO_TONGUE, None)
    assert (several.outcome, several.next_window) == (Outcome.SEVERAL_TONGUES, None)


BAD_WINDOWS = [(0, 0, 0, 0), (90, 90, 90, 200), (-5, 0, 200, 200), (60, 60, 900, 300)]


@pytest.mark.parametrize("window", BAD_WINDOWS)
def test_a_window_that_is_empty_or_outside_the_frame_is_ignored(engine, window):
    assert locate(engine, FIRST, window).window == locate(engine, FIRST).window


@pytest.mark.parametrize("graph", [LOCATOR.read_bytes, released_locator])
def test_the_single_graph_tracks_as_python_does(start, graph):
    g, value = Builder(), helper.make_tensor_value_info
    found = locate_and_crop(g, onnx.load_from_string(graph()), Preprocessing(32), "start")
    inputs = [
        value("image", TensorProto.UINT8, [480, 640, 3]),
        value("start", TensorProto.INT64, [4]),
    ]
    outputs = [
        (
            value(name, TensorProto.FLOAT, None),
            g("Cast", getattr(found, name), to=TensorProto.FLOAT),
        )
        for name in ("status", "box", "window", "next_window", "mask")
    ]
    joined, engine = (
        OrtEngine(g.model(inputs, outputs).SerializeToString(), 1),
        OrtEngine(graph(), 1),
    )
    for pixels in (NUDGED, SHIFTED, ELSEWHERE, EMPTY, PAIR):
        for window in (start, *BAD_WINDOWS):
            expected = locate(engine, pixels, window)
            *numbers, mask = joined.run({"image": pixels, "start": np.array(window)}).values()
            assert [tuple(part) for part in numbers] == [
                (expected.outcome,),
                expected.tongue or (0,) * 4,
                expected.window,
                expected.next_window or (0,) * 4,
            ]
            np.testing.assert_allclose(mask, expected.mask, atol=1e-4)


def test_the_jetsons_graphs_have_no_booleans_and_locate_alike(engine, start):
    graphs = locator_graphs(onnx.load(LOCATOR))
    for graph in graphs.values():
        inferred = onnx.shape_inference.infer_shapes(graph, strict_mode=True).graph
        types = {value.name: value.type.tensor_type.elem_type for value in inferred.value_info}
        assert len(types) >= len(inferred.node) - len(inferred.output)
        assert TensorProto.BOOL not in types.values()
    assert [output.name for output in graphs["search"].graph.output] == ["zoom", "next_state"]

    split = SplitLocator(
        *(OrtEngine(graphs[r].SerializeToString(), 1) for r in ("search", "locate"))
    )
    for pixels in (NUDGED, ELSEWHERE, EMPTY, PAIR):
        for window in (start, None):
            got, expected = locate(split, pixels, window), locate(engine, pixels, window)
            assert got.outcome == expected.outcome
            assert pixels is PAIR or np.abs(np.subtract(got.box, expected.box)).max() <= 2
