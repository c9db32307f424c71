"""A run to a smaller, faster one that knows as much."""

from __future__ import annotations

# mypy: disable-error-code="union-attr"
import logging
import math
import time
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from edge_tongue.compression.search import Goal, Search, Student
from edge_tongue.compression.students import StudentTrainer
from edge_tongue.evaluation.metrics import Scores, score
from edge_tongue.models.rwa.network import RWA
from edge_tongue.report.pages import render
from edge_tongue.report.tradeoff_plot import tradeoff
from edge_tongue.runs.folder import RUN_FOLDER, load_run, newest_run, save_run
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.output import write_folder
from edge_tongue.runtime.tools.timing import hardware
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.device import pick_device
from edge_tongue.training.distributed import Processes

log = logging.getLogger(__name__)

_REPORT = "report-compress.html"


@dataclass(frozen=True)
class Teacher:
    latency_ms: float
    size_mb: float
    val: Scores
    """In FP32. The latency and the size are as it would ship."""
    over_views: float


@dataclass(frozen=True)
class Compressed:
    run: Path
    report: Path
    chosen: Student | None
    """None if the teacher was kept."""
    reason: str
    teacher: Teacher
    students: list[Student]
    hardware: str
    seconds: float
    note: str

    def __str__(self) -> str:
        lines = [f"Wrote {self.run} in {self.seconds:.0f} s. {self.reason}{labelled(self.note)}"]
        if (student := self.chosen) and student.val:
            lines += [
                f"  {student.shape}: {student.latency_ms:.2f} ms and {student.size_mb:.1f} MB; its "
                f"teacher {self.teacher.latency_ms:.2f} ms and {self.teacher.size_mb:.1f} MB",
                f"  accuracy over val "
                f"{student.val.accuracy.value:.1%}; its teacher {self.teacher.over_views:.1%}",
            ]
        return "\n".join([*lines, f"Report: {self.report}"])


def compress(
    run: str | PathLike[str] | None,
    out: str | PathLike[str],
    *,
    keep: float = 0.99,
    max_latency: float | None = None,
    minutes: float = 60,
    data: str | PathLike[str] | None = None,
    seed: int = 0,
    device: str = "auto",
    force: bool = False,
) -> Compressed:
    """Write to ``out`` the fastest student of ``run`` that keeps ``keep`` of its val accuracy.

    With ``max_latency``, in milliseconds, it is the best student that is so fast. If no student is
    good enough within ``minutes``, ``out`` is the teacher. ``run`` may be None for the newest under
    ``runs/``. If it is stopped, the same call goes on from the last whole epoch.
    """
    started = time.perf_counter()
    _check(keep, max_latency, minutes, seed)
    source, out = Path(run or newest_run()), Path(out)
    if source.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the teacher. Give --out a new folder.")
    log.info("Compressing the run %s.", source)
    teacher = load_run(source)
    if not isinstance(teacher.model, RWA):
        raise InputError(f"Only an RWA can be compressed, and {source} is a {teacher.name} run.")
    if data:
        teacher = teacher.with_photos_in(Path(data))
    processes = Processes(pick_device(device))
    checkpoints = Checkpoints(out, processes)

    with write_folder(out, RUN_FOLDER, force) as folder:
        trainer = StudentTrainer(teacher, seed, processes, checkpoints)
        search = Search(trainer, Goal(keep, max_latency, started + 60 * minutes))
        chosen, reason = search.choose()
        val = score(trainer.expected)
        result = Compressed(
            run=out,
            report=out / _REPORT,
            chosen=chosen,
            reason=reason,
            teacher=Teacher(search.teacher_ms, search.teacher_mb, val, val.accuracy.value),
            students=list(search.students.values()),
            hardware=hardware(),
            seconds=time.perf_counter() - started,
            note=teacher.note,
        )
        save_run(_timed(search.runs[chosen.shape], chosen, result) if chosen else teacher, folder)
        _write_report(folder / _REPORT, result, search.goal)
    checkpoints.discard()
    return result


def _timed(run: Run, student: Student, result: Compressed) -> Run:
    """With the times that its export reports will show."""
    times = {"teacher_ms": result.teacher.latency_ms, "student_ms": student.latency_ms}
    timed = times | {"hardware": result.hardware}
    return replace(run, training=run.training | {"compression": timed})


def _write_report(page: Path, result: Compressed, goal: Goal) -> None:
    teacher = result.teacher
    points = [
        (str(number), student.latency_ms, student.val.accuracy.value, student == result.chosen)
        for number, student in enumerate(result.students, start=1)
        if student.val
    ]
    points.append(("teacher", teacher.latency_ms, teacher.over_views, not result.chosen))
    plot = tradeoff(points, goal.keep * teacher.over_views, goal.max_latency)
    rule = {"most": goal.largest_shift}
    page.write_text(render("compress.html", result.note, result=result, plot=plot, **rule), "utf-8")


def _check(keep: float, max_latency: float | None, minutes: float, seed: int) -> None:
    if not 0 < keep <= 1:
        raise InputError(f"--keep is a share above 0 and at most 1, such as 0.99, not {keep}.")
    for name, value in {"max-latency": max_latency, "minutes": minutes}.items():
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"--{name} must be a finite number above 0, not {value}.")
    if seed < 0:
        raise InputError(f"--seed must be 0 or more, not {seed}.")
