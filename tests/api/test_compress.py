import json
import shutil
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import edge_tongue
from edge_tongue import CheckFailed, InputError
from edge_tongue.compression import search, shapes, students
from edge_tongue.compression.distillation import teacher_answers
from edge_tongue.compression.scoring import ValScores
from edge_tongue.compression.search import Goal, Search, epochs_within, search_from
from edge_tongue.compression.shapes import Shape
from edge_tongue.compression.students import Students
from edge_tongue.data.synthetic.dataset import draw_dataset
from edge_tongue.runs.folder import load_run
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.device import pick_device
from edge_tongue.training.distributed import Processes
from edge_tongue.training.loop import Trainer

SMALL = Shape((16, 16, 16, 32), (0, 0, 0, 1), 64)
LARGE = Shape((16, 32, 32, 48), (0, 0, 0, 1), 96)


@pytest.fixture(scope="module", autouse=True)
def small_job():
    """Small students, and a clock that goes by a graph's size, so that no test is timed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shapes, "SHAPES", [SMALL, LARGE])
        patch.setattr(search, "FIRST_TRIED", 0)
        patch.setattr(search, "MOST_EPOCHS", 40)
        patch.setattr(students, "in_onnx_runtime", lambda gs: [g.ByteSize() / 1e6 for g in gs])
        yield


@pytest.fixture(scope="module")
def compressed(run_of, tmp_path_factory):
    teacher = shutil.copytree(run_of("rwa"), tmp_path_factory.mktemp("teacher") / "run")
    extra = tmp_path_factory.mktemp("unlabelled")
    draw_dataset(extra, {"more": 3}, ["Qi-deficiency"], side=200)
    (held_out, *_) = load_run(teacher).split("test")
    shutil.copy(held_out.path, extra / "copy.jpg")
    out = tmp_path_factory.mktemp("student") / "run"
    result = edge_tongue.compress(teacher, out, keep=0.85, unlabelled=[extra])
    shutil.rmtree(teacher)  # a student must stand alone
    return result


def test_the_fastest_good_student_is_chosen(compressed):
    fastest, slower = compressed.students
    assert compressed.chosen == fastest and fastest.shape == SMALL
    assert slower.val is None and slower.shape.size == 64, "no student sees more than its teacher"
    assert fastest.val.accuracy >= 0.85 * compressed.teacher.val.accuracy
    assert fastest.val.on_retakes > 0.8
    assert [path.name for path in compressed.run.parent.iterdir()] == ["run"]
    page = compressed.report.read_text()
    assert "Student 1 was chosen" in page and "16-16-16-32" in page and "image/svg+xml" in page


def test_unlabelled_photos_are_recorded_and_a_copy_of_a_test_photo_is_left_out(compressed):
    student = load_run(compressed.run)
    extra = student.known_photos[len(student.examples) :]
    assert [example.path.parent.name for example in extra] == ["Qi-deficiency"] * 3


def test_a_student_is_an_ordinary_run_and_its_report_shows_the_teacher(
    compressed, run_of, photo, tmp_path
):
    exported = edge_tongue.export(compressed.run, target="mobile", out=tmp_path / "bundle")
    assert edge_tongue.Predictor(exported.bundle).predict(photo).label == "Damp-heat"
    teacher = edge_tongue.evaluate(run_of("rwa"), report=False, retakes=0).accuracy
    assert exported.beside_teacher.reference_accuracy == teacher
    assert "Beside its teacher" in exported.report.read_text()
    assert json.loads((exported.bundle / "manifest.json").read_text())["model"] == "rwa"


def test_a_student_cannot_be_cross_validated_and_is_not_offered_its_own_shape(compressed):
    with pytest.raises(InputError, match="teacher has seen every fold"):
        edge_tongue.evaluate(compressed.run, folds=2)
    assert shapes.shapes_for(load_run(compressed.run)) == [replace(LARGE, size=64)]


def test_the_teachers_answers_are_in_the_order_of_the_photos(run_of):
    teacher = load_run(run_of("rwa"))
    crops = teacher.crops(teacher.split("train")[::5], regions=True)
    answers = teacher_answers(teacher, crops, torch.device("cpu"))["probabilities"]
    assert np.mean(answers.argmax(1) == teacher.predict(crops).answers) > 0.9
    np.testing.assert_allclose(answers.sum(1), 1, atol=1e-3)


@pytest.fixture(scope="module")
def maker(run_of, tmp_path_factory):
    processes = Processes(pick_device("cpu"))
    checkpoints = Checkpoints(tmp_path_factory.mktemp("students") / "run", processes)
    return Students(load_run(run_of("rwa")), Trainer(0, processes, checkpoints), "any")


def searching(maker, max_latency=None, seconds=3600):
    return Search(maker, Goal(0.99, max_latency, time.perf_counter() + seconds))


def test_the_teacher_is_kept_if_no_student_is_close(maker, monkeypatch):
    monkeypatch.setattr(search, "LARGEST_SHIFT", 0)
    monkeypatch.setattr(search, "MOST_EPOCHS", 1)
    monkeypatch.setattr(shapes, "SHAPES", [SMALL])
    chosen, reason = searching(maker).choose()
    assert chosen is None and "The teacher is kept: no student keeps 99%" in reason


@pytest.mark.parametrize(
    ("keep", "accuracy", "shift", "changed", "good"),
    [
        (0.99, 0.70, 0.19, 0.11, True),
        (0.99, 0.70, 0.25, 0.11, False),
        (0.99, 0.65, 0.19, 0.11, False),
        (0.99, 0.70, 0.19, 0.15, False),
        (0.90, 0.65, 0.25, 0.15, True),
        (0.90, 0.65, 0.35, 0.15, False),
    ],
)
def test_a_student_must_be_accurate_close_and_stable(keep, accuracy, shift, changed, good):
    student = ValScores(accuracy, accuracy, accuracy, changed, shift)
    assert Goal(keep, None, 0).met_by(student, ValScores(0.7, 0.7, 0.7, 0.1, 0)) == good


def test_limits_on_latency_and_time(maker, monkeypatch):
    monkeypatch.setattr(search, "MOST_EPOCHS", 1)
    found = searching(maker)
    small, large = (student.latency_ms for student in found.students.values())
    goal = found.goal
    found.goal = replace(goal, max_latency=1000)
    assert found.choose()[0] is None
    found.goal = replace(goal, max_latency=small / 2)
    with pytest.raises(CheckFailed, match=f"The fastest takes {small:.2f}"):
        found.choose()
    found.goal = replace(goal, deadline=0)
    with pytest.raises(InputError, match="--minutes"):
        found.choose()
    found.goal = replace(goal, max_latency=(small + large) / 2)
    monkeypatch.setattr(Students, "shipped_graph", Students.quick_graph)
    assert found.choose()[0].shape == SMALL and list(found.runs) == [SMALL]


def test_a_resumed_command_keeps_its_number_of_epochs(maker):
    assert [maker.planned_epochs(LARGE, fitting, 60) for fitting in (10, 12)] == [10, 10]
    assert maker.planned_epochs(LARGE, 24, 120) == 24


def test_lost_training_photos_stop_it_though_the_gate_has_enough(maker, tmp_path):
    lost = set(maker.teacher.split("train")[::2])
    examples = [
        replace(e, path=tmp_path / e.path.name) if e in lost else e for e in maker.teacher.examples
    ]
    with pytest.raises(InputError, match="give --data"):
        _ = replace(maker, teacher=replace(maker.teacher, examples=examples)).crops


@given(st.integers(1, 7), st.integers(0, 7), st.integers(0, 6))
def test_the_search_finds_the_fastest_good_shape(count, first_good, start):
    tried = []
    search_from(
        range(count), start % count, lambda shape: tried.append(shape) or shape >= first_good
    )
    assert min(first_good, count - 1) in tried
    assert len(tried) == len(set(tried))


@given(st.floats(0, 1e5), st.floats(0.01, 1e3))
def test_the_epochs_fit_in_the_time(seconds, cost):
    epochs = epochs_within(seconds, cost)
    assert epochs * cost <= seconds
    assert epochs == search.MOST_EPOCHS or (2 * epochs + 3) * cost > seconds


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ({"keep": 99}, "--keep"),
        ({"max_latency": 0}, "--max-latency"),
        ({"max_latency": float("inf")}, "--max-latency"),
        ({"minutes": float("nan")}, "--minutes"),
        ({"target": "jetson"}, "--target"),
        ({"camera": "phone"}, "--camera"),
    ],
)
def test_bad_options_are_named(option, named, run_of, tmp_path):
    with pytest.raises(InputError, match=named):
        edge_tongue.compress(run_of("rwa"), tmp_path / "run", **option)


def test_the_teacher_is_never_replaced_and_chdnet_is_refused(run_of, tmp_path):
    with pytest.raises(InputError, match="holds the teacher"):
        edge_tongue.compress(run_of("rwa"), run_of("rwa"), force=True)
    with pytest.raises(InputError, match="no student would make faster"):
        edge_tongue.compress(run_of("chdnet"), tmp_path / "run")
