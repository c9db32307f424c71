"""Frames of a live camera. ``frames_of`` stands in for a shaky hand."""

import numpy as np
import pytest
from PIL import Image

from edge_tongue import Predictor
from edge_tongue.data.labels.constitutions import SIGNS
from edge_tongue.data.synthetic.tongue import draw_tongue

WALL = np.full((240, 320, 3), (70, 110, 160), np.uint8)


def frames_of(label, seed, count=5):
    rng = np.random.default_rng(seed)
    photo = Image.fromarray(draw_tongue(SIGNS[label], rng, (320, 240))[0])
    moves = ((rng.uniform(-2, 2), tuple(rng.uniform(-4, 4, 2))) for _ in range(count))
    return [
        np.asarray(photo.rotate(tilt, Image.Resampling.BICUBIC, translate=shift))
        for tilt, shift in moves
    ]


@pytest.fixture(scope="module", params=["mobile", "jetson", "run"])
def predictor(request, export_of, run_of):
    if request.param == "run":
        return Predictor(run_of("tasks"))
    return Predictor(export_of("tasks", request.param).bundle, threads=1)


def test_the_first_frame_is_a_photo_and_the_third_is_steady(predictor):
    frames, stream = frames_of("Damp-heat", 0), predictor.stream()
    results = [stream.push(frame) for frame in frames]
    alone = [predictor.predict(frame) for frame in frames]
    assert results[0].probabilities == pytest.approx(alone[0].probabilities, abs=1e-5)
    assert [result.steady for result in results] == [False, False, True, True, True]
    assert results[2].tasks == results[4].tasks, "a steady answer is held"
    mean = np.mean([one.probabilities["red"] for one in alone[:3]])
    assert results[2].probabilities["red"] == pytest.approx(mean, abs=0.05)


@pytest.mark.parametrize("between", [[], [WALL]])
def test_one_person_never_gets_anothers_answer(predictor, between):
    stream = predictor.stream()
    for frame in [*frames_of("Damp-heat", 0), *between]:
        last = stream.push(frame)
    assert (last.status, last.steady) == (("no_tongue", False) if between else ("ok", True))
    results = [stream.push(frame) for frame in frames_of("Blood-stasis", 1)]
    assert not results[0].steady and results[-1].steady
    assert {result.label for result in results} <= {"dark", None}


def test_streams_share_nothing_and_can_be_reset(predictor):
    first, second, frames = predictor.stream(), predictor.stream(), frames_of("Gentleness", 2)
    assert [first.push(frame) for frame in frames][-1].steady
    assert not second.push(frames[0]).steady
    first.reset()
    assert not first.push(frames[0]).steady


def test_bgr_frames_give_the_same_answer(predictor):
    (frame,) = frames_of("Damp-heat", 0, 1)
    bgr, wanted = np.ascontiguousarray(frame[..., ::-1]), predictor.predict(frame)
    assert predictor.predict(bgr, bgr=True) == predictor.predict(bgr[..., ::-1]) == wanted
    assert predictor.stream().push(bgr, bgr=True) == predictor.stream().push(frame)


def test_a_frame_that_is_no_image_is_an_error_and_ends_the_track(predictor):
    stream, frames = predictor.stream(), frames_of("Damp-heat", 0)
    assert [stream.push(frame) for frame in frames][-1].steady
    assert stream.push(np.zeros((4, 4, 7))).status == "error"
    assert not stream.push(frames[0]).steady
