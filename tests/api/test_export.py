import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

import edge_tongue
from edge_tongue import CheckFailed, InputError, Predictor
from edge_tongue.models.registry import MODELS
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.quantization.photos import gate_photos, held_out
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runs.folder import load_run, save_run
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import open_pipeline
from edge_tongue.runtime.selftest import self_test

SPOILED = "[int8]\nweight_bits = 2\ncalibration_photos = 1\nmost_float_layers = 0.1"


def recipe(folder, text):
    (folder / "recipe.toml").write_text(f"{text}\n[gate]\nmin_photos = 60")
    return folder / "recipe.toml"


def test_the_default_mobile_export_is_int8(export_of):
    exported = export_of("rwa", "mobile")
    assert (exported.precision, exported.split) == ("int8", "test")
    assert exported.trials[0].parity.closeness.photos == 18 + 5 * 36  # val, and retakes of train
    manifest = json.loads((exported.bundle / "manifest.json").read_bytes())
    assert manifest["stages"] == ["decode", "locate", "crop", "classify"]
    assert "accuracy parity unconfirmed" in manifest["parity"]["int8"]["verdict"]


@pytest.mark.parametrize("model", MODELS)
def test_the_reference_is_the_pytorch_model(model, run_of, export_of):
    run = load_run(run_of(model))
    crops = list(run.crops(run.split("test")))
    graph = onnx.load(export_of(model, "mobile").bundle / "reference/classifier.onnx")
    np.testing.assert_allclose(
        run_graph(graph, crops)["probabilities"], run.outputs(crops)["probabilities"], atol=3e-3
    )


@pytest.mark.parametrize("target", ["mobile", "jetson"])
@pytest.mark.parametrize("model", MODELS)
def test_a_bundle_verifies_and_tells_nothing_of_this_machine(model, target, export_of, drawn):
    bundle = export_of(model, target).bundle
    assert edge_tongue.verify(bundle).vectors == 4
    homes = [drawn.parent, Path(edge_tongue.__file__).parent.parent, Path(torch.__file__).parent]
    secrets = [str(home).encode() + b"/" for home in homes] + [b"synthetic-demo-0"]
    for file in filter(Path.is_file, bundle.rglob("*")):
        assert not [secret for secret in secrets if secret in file.read_bytes()], file


def test_a_spoiled_quantization_is_stopped(run_of, tmp_path, cli):
    spoiled = recipe(tmp_path, SPOILED)
    out = tmp_path / "bundle"
    options = ["--target", "mobile", "--precision", "int8", "--recipe", spoiled, "--out", out]
    done = cli("export", run_of("rwa"), *options)
    assert done.returncode == 1
    assert "The layers at fault" in done.stderr and "backbone." in done.stderr
    assert list(tmp_path.iterdir()) == [spoiled]


def test_auto_falls_back_to_float_and_says_why(run_of, tmp_path):
    run = shutil.copytree(run_of("rwa"), tmp_path / "run")
    spoiled = recipe(tmp_path, SPOILED)
    exported = edge_tongue.export(run, target="mobile", out=tmp_path / "b", recipe=spoiled)
    names = [trial.name for trial in exported.trials]
    assert names == ["INT8", "INT8 with 1 layer in float", "FP32"]
    assert Predictor(exported.bundle).manifest.precision == "fp32"
    page = exported.report.read_text("utf-8")
    assert "INT8 fails the gate: mean shift" in page and "Error by layer" in page


def test_auto_passes_over_an_int8_that_saves_no_time(run_of, tmp_path):
    run = shutil.copytree(run_of("chdnet"), tmp_path / "run")
    (tmp_path / "r.toml").write_text("[gate]\nmax_shift = 1\nmin_agreement = 0\nsignificance = 0")
    exported = edge_tongue.export(
        run, target="mobile", out=tmp_path / "b", recipe=tmp_path / "r.toml"
    )
    assert exported.precision == "fp32"
    assert not exported.trials[0].parity.failures
    assert "saves no time" in exported.report.read_text("utf-8")


def test_a_harmful_layer_is_found_and_returned_to_float(run_of, tmp_path):
    """One channel is made 2,000 times as loud, and the next layer undoes that."""
    run = load_run(run_of("rwa"))
    stem = run.model.backbone.conv1  # convolution, norm, ReLU, convolution
    with torch.no_grad():
        loud = stem[1].bias.argmax()
        stem[1].weight[loud] *= 2000
        stem[1].bias[loud] *= 2000
        stem[3].weight[:, loud] /= 2000
    (tmp_path / "run").mkdir()
    save_run(run, tmp_path / "run")
    exported = edge_tongue.export(
        tmp_path / "run", target="mobile", out=tmp_path / "b", recipe=recipe(tmp_path, "")
    )
    assert exported.precision == "int8"
    assert set(exported.trials[-1].float_layers) == {"backbone.conv1.0", "backbone.conv1.3"}


def test_fp16_halves_the_file_and_moved_photos_are_found_again(run_of, drawn, tmp_path):
    run = load_run(run_of("rwa"))
    gone = [replace(e, path=tmp_path / "gone" / e.path.relative_to(drawn)) for e in run.examples]
    (tmp_path / "run").mkdir()
    save_run(replace(run, examples=gone), tmp_path / "run")
    options = {"target": "mobile", "out": tmp_path / "b", "precision": "fp16"}
    with pytest.raises(InputError, match="If they moved, give --data"):
        edge_tongue.export(tmp_path / "run", **options)
    exported = edge_tongue.export(
        tmp_path / "run", data=drawn, recipe=recipe(tmp_path, ""), **options
    )
    reference, shipped, _ = (timing.size_mb for timing in exported.benchmark.timings)
    assert shipped < 0.6 * reference


def test_moved_photos_keep_their_splits_and_a_few_may_be_lost(run_of, drawn, tmp_path):
    run, data = load_run(run_of("rwa")), shutil.copytree(drawn, tmp_path / "data")
    for lost in sorted(data.glob("test/*/*"))[:3]:
        lost.unlink()
    moved = run.with_photos_in(data)
    assert [
        replace(e, path=drawn / e.path.relative_to(data)) for e in moved.examples
    ] == run.examples
    test = held_out(moved, gate_photos(moved, load_recipe("mobile", recipe(tmp_path, ""))))
    assert (test.reference.answered.sum(), len(test.reference)) == (15, 18)


def test_calibration_sees_training_photos_only(run_of):
    run = load_run(run_of("rwa"))
    photos = gate_photos(run, load_recipe("mobile"))
    train = {crop.tobytes() for crop in run.crops(run.split("train"))}
    assert len(photos.calibration) == len(train) // 2
    assert {crop.tobytes() for crop in photos.calibration} < train


def test_the_self_test_catches_an_engine_that_miscomputes(bundle):
    pipeline = open_pipeline(Bundle(bundle))

    def swapped(pixels):
        answer = pipeline(pixels)
        return replace(answer, probabilities=np.roll(answer.probabilities, 1))

    swapped.engine = pipeline.engine
    with pytest.raises(CheckFailed, match=r"0\.rgb gave probabilities"):
        self_test(Bundle(bundle), swapped, "int8")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"target": "tpu"}, "jetson, mobile, web"),
        ({"target": "mobile", "precision": "int4"}, "int4"),
    ],
)
def test_bad_options_are_named(options, named):
    with pytest.raises(InputError, match=named):
        edge_tongue.export(**options)
