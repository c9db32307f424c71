"""Which engine runs a bundle, and what a user is told when TensorRT cannot."""

import sys

import pytest

import edge_tongue
from edge_tongue import InputError, Predictor
from edge_tongue.runtime.engines.trt import board


@pytest.fixture(params=["tensorrt", "pycuda", "gpu", "version"])
def fix(request, stand_in, monkeypatch):
    """Takes one thing away, and gives the fix that the user should be told."""
    trt = stand_in()
    if request.param == "gpu":
        monkeypatch.setenv("STAND_IN_GPU", "none")
        return "--runtime nvidia"
    if request.param == "version":
        trt.__version__ = "8.2.1.9"
        return "JetPack 5 or later"
    module = {"tensorrt": "tensorrt", "pycuda": "pycuda.driver"}[request.param]
    sys.modules[module] = None
    return {"tensorrt": "apt install python3-libnvinfer", "pycuda": "install pycuda"}[request.param]


def test_a_laptop_runs_onnx_runtime_and_says_so(fix, jetson, photo):
    assert Predictor(jetson).predict(photo).engine.startswith("ONNX Runtime")
    with pytest.raises(InputError, match=fix):
        Predictor(jetson, engine="tensorrt")
    with pytest.raises(InputError, match=fix):
        edge_tongue.build(jetson)


def test_a_jetson_never_falls_back_to_its_cpu_unasked(fix, jetson, tmp_path, monkeypatch):
    (tmp_path / "release").write_text("# R36 (release)")
    monkeypatch.setattr(board, "RELEASE", tmp_path / "release")
    with pytest.raises(InputError, match=fix):
        Predictor(jetson)
    assert Predictor(jetson, engine="onnxruntime").engine.startswith("ONNX Runtime")


def test_a_missing_dla_library_has_its_own_advice(stand_in, jetson, tmp_path, monkeypatch):
    reason = "libnvdla_compiler.so: cannot open shared object file: No such file or directory"
    (tmp_path / "tensorrt.py").write_text(f"raise ImportError({reason!r})")
    stand_in()
    del sys.modules["tensorrt"]
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="apt install nvidia-l4t-dla-compiler") as raised:
        edge_tongue.build(jetson)
    assert "python3-libnvinfer" not in str(raised.value)


def test_a_phones_bundle_is_not_given_to_tensorrt(bundle, stand_in):
    stand_in()
    assert Predictor(bundle).engine.startswith("ONNX Runtime")
    with pytest.raises(InputError, match="--target jetson"):
        edge_tongue.build(bundle)
    with pytest.raises(InputError, match="auto, tensorrt, onnxruntime"):
        Predictor(bundle, engine="cuda")
