"""Training in mixed precision on a real GPU."""

import pytest
import torch

import edge_tongue
from edge_tongue.compression import search, shapes
from edge_tongue.runs.folder import load_run
from tests.conftest import SMALL_RWA

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no NVIDIA GPU."),
]


def test_a_teacher_and_its_student_learn_on_the_gpu(drawn, tmp_path, monkeypatch):
    monkeypatch.setattr(shapes, "SHAPES", [shapes.Shape((16, 16, 16, 32), (0, 0, 0, 1), 64)])
    monkeypatch.setattr(search, "MOST_EPOCHS", 40)
    times = iter([[2, 1], [2, 1]])
    monkeypatch.setattr("edge_tongue.compression.students.in_onnx_runtime", lambda g: next(times))
    teacher = edge_tongue.train_rwa(drawn, tmp_path / "teacher", **SMALL_RWA).run
    student = edge_tongue.compress(teacher, tmp_path / "student", keep=0.8)
    assert student.chosen
    for run in (teacher, student.run):
        assert load_run(run).training["device"] == "cuda"
        assert edge_tongue.evaluate(run, report=False, retakes=0).accuracy.value > 0.8
