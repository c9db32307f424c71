"""The model that the package ships, as a user with no photos and no PyTorch meets it."""

import json
import subprocess
import sys

import numpy as np
import pytest

import edge_tongue
from edge_tongue import InputError, Predictor
from edge_tongue.assets import WEIGHTS

SIGNS = ["fissure", "toothmark", "body", "coating"]
WITHOUT_PYTORCH = (
    "import sys; sys.modules.update(dict.fromkeys(['torch', 'timm', 'sklearn', 'safetensors']));"
    "from edge_tongue.cli import main; main()"
)


def base_install(*arguments, cwd):
    command = [sys.executable, "-c", WITHOUT_PYTORCH, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_it_is_whole_small_and_has_chinese_names():
    assert edge_tongue.verify("signs").vectors
    assert sum(file.stat().st_size for file in WEIGHTS.rglob("*") if file.is_file()) < 8e6
    manifest = Predictor("signs").manifest
    assert [task.name for task in manifest.tasks] == SIGNS
    assert all(name in manifest.chinese for t in manifest.tasks for name in (t.name, *t.classes))


@pytest.mark.parametrize("target", ["mobile", "jetson", "web"])
def test_each_export_needs_no_pytorch_and_answers_as_the_model_does(target, photo, tmp_path):
    base_install("export", "signs", "--target", target, "--out", "bundle", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["bundle"]
    assert edge_tongue.verify(tmp_path / "bundle", engine="onnxruntime").vectors
    ours, exported = (
        Predictor(model, engine="onnxruntime").predict(photo).tasks
        for model in ("signs", tmp_path / "bundle")
    )
    for name in SIGNS:
        np.testing.assert_allclose(
            *([*tasks[name].probabilities.values()] for tasks in (ours, exported)), atol=0.08
        )


def test_predict_needs_no_pytorch(photo, tmp_path):
    answer = json.loads(base_install("predict", "signs", photo, "--json", cwd=tmp_path))
    assert list(answer["tasks"]) == SIGNS


def test_export_never_takes_it_unasked_and_a_path_of_its_name_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="edge-tongue export signs --target jetson"):
        edge_tongue.export(target="jetson")
    (tmp_path / "signs").mkdir()
    with pytest.raises(InputError, match="signs"):
        Predictor("signs")


def test_on_real_photos_it_is_accurate_and_its_report_stays_out_of_the_package(
    real_data, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    result = edge_tongue.evaluate(
        "signs", real_data / "tonguexpert/signs.csv", split="val", retakes=0
    )
    assert result.tasks["fissure"].balanced_accuracy.value > 0.75
    assert all(task.sure_accuracy.value > 0.88 for task in result.tasks.values())
    assert result.report.resolve().parent == tmp_path.resolve()
