import numpy as np
import pytest
from PIL import Image

from edge_tongue.models.locator import scenes
from edge_tongue.models.locator.layers import Layer, onto_view, render
from edge_tongue.models.locator.network import FAULTS, VIEW
from edge_tongue.models.locator.sources import TONGUE, Source, from_mask
from edge_tongue.models.locator.subjects import Subjects
from edge_tongue.runtime.image import resample
from edge_tongue.runtime.outcomes import Outcome


@pytest.fixture(scope="module")
def subjects():
    """The photo's tongue is green, with a red root."""
    mask, pixels = np.zeros((120, 160), bool), np.full((120, 160, 3), (90, 0, 90), np.uint8)
    mask[20:90, 30:95] = True
    pixels[mask] = 0, 255, 0
    pixels[20:34, 30:95] = 255, 255, 0
    grey = Source(Image.new("RGB", (100, 100), "grey"))
    return Subjects([[from_mask(pixels, mask), grey]], [[grey]], np.random.default_rng(0), 2)


@pytest.fixture
def no_camera(monkeypatch):
    monkeypatch.setattr(scenes, "photograph", lambda rng, view, *_: (np.asarray(view), {}))


def painted(pixels):
    return (pixels[..., 1] > 200) & (pixels[..., 2] < 20)


def truth_of(view, fault):
    return view.truth[1 + FAULTS.index(fault)]


def test_labels_stay_on_the_tongue_however_it_is_staged(subjects, no_camera):
    rng, overlaps = np.random.default_rng(0), []
    views = [scenes.close_view(subjects, rng) for _ in range(200)]
    for view in (*views, *(view.mirrored() for view in views)):
        seen, labelled = painted(view.pixels), view.label == TONGUE
        assert np.isnan(view.truth[0]) or labelled.any() == view.truth[0]
        if (seen & labelled).any():  # some tongues are drawn ones, which have other colours
            overlaps.append((seen & labelled).sum() / (seen | labelled).sum())
    assert 240 < len(overlaps) < 320
    assert np.percentile(overlaps, 10) > 0.9


def test_the_detectors_boxes_are_around_the_tongues(subjects, no_camera):
    rng, hits, pairs = np.random.default_rng(0), [], 0
    for view in (scenes.wide_view(subjects, rng).mirrored() for _ in range(200)):
        inside = np.zeros((VIEW, VIEW), bool)
        for x0, y0, x1, y1 in (VIEW * view.boxes).round().astype(int):
            inside[y0:y1, x0:x1] = True
        pairs += view.boxes.any(1).all()
        if (seen := painted(view.pixels)).any():
            hits.append(inside[seen].mean())
    assert pairs > 5
    assert np.percentile(hits, 5) > 0.95


def test_the_pose_labels_say_what_the_view_shows(subjects, no_camera):
    rng, checked = np.random.default_rng(0), []
    for view in (scenes.close_view(subjects, rng) for _ in range(400)):
        tongue = painted(view.pixels) & (view.label == TONGUE)
        root = tongue & (view.pixels[..., 0] > 200)
        if truth_of(view, Outcome.INCOMPLETE) == 1:
            assert view.truth[0] == 1
        elif root.any() and not truth_of(view, Outcome.SIDEWAYS):
            down, across = np.argwhere(tongue).mean(0) - np.argwhere(root).mean(0)
            turned = abs(np.degrees(np.arctan2(across * view.aspect[0], down))) > 50
            checked.append((truth_of(view, Outcome.NOT_UPRIGHT), turned))
    label, turned = np.array([pair for pair in checked if not np.isnan(pair[0])]).T
    assert label.sum() > 10
    assert (label == turned).mean() > 0.97


def test_every_fault_is_shown_often_and_is_usually_absent(subjects):
    rng = np.random.default_rng(0)
    truths = np.stack([scenes.close_view(subjects, rng).truth for _ in range(600)])
    assert ((truths == 1).sum(0) >= 5).all()
    assert ((truths[:, 1:] == 0).sum(0) > 3 * (truths[:, 1:] == 1).sum(0)).all()


def test_a_scene_is_sampled_as_inference_samples_a_photo():
    pixels = np.random.default_rng(0).integers(256, size=(256, 512, 3), dtype=np.uint8)
    layer = Layer(Image.fromarray(pixels), onto_view((64 / 512, 32 / 256, 288 / 512, 192 / 256)))
    view, _ = render([layer], (32, 32))
    assert np.array_equal(view, resample.view(pixels, (64, 32, 288, 192), 32))
