"""What every kit is held to."""

import json
import shutil
from dataclasses import fields

import numpy as np
import pytest

from edge_tongue import Predictor
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.selftest import first_picture
from edge_tongue.runtime.tools.benchmark import Benchmark, Timing

ODD_NAME = '<b>&"舌'
TOLERANCE = 0.01


def assert_same_as_python(bundle, pictures, answers):
    """Given the same pixels. ``pytest -s`` shows the figures."""
    with Predictor(bundle, threads=1) as predictor:
        expected = [predictor.predict(pixels).to_dict() for pixels in pictures.arrays]
    assert len(answers) == len(expected)
    worst = 0
    for got, wanted in zip(answers, expected, strict=True):
        for key in ("status", "label", "message"):
            assert got[key] == wanted[key]
        assert (got["box"] is None) == (wanted["box"] is None)
        assert got["attributes"].keys() == wanted["attributes"].keys()
        assert got["probabilities"].keys() == wanted["probabilities"].keys()
        for name, value in wanted["probabilities"].items():
            worst = max(worst, abs(got["probabilities"][name] - value))
    answered = sum(wanted["status"] == "ok" for wanted in expected)
    boxes = sum(
        g["box"] == (w["box"] and list(w["box"])) for g, w in zip(answers, expected, strict=True)
    )
    print(f"\n{answered} of {len(expected)} answered, {boxes} same boxes, worst {worst:.1e}")
    assert answered > len(expected) / 2
    assert answered < len(expected) or not predictor.manifest.preprocessing.locate
    assert boxes >= 0.95 * len(expected)  # a side may round the other way now and then
    assert worst <= TOLERANCE


def assert_read_as_python_does(bundle, files, answers):
    """Given the same files. Decoders differ a little, so a box may too."""
    with Predictor(bundle, threads=1) as predictor:
        for file, got in zip(files, answers, strict=True):
            wanted = predictor.predict(file)
            assert (got["status"], got["label"]) == (wanted.status, wanted.label), file.name
            if wanted.box:
                slack = 0.05 * (wanted.box[2] - wanted.box[0])
                assert got["box"] == pytest.approx(list(wanted.box), abs=slack), file.name
            assert got["message"]


def assert_is_a_benchmark(bundle, document, runs):
    manifest = Bundle(bundle).manifest
    assert document.keys() == {field.name for field in fields(Benchmark)}
    assert document["timings"][0].keys() == {field.name for field in fields(Timing)}
    result = Benchmark.from_dict(document)
    for key in ("target", "model", "precision", "note"):
        assert getattr(result, key) == getattr(manifest, key)
    (timing,) = result.timings
    latency = timing.latency_ms
    assert result.runs == len(latency.samples) == runs
    quantiles = np.percentile(latency.samples, [50, 90, 99]).tolist()
    assert [latency.p50, latency.p90, latency.p99] == pytest.approx(quantiles, abs=1e-3)
    assert timing.name == "640x480 pixels to answer"
    assert timing.size_mb == round((bundle / "model.onnx").stat().st_size / 1e6, 2)


def assert_looks_again_at_a_small_tongue(run_driver, bundle, folder):
    """A driver's ``halved`` is the first self-test picture, given as half of a larger photo."""
    info = json.loads((_app_files(bundle, folder) / "model.json").read_bytes())
    box = Predictor(bundle, threads=1).predict(first_picture(Bundle(bundle))).box
    side = info["decode_size"]
    for crop_size, asked in [(32, [side]), (1000, [side, 2 * side])]:
        (folder / "model.json").write_text(json.dumps(info | {"crop_size": crop_size}))
        halved = run_driver(folder)["halved"]
        assert (halved["asked"], halved["box"]) == (asked, [2 * edge for edge in box])


def _app_files(bundle, folder):
    shutil.copytree(bundle / "selftest", folder / "selftest", dirs_exist_ok=True)
    for name in ("model.onnx", "model.json"):
        shutil.copy(bundle / name, folder)
    return folder


def miscomputing(bundle, folder):
    """The files of an app whose runtime, as far as it can tell, gives wrong probabilities."""
    _app_files(bundle, folder)
    document = json.loads((folder / "selftest/cases.json").read_bytes())
    for expected in document["cases"][0]["expected"].values():
        expected["probabilities"][0] += 0.1
    (folder / "selftest/cases.json").write_text(json.dumps(document))
    return folder


def assert_a_box_may_round_either_way(run_driver, bundle, folder):
    """A tongue whose box moved may get another answer. The classifier must still be checked."""
    vectors = _app_files(bundle, folder) / "selftest/cases.json"
    exported = vectors.read_bytes()

    def error(moved, wrong):
        document = json.loads(exported)
        for case, pixels, shift in zip(document["cases"][:3], moved, wrong, strict=True):
            for expected in case["expected"].values():
                expected["box"][0] += pixels
                expected["probabilities"][0] += shift
        vectors.write_text(json.dumps(document))
        return run_driver(folder).get("error")

    assert error(moved=(1, 2, 0), wrong=(0.2, 0.2, 0)) is None
    assert "2.rgb gave probabilities" in error(moved=(1, 1, 0), wrong=(0.2, 0.2, 0.2))
    assert "cannot be checked" in error(moved=(1, 1, 1), wrong=(0.2, 0.2, 0.2))
    assert "0.rgb gave box" in error(moved=(3, 0, 0), wrong=(0, 0, 0))
