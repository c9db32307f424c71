"""The bundle's script as on a JetPack 5 board: Python 3.8, NumPy 1.17, Pillow 7, nothing else."""

import ast
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import edge_tongue
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.image.decode import decode
from tests.jetson.conftest import STAND_IN


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def board(tool, jetson, tmp_path):
    """Runs run.py, in a copy of the bundle that no command may change."""
    bundle = shutil.copytree(jetson, tmp_path / "my bundle")
    nvpmodel = tmp_path / "nvpmodel"
    nvpmodel.write_text("#!/bin/sh\necho 'NV Power Mode: 15W'\necho 0\n")
    nvpmodel.chmod(0o755)
    python, before = tool("python3.8") / "bin" / "python", contents(bundle)
    libraries = [tool("jetpack5"), STAND_IN]

    def run(*arguments, libraries=libraries):
        environment = {
            "PATH": str(tmp_path),
            "HOME": str(tmp_path),
            "PYTHONPATH": os.pathsep.join(map(str, libraries)),
            "STAND_IN_TENSORRT": "8.5",
            "STAND_IN_PYTHON": sys.executable,
            "ORT_DISABLE_TELEMETRY": "1",
            "OMP_NUM_THREADS": "1",
        }
        command = [python, bundle / "run.py", *map(str, arguments)]
        done = subprocess.run(
            command, env=environment, cwd=tmp_path, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert contents(bundle) == before
        return done

    return run


def test_build_verify_and_predict(board, jetson, photo, tmp_path):
    built = board("build", "--json")
    assert json.loads(built.stdout)["engine"] == "TensorRT 8.5.0 (stand-in)"
    verified = board("verify")
    assert verified.returncode == 0 and "FP16 in TensorRT 8.5" in verified.stdout
    assert "Building" in built.stderr and "Building" not in verified.stderr

    done = board("predict", photo, "missing.jpg", "--json", "--precision", "fp32", "--csv", "a.csv")
    answer, missing = map(json.loads, done.stdout.splitlines())
    expected = edge_tongue.Predictor(jetson, 1, "fp32", "onnxruntime").predict(photo)
    assert (answer["label"], answer["engine"]) == (expected.label, "TensorRT 8.5.0 (stand-in)")
    assert answer["probabilities"] == pytest.approx(expected.probabilities, abs=0.02)
    assert (missing["status"], done.returncode) == ("error", 2)
    assert expected.label in (tmp_path / "a.csv").read_text("utf-8")


def test_a_benchmark_comes_back_into_the_report(board, export_of, drawn, tmp_path, cli):
    done = board("benchmark", drawn / "test" / "Damp-heat", "--runs", 2, "--json")
    result = json.loads(done.stdout)
    assert result["power_mode"] == "15W"
    assert {timing["engine"] for timing in result["timings"]} == {"TensorRT 8.5.0 (stand-in)"}
    classifiers = [timing for timing in result["timings"] if timing["role"] == "classify"]
    assert (
        [t["precision"] for t in classifiers] == list(result["parity"]) == ["int8", "fp16", "fp32"]
    )
    assert all(len(t["gpu_ms"]["samples"]) == 2 and t["gpu_memory_mb"] > 5 for t in classifiers)
    assert all(parity["accuracy"] for parity in result["parity"].values())

    page = shutil.copy(export_of("rwa", "jetson").report, tmp_path / "report.html")
    (tmp_path / "board.json").write_text(done.stdout)
    assert cli("report", page, tmp_path / "board.json").returncode == 0
    assert all(text in page.read_text() for text in ("TensorRT 8.5.0", "15W", "GPU p50 ms"))


def test_the_camera_command_gives_a_steady_answer(board, photo, tmp_path):
    np.save(tmp_path / "film.npy", [decode(photo).pixels[..., ::-1]] * 4)
    done = board("camera", "film.npy", "--json")
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [result["steady"] for result in results] == [False, False, True, True]
    assert (results[-1]["label"], done.returncode) == ("Damp-heat", 0)


def test_what_is_missing_is_named_with_its_fix(board, tool):
    for libraries, fix in [([], "python3-numpy"), ([tool("jetpack5")], "python3-libnvinfer")]:
        done = board("build", libraries=libraries)
        assert done.returncode == 2 and fix in done.stderr


def test_the_offline_steps_need_no_pip_and_keep_numpy_under_2(tool, tmp_path):
    """The manual's own line, given empty packages. A virtual environment takes no --user."""
    python, wheels = tool("python3.8"), tmp_path / "wheels"
    subprocess.run([python / "bin/python", "-m", "venv", "--without-pip", tmp_path], check=True)
    wheels.mkdir()
    shutil.copy(next(python.glob("lib/*/ensurepip/_bundled/pip-*.whl")), wheels)
    names = ["numpy", "pillow", "pycuda"]
    for name, version in [*((name, 1) for name in names), ("numpy", 2)]:
        with zipfile.ZipFile(wheels / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            files = {"METADATA": about, "WHEEL": "Wheel-Version: 1.0\n", "RECORD": ""}
            for file, text in files.items():
                wheel.writestr(f"{name}-{version}.dist-info/{file}", text)
    manual = (Path(__file__).parents[2] / "docs/jetson.md").read_text("utf-8")
    (line,) = (line.replace("--user", "") for line in manual.splitlines() if "--no-index" in line)
    environment = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path)}
    subprocess.run(line, shell=True, cwd=tmp_path, env=environment, check=True)
    installed = sorted(path.name for path in tmp_path.glob("lib/*/site-packages/*"))
    assert installed == [f"{name}-1.dist-info" for name in names]


def test_jetpack_4_gets_a_reason(jetson):
    source = (jetson / "run.py").read_text()
    ast.parse(source, feature_version=(3, 6))
    assert "__future__" not in source
    as_python_36 = (
        "import runpy, sys; sys.version_info = (3, 6, 9); "
        "runpy.run_path(sys.argv[1], run_name='__main__')"
    )
    command = [sys.executable, "-c", as_python_36, jetson / "run.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "JetPack 5 or later" in done.stderr


def test_every_module_of_the_runtime_is_python_38(tool, jetson):
    names = [name for name in Bundle(jetson).manifest.checksums if name.startswith("runtime/")]
    modules = ", ".join(name.removesuffix(".py").replace("/", ".") for name in names)
    command = [tool("python3.8") / "bin" / "python", "-B", "-c", f"import {modules}"]
    subprocess.run(command, cwd=jetson, env={"PYTHONPATH": str(tool("jetpack5"))}, check=True)
