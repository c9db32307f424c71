import functools
import json
import shutil
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge_tongue
from edge_tongue import CheckFailed, InputError
from edge_tongue.compression import search as student_search
from edge_tongue.compression import shapes as students
from edge_tongue.compression import students as classroom
from edge_tongue.compression.search import Goal, Search, outward, views_within
from edge_tongue.compression.shapes import Shape
from edge_tongue.runs.folder import load_run
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.device import pick_device
from edge_tongue.training.distributed import Processes

SMALL, LARGE = Shape((16, 16, 16, 32), 64), Shape((16, 32, 32, 48), 96)


@pytest.fixture(scope="module", autouse=True)
def small_job():
    """Small students, and a clock that goes by a graph's size, so that no test is timed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(students, "SHAPES", [LARGE, SMALL])
        patch.setattr(student_search, "USUAL_VIEWS", (2500, 2500))
        patch.setattr(student_search, "latencies", lambda gs: [g.ByteSize() / 1e6 for g in gs])
        yield


@pytest.fixture(scope="module")
def compressed(run_of, tmp_path_factory):
    teacher = shutil.copytree(run_of("rwa"), tmp_path_factory.mktemp("teacher") / "run")
    result = edge_tongue.compress(teacher, tmp_path_factory.mktemp("student") / "run", keep=0.9)
    shutil.rmtree(teacher)  # a student must stand alone
    return result


def test_the_fastest_good_student_is_chosen(compressed):
    fastest, slower = compressed.students
    assert compressed.chosen == fastest and fastest.shape == SMALL
    assert slower.good and slower.shape.size == 64, "no student sees more than its teacher"
    assert fastest.val.student.accuracy.value >= 0.9 * compressed.teacher.val.accuracy.value
    assert fastest.val.student.accuracy.value > 0.8
    assert [path.name for path in compressed.run.parent.iterdir()] == ["run"]
    page = compressed.report.read_text()
    assert "16-16-16-32 channels at 64 px" in page and "image/svg+xml" in page


def test_a_student_is_an_ordinary_run_and_its_report_shows_the_teacher(
    compressed, run_of, photo, tmp_path
):
    exported = edge_tongue.export(compressed.run, target="mobile", out=tmp_path / "bundle")
    assert edge_tongue.Predictor(exported.bundle).predict(photo).label == "Damp-heat"
    teacher = edge_tongue.evaluate(run_of("rwa"), report=False).accuracy
    assert exported.beside_teacher.teacher.accuracy == teacher
    assert exported.beside_teacher.student == exported.parity[exported.precision].shipped
    assert "Beside its teacher" in exported.report.read_text()
    assert json.loads((exported.bundle / "manifest.json").read_text())["model"] == "rwa"


def test_teacher_and_student_see_the_same_view(run_of):
    teacher = load_run(run_of("rwa"))
    crops = teacher.crops(teacher.split("train")[::12], jitter=True)
    views = classroom.Views.of(crops, [0] * len(crops), 12)
    assert sorted(views.photos[:, 0]) == sorted(2 * list(range(6)))
    assert 0 < np.count_nonzero(views.shares) < 12
    for number in range(6):
        large, small = (views.draw(number, size).astype(float) for size in (128, 64))
        assert abs(large.reshape(64, 2, 64, 2, 3).mean((1, 3)) - small).mean() < 2
        assert abs(views.draw(number + 6, 64) - small).mean() > 2, "the same photo, seen anew"


@pytest.fixture(scope="module")
def room(run_of, tmp_path_factory):
    processes = Processes(pick_device("cpu"))
    checkpoints = Checkpoints(tmp_path_factory.mktemp("room") / "run", processes)
    trainer = classroom.StudentTrainer(load_run(run_of("rwa")), 0, processes, checkpoints)
    trainer.stand_in = functools.cache(trainer.stand_in)
    return room


def searching(trainer, max_latency=None):
    return Search(trainer, Goal(0.99, max_latency, time.perf_counter() + 3600))


def test_the_teacher_is_kept_if_no_student_is_close(trainer, monkeypatch):
    monkeypatch.setattr(student_search, "LARGEST_SHIFT", 0)
    monkeypatch.setattr(student_search, "USUAL_VIEWS", (64, 64))
    chosen, reason = searching(room).choose()
    assert chosen is None and "The teacher is kept: no student keeps 99%" in reason


@pytest.mark.parametrize(
    ("keep", "accuracy", "shift", "good"),
    [
        (0.99, 0.70, 0.19, True),
        (0.99, 0.70, 0.25, False),
        (0.99, 0.65, 0.19, False),
        (0.90, 0.65, 0.25, True),
        (0.90, 0.65, 0.35, False),
    ],
)
def test_a_lower_keep_lets_the_answers_move_further(keep, accuracy, shift, good):
    closeness = SimpleNamespace(shift=SimpleNamespace(value=shift))
    val = SimpleNamespace(student_over_views=accuracy, teacher_over_views=0.7, closeness=closeness)
    assert Goal(keep, None, 0).met_by(val) == good


def test_a_latency_limit(trainer, monkeypatch):
    monkeypatch.setattr(student_search, "USUAL_VIEWS", (64, 64))
    small, large = (s.latency_ms for s in searching(room).students.values())
    search = searching(trainer, max_latency=(small + large) / 2)
    assert search.choose()[0].shape == SMALL and list(search.runs) == [SMALL]
    assert searching(trainer, max_latency=1000).choose()[0] is None
    with pytest.raises(CheckFailed, match=f"The fastest takes {small:.2f}"):
        searching(trainer, max_latency=small / 2).choose()


def test_a_student_as_teacher_is_not_offered_its_own_shape():
    assert students.shapes_for(LARGE.size, list(LARGE.widths)) == [SMALL]


def test_lost_training_photos_stop_it_though_the_gate_has_enough(trainer, monkeypatch, tmp_path):
    monkeypatch.setattr(classroom, "as_shipped", lambda run: trainer.shipped)
    lost = set(trainer.teacher.split("train")[::2])
    examples = [
        replace(e, path=tmp_path / e.path.name) if e in lost else e
        for e in trainer.teacher.examples
    ]
    with pytest.raises(InputError, match="give --data"):
        classroom.StudentTrainer(
            replace(trainer.teacher, examples=examples), 0, trainer.processes, None
        )


@given(st.integers(1, 7), st.integers(0, 7))
def test_the_walk_finds_the_fastest_good_rung(rungs, first_good):
    tried = []
    outward(range(rungs), lambda rung: tried.append(rung) or rung >= first_good)
    assert first_good in tried if first_good < rungs else rungs - 1 in tried
    assert len(tried) == len(set(tried)) <= rungs // 2 + 1


def test_the_budget_cuts_the_views_or_is_refused(monkeypatch):
    monkeypatch.setattr(student_search, "USUAL_VIEWS", (10_000, 50_000))
    assert [views_within(1e9, n, 0.01) for n in (100, 3000, 60_000)] == [10_000, 36_000, 60_000]
    assert views_within(300, 3000, 0.01) == 18_000
    with pytest.raises(InputError, match="--minutes"):
        views_within(5, 3000, 0.01)


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ({"keep": 99}, "--keep"),
        ({"max_latency": 0}, "--max-latency"),
        ({"max_latency": float("inf")}, "--max-latency"),
        ({"minutes": float("nan")}, "--minutes"),
    ],
)
def test_bad_options_are_named(option, named, run_of, tmp_path):
    with pytest.raises(InputError, match=named):
        edge_tongue.compress(run_of("rwa"), tmp_path / "run", **option)


def test_the_teacher_is_never_replaced_and_must_be_an_rwa(run_of, tmp_path):
    with pytest.raises(InputError, match="holds the teacher"):
        edge_tongue.compress(run_of("rwa"), run_of("rwa"), force=True)
    with pytest.raises(InputError, match="Only an RWA"):
        edge_tongue.compress(run_of("chdnet"), tmp_path / "run")
