"""What every kit is held to."""

import json
import shutil
from dataclasses import fields

import numpy as np
import pytest

from benchmarks.agreement import differences
from edge_tongue import Predictor
from edge_tongue.runtime.bundle import Bundle, checksum
from edge_tongue.runtime.tools.benchmark import Benchmark, Timing

ODD_NAME = '<b>&"舌'
TOLERANCE = 0.01


def assert_same(answers, expected):
    """Given the same pixels. ``pytest -s`` shows the figures."""
    found = differences(answers, expected)
    print(f"\n{found}")
    assert found.same_status == found.same_labels == found.same_sure == len(expected)
    assert found.same_box >= 0.95 * len(expected)  # a side may round the other way now and then
    assert found.largest <= TOLERANCE
    assert found.answered > len(expected) / 2


def assert_same_fields(answers, expected):
    """Those that the page does not show."""
    for got, wanted in zip(answers, expected, strict=True):
        for key in ("label", "sure", "message"):
            assert got[key] == wanted[key]
        assert got["tasks"].keys() == wanted["tasks"].keys()
        assert got["probabilities"] == pytest.approx(wanted["probabilities"], abs=TOLERANCE)
        assert got["attributes"] == pytest.approx(wanted["attributes"], abs=5 * TOLERANCE)


def in_python(bundle, photos):
    with Predictor(bundle, threads=1) as predictor:
        return [predictor.predict(photo).to_dict() for photo in photos]


def assert_read_as_python_does(bundle, files, answers):
    """Given the same files. Decoders differ a little, so a box may too."""
    for file, got, wanted in zip(files, answers, in_python(bundle, files), strict=True):
        found = differences([got], [wanted])
        assert found.same_status and found.same_labels, file.name
        if box := wanted["box"]:
            assert got["box"] == pytest.approx(list(box), abs=0.05 * (box[2] - box[0])), file.name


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
    assert timing.size_mb == round((bundle / "stream.onnx").stat().st_size / 1e6, 2)


def downloaded(bundle, folder):
    """What the READMEs tell an app to download."""
    shutil.copytree(bundle / "selftest", folder / "selftest", dirs_exist_ok=True)
    for name in ("stream.onnx", "model.json", "manifest.json"):
        shutil.copyfile(bundle / name, folder / name)
    return folder


def rewrite(folder, name, document):
    """Change a JSON file of ``downloaded``, and its checksum too."""
    content = json.dumps(document).encode()
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["checksums"][name] = checksum(content)
    (folder / name).write_bytes(content)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def moved_vectors(bundle, moved=(0, 0, 0), wrong=(0, 0, 0)):
    """cases.json, with each tongue's box ``moved`` and its first probability ``wrong``."""
    document = json.loads((bundle / "selftest/cases.json").read_bytes())
    for case, pixels, shift in zip(document["cases"][:3], moved, wrong, strict=True):
        for expected in case["expected"].values():
            expected["box"][0] += pixels
            expected["probabilities"][0] += shift
    return document


def assert_a_box_may_round_either_way(run_driver, bundle, folder):
    """A tongue whose box moved may get another answer. The classifier must still be checked."""

    def error(moved, wrong):
        vectors = moved_vectors(bundle, moved, wrong)
        rewrite(downloaded(bundle, folder), "selftest/cases.json", vectors)
        return run_driver(folder).get("error")

    assert error(moved=(1, 2, 0), wrong=(0.2, 0.2, 0)) is None
    assert "2.rgb gave probabilities" in error(moved=(1, 1, 0), wrong=(0.2, 0.2, 0.2))
    assert "cannot be checked" in error(moved=(1, 1, 1), wrong=(0.2, 0.2, 0.2))
    assert "0.rgb gave box" in error(moved=(3, 0, 0), wrong=(0, 0, 0))
