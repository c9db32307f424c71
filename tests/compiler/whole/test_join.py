"""The single graph against the staged pipeline, which training shares."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from onnx import TensorProto, helper
from PIL import Image

from edge_tongue.compiler.target import Stages
from edge_tongue.compiler.whole.builder import Builder
from edge_tongue.compiler.whole.join import join
from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import open_engine, open_locator, open_pipeline
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.image.formats import MAX_SIDE
from edge_tongue.runtime.image.resample import whole, widened
from edge_tongue.runtime.locate import locate
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.pipeline import Preprocessing, SingleGraph, Staged
from edge_tongue.runtime.task import Task

SIZE = 32


def mirror(size):
    """A classify stage whose "probabilities" are the crop's own pixels."""
    g = Builder()
    pixels = g("Reshape", g("Cast", "crop", to=TensorProto.FLOAT), [1, -1])
    crop = helper.make_tensor_value_info("crop", TensorProto.UINT8, [1, size, size, 3])
    out = helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, [1, 3 * size**2])
    zeros = [
        (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 1]), g("Identity", zero))
        for name, zero in dict.fromkeys(["sure", "novelty"], np.zeros((1, 1), np.float32)).items()
    ]
    return g.model([crop], [(out, pixels), *zeros])


def both(bundle, preprocessing):
    opened = Bundle(bundle)
    classes, classifier = [""] * 3 * preprocessing.size**2, mirror(preprocessing.size)
    manifest = replace(opened.manifest, tasks=[Task("label", classes)], preprocessing=preprocessing)
    graph = onnx.load(bundle / "locator.onnx") if preprocessing.locate else None
    stages = Stages(graph, {manifest.precision: classifier}, classifier, classifier, None)
    single = SingleGraph(OrtEngine(join(stages, manifest).SerializeToString(), 1))
    locator = open_locator(opened, 1) if graph else None
    return single, Staged(OrtEngine(classifier.SerializeToString(), 1), locator, preprocessing)


@pytest.mark.parametrize("size", [SIZE, 33, 100, 224])
def test_resizing_is_pillows_at_any_size(bundle, size):
    single, staged = both(bundle, Preprocessing(size, locate=False))

    @given(st.integers(1, 300), st.integers(1, 300))
    @example(size, size)
    @example(size, 100)
    @example(100, size)
    @example(2 * size, 4 * size)
    @example(size, 7)
    @example(7, size)
    @example(896, 50)
    @example(1501, 50)
    @example(2, MAX_SIDE)
    def check(height, width):
        pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
        errors = single(pixels).probabilities - staged(pixels).probabilities
        # On noise, the error of 8-bit weights grows with the number of pixels that are averaged.
        assert np.abs(errors).max() <= 2 + (max(height, width) / size) ** 0.5
        assert abs(errors.mean()) < 0.5  # Pillow rounds ties up, in each of its two passes

    check()


@pytest.mark.parametrize(("start", "most", "steps"), [(9, 5, 4), (9, 2, 2), (6, 5, 1)])
def test_a_loop_stops_when_its_step_says_so_or_at_its_limit(start, most, steps):
    g = Builder()

    def down_to_six(vector):
        lower = g("Max", g("Sub", vector, 1), 6)
        return [g("ReduceMax", g("Sub", vector, lower), keepdims=0), lower, g("Identity", vector)]

    types = [TensorProto.INT64] * 2
    _, last_given = g.repeat(["start"], down_to_six, types, most)
    first, last = (helper.make_tensor_value_info(n, types[0], [2]) for n in ("start", "last"))
    loop = OrtEngine(g.model([first], [(last, last_given)]).SerializeToString(), 1)
    assert loop.run({"start": np.array([6, start])})["last"].tolist() == [6, start - steps + 1]


def test_a_model_of_cut_outs_takes_those_whole_and_locates_in_photos(bundle):
    single, staged = both(bundle, Preprocessing(SIZE, on_black=True, whole_below=96))
    tongue, _ = draw_tongue(["red"], np.random.default_rng(0))
    small, large = (np.full((40, side, 3), (70, 110, 160), np.uint8) for side in (95, 96))
    for pipeline in (single, staged):
        assert (pipeline(small).outcome, pipeline(small).tongue) == (Outcome.OK, (0, 0, 95, 40))
        assert pipeline(large).outcome == Outcome.NO_TONGUE
    for pixels in (small, tongue):
        np.testing.assert_allclose(
            single(pixels).probabilities, staged(pixels).probabilities, atol=1
        )


def test_grey_pixels_are_refused_even_with_no_locator(bundle):
    grey = np.random.default_rng(0).integers(0, 256, (50, 70, 1), np.uint8).repeat(3, 2)
    for pipeline in both(bundle, Preprocessing(SIZE, locate=False)):
        assert pipeline(grey).outcome == Outcome.GREYSCALE


@pytest.mark.parametrize("on_black", [False, True])
def test_it_finds_the_same_box_and_cuts_the_same_crop(bundle, on_black):
    single, staged = both(bundle, Preprocessing(SIZE, on_black=on_black, margin=7))
    rng = np.random.default_rng(0)
    for size in [(640, 480), (201, 333), (160, 160), (1001, 777)]:
        pixels, _ = draw_tongue(["red"], rng, size)
        for photo in (pixels, np.ascontiguousarray(pixels[size[1] // 5 :, size[0] // 5 :])):
            joined, expected = single(photo), staged(photo)
            assert (joined.outcome, joined.tongue) == (Outcome.OK, expected.tongue)
            np.testing.assert_allclose(joined.probabilities, expected.probabilities, atol=1)
            assert (joined.probabilities[:3] == 0).all() == on_black


def test_a_tight_crop_is_located_in_one_pass_by_both(bundle):
    single, staged = both(bundle, Preprocessing(SIZE, on_black=True))
    pixels, mask = draw_tongue(["red"], np.random.default_rng(0), (640, 480))
    x0, y0, x1, y1 = widened(pixels, Image.fromarray(mask).getbbox(), 15)
    tight = np.ascontiguousarray(pixels[y0:y1, x0:x1])
    assert locate(staged.locator, tight).window == whole(tight)
    joined, expected = single(tight), staged(tight)
    assert (joined.outcome, joined.tongue) == (Outcome.OK, expected.tongue)
    np.testing.assert_allclose(joined.probabilities, expected.probabilities, atol=1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 2), (120, 160)])
def test_a_refusal_has_blank_outputs(bundle, shape):
    answer = open_pipeline(Bundle(bundle))(np.full((*shape, 3), (70, 110, 160), np.uint8))
    assert (answer.outcome, answer.tongue) == (Outcome.NO_TONGUE, None)
    assert not answer.probabilities.any() and not answer.attributes.any()


def test_the_shipped_graph_answers_as_its_stages_do(bundle):
    opened = Bundle(bundle)
    staged = Staged(
        open_engine(opened, "classify"), open_locator(opened), opened.manifest.preprocessing
    )
    pixels, _ = draw_tongue(["dark"], np.random.default_rng(0))
    joined, expected = open_pipeline(opened)(pixels), staged(pixels)
    np.testing.assert_allclose(joined.probabilities, expected.probabilities, atol=0.02)
    np.testing.assert_allclose(joined.attributes, expected.attributes, atol=0.02)
