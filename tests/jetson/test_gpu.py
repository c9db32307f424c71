"""The real thing, on a machine with TensorRT, pycuda and a GPU: pytest -m gpu

The same test runs on the stand-in device everywhere, so that it is known to work.
"""

import pytest

import edge_tongue
from edge_tongue.models.registry import MODELS
from edge_tongue.runtime.engines.trt.gpu import NoTensorRT, open_gpu


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.gpu)])
def gpu(request, export_of, model):
    export_of(model, "jetson")  # with no stand-in about
    if request.param == "stand-in":
        request.getfixturevalue("stand_in")()
    try:
        return open_gpu()
    except NoTensorRT as reason:
        pytest.skip(str(reason))


@pytest.mark.parametrize("model", MODELS)
def test_real_engines_answer_as_onnx_runtime_does(gpu, export_of, drawn, model):
    bundle = export_of(model, "jetson").bundle
    assert edge_tongue.build(bundle).engine == gpu.name
    assert set(edge_tongue.verify(bundle).engines.values()) == {gpu.name}

    photos = sorted((drawn / "test").glob("*/*"))
    reference = edge_tongue.Predictor(bundle, 1, "fp32", "onnxruntime")
    with edge_tongue.Predictor(bundle, 1, "fp32", "tensorrt") as predictor:
        for path, answer in zip(photos, predictor.predict_many(photos, workers=4), strict=True):
            expected = reference.predict(path)
            assert answer.status == expected.status
            assert answer.box == pytest.approx(expected.box, abs=2)
            if answer.box == expected.box:
                assert answer.probabilities == pytest.approx(expected.probabilities, abs=0.01)

    result = edge_tongue.benchmark(bundle, drawn, runs=20)
    assert all(timing.gpu_ms.p50 > 0 for timing in result.timings if timing.role != "whole")
    assert all(parity.closeness.shift.value < 0.05 for parity in result.parity.values())
