"""What Node, the JVM and Swift must each do, held to Python."""

import json

import numpy as np
import pytest
from PIL import Image

from benchmarks.shaky import shaken
from edge_tongue import Predictor
from edge_tongue.runtime import pipeline
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.image.decode import Photo, decode
from edge_tongue.runtime.selftest import first_picture
from tests.kits.expectations import (
    assert_a_box_may_round_either_way,
    assert_is_a_benchmark,
    assert_same,
    assert_same_fields,
    downloaded,
    in_python,
    rewrite,
)
from tests.kits.runtimes import in_node, on_the_jvm, write_pictures


@pytest.fixture(params=["node", "jvm", pytest.param("swift", marks=pytest.mark.slow)])
def kit(request):
    return {"node": in_node, "jvm": on_the_jvm}.get(request.param) or request.getfixturevalue(
        "swift"
    )


def test_real_photos_get_pythons_answer(kit, any_bundle, pictures):
    result, expected = kit(any_bundle, pictures.folder), in_python(any_bundle, pictures.arrays)
    assert_same(result["answers"], expected)
    assert_same_fields(result["answers"], expected)
    assert result["vectors"] == 4
    assert_is_a_benchmark(any_bundle, result["benchmark"], runs=4)


def test_a_stream_gives_pythons_answer_frame_by_frame_for_every_task(
    kit, two_tasks, drawn, tmp_path
):
    photos = [min((drawn / "test" / name).iterdir()) for name in ("Damp-heat", "Blood-stasis")]
    first, second = (list(shaken(photo, 6)) for photo in photos)
    frames = [*first, *second, np.full_like(first[0], 90), *first[:2]]
    stream = Predictor(two_tasks, threads=1).stream()
    expected = [stream.push(frame).to_dict() for frame in frames]
    steady = [wanted["steady"] for wanted in expected]
    assert steady[5] and not steady[6] and steady[11] and not any(steady[12:])
    assert [task["sure"] for task in expected[5]["tasks"].values()] == [True, False]

    result = kit(two_tasks, "", write_pictures(tmp_path, frames))
    got = result["stream"]["frames"]
    assert_same(got, expected)
    assert_same_fields(got, expected)
    assert [frame["steady"] for frame in got] == steady
    assert result["chinese"] == Bundle(two_tasks).manifest.chinese

    engine = OrtEngine((two_tasks / "stream.onnx").read_bytes(), 1)
    state = np.zeros(engine.input_shapes["state"], np.float32)
    outputs = engine.run({"image": frames[0], "state": state})
    mask, window = outputs["mask"], outputs["window"].tolist()
    wanted = {"size": len(mask), "window": window, "sum": pytest.approx(mask.sum(), rel=0.02)}
    assert (got[0]["mask"], got[12]["mask"]) == (wanted, None)

    # The driver pushes a frame during another, then two more, and then one during a reset.
    assert result["stream"]["dropped"]
    assert result["stream"]["steady"] == [False, True, None, False]


@pytest.mark.parametrize(("crop_size", "decodes"), [(32, 1), (1000, 2)])
def test_a_small_tongue_is_decoded_again_at_pythons_size(
    kit, bundle, crop_size, decodes, tmp_path, monkeypatch
):
    """A driver's ``halved`` is the first self-test picture, given as half of a larger photo."""
    pixels, asked = first_picture(Bundle(bundle)), []
    engine = pipeline.SingleGraph(OrtEngine((bundle / "model.onnx").read_bytes(), 1))

    def halved(source, side):
        asked.append(side)
        return Photo(pixels, (1280, 960))

    monkeypatch.setattr(pipeline, "decode", halved)
    photo, answer = pipeline.examine("", pipeline.Preprocessing(crop_size), engine)
    info = json.loads((bundle / "model.json").read_bytes())
    rewrite(downloaded(bundle, tmp_path), "model.json", info | {"crop_size": crop_size})
    got = kit(tmp_path)["halved"]
    assert (got["asked"], tuple(got["box"])) == (asked, photo.at_full_scale(answer.tongue))
    assert len(asked) == decodes


def test_a_runtime_that_miscomputes_gives_no_model(kit, bundle, tmp_path):
    assert_a_box_may_round_either_way(kit, bundle, tmp_path)


@pytest.mark.parametrize(
    ("name", "damage", "fault"),
    [
        ("model.json", lambda b: b.replace(b"Damp-heat", b"Damp-cold"), "does not match"),
        ("stream.onnx", lambda b: b[: len(b) // 2], "does not match"),
        ("manifest.json", lambda b: b[:100], "cannot be understood"),
        ("selftest/2.rgb", None, "is missing"),
    ],
)
def test_a_damaged_download_is_refused(kit, bundle, name, damage, fault, tmp_path):
    file = downloaded(bundle, tmp_path) / name
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    assert kit(tmp_path)["error"].startswith(f"The bundle is damaged: {name} {fault}")


@pytest.mark.parametrize("version", [1, 2])
def test_a_bundle_of_an_earlier_release_answers_as_it_did(kit, released, version, tmp_path):
    folder = released(version)
    pixels = np.asarray(Image.open(folder / "drawn.png").convert("RGB"))
    result = kit(folder / "bundle", write_pictures(tmp_path / "photos", [pixels]))
    assert_same_fields(result["answers"], in_python(folder / "bundle", [decode(pixels).pixels]))
    assert (result["answers"][0]["status"], result["answers"][0]["sure"]) == ("ok", None)
    assert "has no stream. Export it again" in result["stream"]["error"]
