import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import edge_tongue
from edge_tongue import CheckFailed, InputError, Predictor
from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.runtime.bundle import Bundle, manifest_checksum
from edge_tongue.runtime.locate import Located
from edge_tongue.runtime.manifest import Manifest
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.parallel import ordered_map
from edge_tongue.runtime.pipeline import Preprocessing, examine
from edge_tongue.runtime.task import Task


@pytest.fixture(scope="module")
def predictor(bundle):
    return Predictor(bundle, threads=1)


def jpeg(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=92)
    return file.getvalue()


def test_every_kind_of_source_gives_the_same_answer(predictor, photo):
    expected = predictor.predict(photo)
    assert (expected.status, expected.label, expected.path) == ("ok", "Damp-heat", str(photo))
    assert sum(expected.probabilities.values()) == pytest.approx(1, abs=1e-5)
    assert expected.attributes["yellow coating"] > 0.5 > expected.attributes["dark"]
    assert expected.message == "synthetic demo"
    image = Image.open(photo)
    for source in (photo.read_bytes(), image, np.asfortranarray(image)):
        assert predictor.predict(source) == replace(expected, path=None)


def test_the_box_is_in_the_pixels_of_the_saved_photo(predictor):
    pixels, mask = draw_tongue(["red"], np.random.default_rng(0), (400, 300))
    box = predictor.predict(jpeg(Image.fromarray(pixels).resize((4000, 3000)))).box
    np.testing.assert_allclose(box, np.multiply(Image.fromarray(mask).getbbox(), 10), atol=100)


@pytest.mark.parametrize(("share", "widths"), [(0.5, [2400]), (0.05, [2400, 4800])])
def test_a_photo_is_never_reduced_below_what_the_crop_needs(share, widths):
    seen = []

    def look(pixels):
        seen.append(pixels.shape[1])
        side = int(share * pixels.shape[1])
        return Located(Outcome.OK, (0, 0, side, side), (0, 0, side, side))

    examine(jpeg(Image.new("RGB", (4800, 2400), "red")), Preprocessing(decode_size=1120), look)
    assert seen == widths


def test_refusals_have_no_label(predictor, photo):
    grey = Image.open(photo).convert("L")
    cases = [
        (Image.new("RGB", (200, 150), "navy"), "no_tongue", "No tongue"),
        (grey, "poor_quality", "greyscale"),
        (grey.convert("RGB"), "poor_quality", "greyscale"),
        (b"not a photo", "error", ""),
    ]
    for source, status, words in cases:
        prediction = predictor.predict(source)
        assert (prediction.status, prediction.label, prediction.probabilities) == (status, None, {})
        assert words in prediction.message


def test_a_black_photo_is_too_dark_and_has_no_box(predictor):
    prediction = predictor.predict(np.zeros((480, 640, 3), np.uint8))
    assert (prediction.status, prediction.box) == ("poor_quality", None)


def test_one_predictor_serves_many_threads(predictor, drawn):
    photos = sorted(drawn.glob("test/*/*")) * 3
    expected = [predictor.predict(photo) for photo in photos]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(predictor.predict, photos)) == expected
    assert list(predictor.predict_many(photos)) == expected


def test_a_stream_is_read_only_a_little_ahead():
    source = iter(range(1000))
    assert next(ordered_map(str, source, workers=2)) == "0"
    assert next(source) < 10


@pytest.fixture
def copy(bundle, tmp_path):
    return shutil.copytree(bundle, tmp_path / "bundle")


@pytest.mark.parametrize("name", ["model.onnx", "manifest.json"])
@pytest.mark.parametrize(
    "harm", [lambda b: b[: len(b) // 2], lambda b: b.replace(b"Damp", b"Dry-")]
)
def test_a_damaged_file_is_named(copy, name, harm):
    (copy / name).write_bytes(harm((copy / name).read_bytes()))
    with pytest.raises(InputError, match=f"damaged: {name}"):
        Predictor(copy)
    with pytest.raises(CheckFailed, match=f"damaged: {name}"):
        edge_tongue.verify(copy)


def test_predicting_needs_no_reference_and_verify_misses_it(copy, photo):
    shutil.rmtree(copy / "reference")
    assert Predictor(copy).predict(photo).status == "ok"
    with pytest.raises(CheckFailed, match=r"reference/classifier\.onnx"):
        edge_tongue.verify(copy)


def test_a_manifest_saved_again_by_an_editor_still_opens(copy):
    document = json.loads((copy / "manifest.json").read_bytes())
    (copy / "manifest.json").write_text(json.dumps(document, indent=4), "utf-8-sig", newline="\r\n")
    assert Bundle(copy).manifest.classes == document["classes"]


def rewrite(bundle, change):
    document = json.loads((bundle / "manifest.json").read_bytes())
    change(document)
    (bundle / "manifest.json").write_text(json.dumps(document))
    (bundle / "manifest.sha256").write_text(manifest_checksum(document))


def test_a_newer_bundle_is_refused_by_name(copy):
    rewrite(copy, lambda document: document.update(format_version=99))
    with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
        Predictor(copy)


def test_a_manifest_cannot_point_outside(copy):
    (copy.parent / "other").touch()
    rewrite(copy, lambda document: document["checksums"].update({"../other": ""}))
    with pytest.raises(CheckFailed, match="outside the bundle"):
        edge_tongue.verify(copy)


@given(st.lists(st.text(), min_size=2), st.booleans())
def test_any_class_names_survive_the_manifest(bundle, classes, synthetic):
    manifest = replace(Bundle(bundle).manifest, tasks=[Task("label", classes)], synthetic=synthetic)
    assert Manifest.from_dict(json.loads(manifest.to_json().encode())) == manifest
