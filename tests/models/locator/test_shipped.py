"""The graph and weights in the package, run as every pipeline runs them."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from benchmarks.locator_cases import CHANGES, Case, saved_as_jpeg, side_by_side
from benchmarks.locator_splits import by_halves, clinic_splits
from edge_tongue.assets import LOCATOR
from edge_tongue.data.synthetic.tongue import SIGNS, draw_tongue
from edge_tongue.models.locator.dataset import box_of, full_mask, read_set
from edge_tongue.models.locator.scores import box_iou, score
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.locate import locate
from edge_tongue.runtime.outcomes import Outcome


@pytest.fixture(scope="module", params=["drawn", "real"])
def tongue(request):
    if request.param == "drawn":
        return Image.fromarray(draw_tongue(["pale-red"], np.random.default_rng(0))[0])
    data = request.getfixturevalue("real_data")
    photo = read_set(data / "mackenzie", clinic_splits(data)).split("val")[0]
    return Image.open(photo.path).convert("RGB")


def test_it_is_small_and_names_no_source_file():
    assert LOCATOR.stat().st_size <= 1_500_000
    assert b".py" not in LOCATOR.read_bytes()


@pytest.mark.parametrize("size", [(128, 128), (320, 320), (640, 480)])
def test_drawn_tongues_are_found(engine, size):
    rng = np.random.default_rng(1)
    for sign in SIGNS:
        pixels, mask = draw_tongue([sign], rng, size)
        located = locate(engine, pixels)
        assert located.outcome == Outcome.OK, sign
        assert box_iou(located.box, box_of(mask)) > 0.85, sign


@pytest.mark.parametrize("colour", ["red", "pink", "hotpink", (205, 110, 120)])
@pytest.mark.parametrize("ground", ["white", "black", (215, 170, 140)])
def test_a_pink_oval_is_no_tongue(engine, colour, ground):
    picture = Image.new("RGB", (400, 400), ground)
    ImageDraw.Draw(picture).ellipse((110, 80, 290, 330), colour)
    located = locate(engine, np.asarray(picture))
    assert located.outcome == Outcome.NO_TONGUE
    assert not located.mask.any()


def blurred_with_noise(image):
    soft = np.asarray(image.filter(ImageFilter.GaussianBlur(image.width / 40)))
    return (
        (soft + np.random.default_rng(0).normal(0, 5, (image.height, image.width, 1)))
        .clip(0, 255)
        .astype(np.uint8)
    )


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        (lambda image: image.reduce(3), Outcome.OK),
        (lambda image: image.rotate(30), Outcome.OK),
        (lambda image: image.point(lambda level: 0.7 * level), Outcome.OK),
        (blurred_with_noise, Outcome.BLURRED),
        (lambda image: image.point(lambda level: 0), Outcome.TOO_DARK),
    ],
)
def test_mild_changes_are_accepted_and_severe_ones_get_advice(engine, tongue, change, outcome):
    assert locate(engine, np.asarray(change(tongue))).outcome == outcome


@pytest.fixture(scope="module")
def case(engine, tongue):
    photo = decode(tongue)
    located = locate(engine, photo.pixels)
    return Case(tongue, located.box, Image.fromarray(full_mask(photo, located)))


@pytest.mark.parametrize("name", CHANGES)
def test_each_change_gets_its_own_outcome(engine, case, name):
    changed = CHANGES[name].apply(case, np.random.default_rng(0))
    assert locate(engine, np.asarray(changed)).outcome == CHANGES[name].expected


def test_two_tongues_are_refused_unless_one_is_far_smaller(engine, case):
    pair = side_by_side(case, case, np.random.default_rng(0)).image
    assert locate(engine, np.asarray(pair)).outcome == Outcome.SEVERAL_TONGUES
    pair.paste("grey", (case.image.width, 0, *pair.size))
    pair.paste(case.image.reduce(4), (case.image.width + 60, 60))
    located = locate(engine, np.asarray(pair))
    assert located.outcome == Outcome.OK
    assert box_iou(located.box, case.box) > 0.9


def test_the_box_stays_when_the_photo_is_saved_again(engine, case):
    moved = np.subtract(locate(engine, np.asarray(saved_as_jpeg(case.image))).box, case.box)
    assert np.abs(moved).max() <= 2


def test_a_small_tongue_is_found_off_centre_in_clutter(engine, tongue):
    noise = np.random.default_rng(0).integers(256, size=(12, 9, 3), dtype=np.uint8)
    scene = Image.fromarray(noise).resize((1200, 1600))
    scene.paste(tongue, (720, 1050))
    located, alone = (locate(engine, np.asarray(image)) for image in (scene, tongue))
    assert located.outcome == Outcome.OK
    assert box_iou(located.box, np.add(alone.box, (720, 1050) * 2)) > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (3, 2)])
def test_a_sliver_of_a_photo_is_refused(engine, shape):
    located = locate(engine, np.full((*shape, 3), (200, 90, 100), np.uint8))
    assert (located.outcome, located.box) == (Outcome.NO_TONGUE, (0, 0, *shape[::-1]))


@pytest.mark.parametrize("name", ["tonguexpert", "mackenzie", "biohit", "mouths"])
def test_held_out_real_photos(engine, real_data, name):
    photos = read_set(real_data / name, clinic_splits(real_data)).split("val")
    scores, _ = score(engine, photos[:100])
    assert scores.tongues > 20
    assert scores.found >= 0.98 * scores.tongues
    assert scores.refused >= 0.98 * scores.others
    assert name == "mouths" or scores.mean_iou >= 0.95


@pytest.mark.parametrize(
    ("folder", "accepted"), [("phone", 1), ("rated/good", 1), ("rated/bad", 0)]
)
def test_photos_from_other_cameras(engine, real_data, folder, accepted):
    paths = [path for path, split in by_halves(real_data / folder).items() if split == "val"]
    answered = [locate(engine, decode(path).pixels).outcome == Outcome.OK for path in paths]
    assert np.mean(answered) == pytest.approx(accepted, abs=0.05)
