"""What `export --target jetson` writes and says."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

import edge_tongue
from edge_tongue.assets import RUNTIME
from edge_tongue.compiler.targets.jetson import finish
from edge_tongue.compiler.targets.tensorrt_parsers import PARSERS
from edge_tongue.quantization.half_types import simulation
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.selftest import CASES, read_picture
from edge_tongue.runtime.stage_test import STAGES, stage_outputs


def test_one_graph_a_precision_and_no_second_copy_of_fp32(jetson):
    graphs = Bundle(jetson).manifest.graphs
    assert {(graph.role, graph.precision): graph.file for graph in graphs} == {
        ("reference", "fp32"): "reference/classifier.onnx",
        ("classify", "int8"): "classifier.onnx",
        ("classify", "fp16"): "classifier.fp16.onnx",
        ("classify", "fp32"): "reference/classifier.onnx",
        ("track", "fp32"): "tracker.onnx",
        ("search", "fp32"): "search.onnx",
        ("locate", "fp32"): "locator.onnx",
    }
    assert {onnx.load(jetson / graph.file).opset_import[0].version for graph in graphs} == {17}


def test_it_carries_the_runtime_and_nothing_of_this_machine(jetson, drawn):
    for source in RUNTIME.rglob("*.py"):
        assert (
            jetson / "runtime" / source.relative_to(RUNTIME)
        ).read_bytes() == source.read_bytes()
    files = [path for path in jetson.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".onnx", ".json", ".sha256", ".rgb", ".py", ".md"}
    private = [drawn, jetson.parent, RUNTIME.parent, Path(os.__file__).parent, "site-packages/"]
    for path in files:
        assert [text for text in private if str(text).encode() in path.read_bytes()] == [], path


def test_fp16_is_expected_to_give_what_its_simulation_does(jetson):
    bundle = Bundle(jetson)
    vectors = json.loads(bundle.read(STAGES))
    simulated = OrtEngine(
        simulation(onnx.load(jetson / "classifier.fp16.onnx")).SerializeToString()
    )
    pairs = zip(vectors["pictures"], vectors["expected"]["classifier.fp16.onnx"], strict=True)
    for picture, expected in pairs:
        for name, got in stage_outputs(simulated, read_picture(bundle, picture)).items():
            np.testing.assert_allclose(got, expected[name], atol=vectors["tolerance"]["fp16"] / 4)


def test_a_model_that_tensorrt_cannot_run_is_refused_before_any_photo_is_read(
    run_of, tmp_path, monkeypatch
):
    monkeypatch.delitem(PARSERS["8.5"].operators, "MaxPool")
    monkeypatch.delattr("edge_tongue.compiler.gating.gate_photos")
    with pytest.raises(edge_tongue.InputError, match=r"MaxPool is not supported \(TensorRT 8.5\)"):
        edge_tongue.export(run_of("rwa"), target="jetson", out=tmp_path / "bundle")
    assert not list(tmp_path.iterdir())


def test_a_precision_that_has_no_graph_shows_no_figures(export_of):
    exported = export_of("chdnet", "jetson")
    (fp16,) = (trial for trial in exported.trials if trial.precision == "fp16")
    assert fp16.parity is None
    page = exported.report.read_text()
    assert "FP16 fails the gate: no convolution fits FP16" in page and "not measured" in page
    assert "-fp16.csv" not in page


def test_cpu_timings_are_named_as_such(export_of):
    exported = export_of("rwa", "jetson")
    assert all(t.engine.endswith("(CPU)") and not t.gpu_ms for t in exported.benchmark.timings)
    assert "TensorRT" not in exported.report.read_text()
    assert "python3 run.py build" in str(exported)


def test_with_a_gpu_export_builds_and_takes_nothing_from_it(stand_in, jetson, run_of, tmp_path):
    """Its GPU answers wrongly, which must show in the message and not in the self-test vectors."""
    trt = stand_in()
    trt.broken.add("answers")
    run = shutil.copytree(run_of("rwa"), tmp_path / "run")
    exported = edge_tongue.export(run, target="jetson", out=tmp_path / "b", precision="fp16")

    assert len(trt.builds) == 4 and "classifier.onnx fails its self-test" in str(exported)
    assert all(timing.engine.endswith("(CPU)") for timing in exported.benchmark.timings)
    assert Bundle(exported.bundle).manifest.precisions == ["fp16"]
    assert (tmp_path / "b/classifier.onnx").read_bytes() == Bundle(jetson).read(
        "classifier.fp16.onnx"
    )
    ours, shared = (json.loads(Bundle(b).read(CASES))["cases"] for b in (exported.bundle, jetson))
    assert [case["expected"]["fp16"] for case in ours] == [c["expected"]["fp16"] for c in shared]

    trt.broken.clear()
    assert "pass their self-test in TensorRT" in finish(exported.bundle)


def test_with_no_gpu_it_says_where_the_engines_will_be_built(stand_in, jetson, monkeypatch):
    stand_in()
    monkeypatch.setenv("STAND_IN_GPU", "none")
    assert "will be built on the board" in finish(jetson)
