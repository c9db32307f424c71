"""One engine that fails costs only its own figures."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

import edge_tongue
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import CheckFailed
from edge_tongue.runtime.stage_test import stage_test
from edge_tongue.runtime.tools import benchmark, commands
from edge_tongue.runtime.tools.display import benchmark_text
from edge_tongue.runtime.tools.footprint import Footprint


@pytest.fixture
def miscompute(stand_in, jetson, monkeypatch):
    monkeypatch.setattr(benchmark, "footprint", lambda *_: Footprint(1, None))  # a process each
    return lambda file: stand_in().wrong_graphs.add((jetson / file).read_bytes())


def test_verify_names_what_fails_and_what_passes(miscompute, jetson):
    miscompute("classifier.onnx")
    with pytest.raises(CheckFailed) as raised:
        edge_tongue.verify(jetson)
    failed, passed = str(raised.value).splitlines()
    assert failed.startswith("INT8: classifier.onnx fails its self-test")
    engine = "TensorRT 10.3.0 (stand-in)"
    assert passed == f"Precisions that pass: FP16 in {engine}; FP32 in {engine}."


@pytest.mark.parametrize("fault", ["wrong_graphs", "unbuildable_graphs"])
def test_the_next_precision_answers_and_says_so(stand_in, jetson, photo, caplog, fault):
    def start():
        with edge_tongue.Predictor(jetson) as predictor:
            return predictor.predict(photo)

    trt = stand_in()
    getattr(trt, fault).add((jetson / "classifier.onnx").read_bytes())
    answer = start()
    assert answer.engine == "TensorRT 10.3.0 (stand-in), FP16 in place of INT8"
    assert "INT8 failed." in caplog.text and "Using FP16 in place of INT8" in caplog.text
    with edge_tongue.Predictor(jetson, precision="fp16") as named:
        assert answer.probabilities == named.predict(photo).probabilities

    trt.builds.clear()
    assert start() == answer and not trt.builds, "the failed build is not repeated"
    with pytest.raises(CheckFailed):
        edge_tongue.Predictor(jetson, precision="int8")
    with pytest.raises(CheckFailed, match="`predict` and `camera` will use FP16"):
        edge_tongue.build(jetson)

    getattr(trt, fault).clear()
    edge_tongue.build(jetson)
    assert start().engine == "TensorRT 10.3.0 (stand-in)"


def test_with_no_precision_left_each_failure_is_named(stand_in, jetson):
    stand_in().broken.add("answers")
    with pytest.raises(CheckFailed, match=r"(?s)INT8 failed.*FP16 failed.*FP32 failed.*no other"):
        edge_tongue.Predictor(jetson)


def test_benchmark_measures_the_rest(miscompute, jetson, photo, export_of, tmp_path, capsys):
    miscompute("classifier.onnx")
    assert commands.run(jetson, ["benchmark", str(photo), "--runs", "1", "--json"]) == 1
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert [timing["name"] for timing in result["timings"]] == [
        *("FP32 reference", "FP16 classifier", "FP32 classifier"),
        "640x480 pixels to answer, in FP16",
    ]
    assert (list(result["parity"]), result["speedup"]) == (["fp16", "fp32"], None)
    (failed,) = result["failed"]
    assert failed.startswith("INT8 classifier: classifier.onnx fails") and failed in printed.err

    page = shutil.copy(export_of("rwa", "jetson").report, tmp_path / "report.html")
    (tmp_path / "board.json").write_text(printed.out)
    edge_tongue.report_benchmarks(page, [tmp_path / "board.json"])
    assert "Not measured. INT8 classifier" in page.read_text()


def test_with_no_reference_there_are_times_and_no_comparison(miscompute, jetson, photo):
    miscompute("reference/classifier.onnx")
    result = edge_tongue.benchmark(jetson, photo, runs=1)
    assert [timing.precision for timing in result.timings] == ["int8", "fp16", "int8"]
    assert (len(result.failed), result.parity, result.speedup) == (2, {}, None)
    assert "times the speed" not in benchmark_text(result)
    with pytest.raises(CheckFailed, match="FP32 reference"):
        result.check()


@pytest.mark.parametrize("harm", [np.zeros_like, np.transpose, lambda mask: np.roll(mask, 2, 0)])
def test_a_locator_with_the_right_box_and_a_wrong_mask_fails(jetson, harm):
    bundle = Bundle(jetson)
    (graph,) = bundle.manifest.find("locate")
    sound = OrtEngine(bundle.read(graph.file), 1)
    stage_test(bundle, graph, sound)

    def run(inputs):
        outputs = sound.run(inputs)
        return {**outputs, "mask": harm(outputs["mask"])}

    harmed = SimpleNamespace(name="harmed", input_shapes=sound.input_shapes, run=run)
    with pytest.raises(CheckFailed, match="gave mask"):
        stage_test(bundle, graph, harmed)
