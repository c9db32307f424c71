"""A run to a smaller, faster one that is as accurate."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from edge_tongue.compression.scoring import ValScores
from edge_tongue.compression.search import LARGEST_SHIFT, MORE_CHANGED, Goal, Search, Student
from edge_tongue.compression.students import Students
from edge_tongue.report.identity import Identity, run_identity
from edge_tongue.report.language import check_language
from edge_tongue.report.pages import render
from edge_tongue.runs.folder import RUN_FOLDER, load_run, save_run
from edge_tongue.runs.run import Run
from edge_tongue.runs.search import newest_run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.image.files import find_photos
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.tools.timing import hardware
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.device import pick_device
from edge_tongue.training.distributed import Processes
from edge_tongue.training.loop import Trainer

log = logging.getLogger(__name__)

_REPORT = "report-compress.html"


@dataclass(frozen=True)
class Teacher:
    latency_ms: float
    size_mb: float
    val: ValScores
    """In FP32. The latency and the size are as it would ship."""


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
                f"  val accuracy {student.val.as_taken:.1%}, on retakes "
                f"{student.val.on_retakes:.1%}; "
                f"its teacher {self.teacher.val.as_taken:.1%} and "
                f"{self.teacher.val.on_retakes:.1%}",
            ]
        return "\n".join([*lines, f"Report: {self.report}"])


def compress(
    run: str | PathLike[str] | None,
    out: str | PathLike[str],
    *,
    keep: float = 0.99,
    max_latency: float | None = None,
    minutes: float = 60,
    target: str = "mobile",
    camera: str | None = None,
    unlabelled: Sequence[str | PathLike[str]] = (),
    data: str | PathLike[str] | None = None,
    seed: int = 0,
    device: str = "auto",
    lang: str = "en",
    force: bool = False,
) -> Compressed:
    """Make the fastest student of a run that is as accurate, on photos and on their retakes.

    If no student is good enough in time, ``out`` is the teacher. If it is stopped, the same call
    resumes from the last whole epoch.

    Args:
        run: The teacher. None for the newest run under ``runs/``.
        out: The run folder to write.
        keep: The share of the teacher's val accuracy that a student must keep.
        max_latency: Take the best student within so many milliseconds, on one thread here.
        minutes: The time budget.
        target: ``mobile`` ranks the students in ONNX Runtime, and ``web`` in WebAssembly.
        camera: ``any`` or ``fixed``. By default, the teacher's.
        unlabelled: Folders of more tongue photos, which the teacher labels.
        data: Where the run's photos are now, if they have moved.
        seed: Seeds the students' training.
        device: ``auto``, ``cpu``, ``cuda``, ``cuda:N`` or ``mps``.
        lang: The language of the report: ``en`` or ``zh``.
        force: Replace an earlier run at ``out``.
    """
    started = time.perf_counter()
    _check(keep, max_latency, minutes, seed, target, camera)
    check_language(lang)
    source, out = Path(run or newest_run()), Path(out)
    if source.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the teacher. Give --out a new folder.")
    log.info("Compressing the run %s.", source)
    teacher = load_run(source)
    if teacher.preprocessing.on_black or teacher.name == "chdnet":
        raise InputError(f"{source} is a {teacher.name} run, which no student would make faster.")
    if data:
        teacher = teacher.with_photos_in(Path(data))
    processes = Processes(pick_device(device))
    trainer = Trainer(seed, processes, Checkpoints(out, processes))
    with trainer.writing(out, RUN_FOLDER, force) as folder:
        photos = [path.resolve() for path in find_photos(unlabelled)]
        students = Students(teacher, trainer, camera or teacher.camera, target, photos)
        search = Search(students, Goal(keep, max_latency, started + 60 * minutes, minutes))
        chosen, reason = search.choose()
        result = Compressed(
            run=out,
            report=out / _REPORT,
            chosen=chosen,
            reason=reason,
            teacher=Teacher(search.teacher_ms, search.teacher_mb, search.teacher_val),
            students=list(search.students.values()),
            hardware=hardware() + ", in WebAssembly" * (target == "web"),
            seconds=time.perf_counter() - started,
            note=teacher.note,
        )
        save_run(_timed(search.runs[chosen.shape], chosen, result) if chosen else teacher, folder)
        _write_report(folder / _REPORT, result, search, run_identity(teacher, source), seed, lang)
    return result


def _timed(run: Run, student: Student, result: Compressed) -> Run:
    """With the times that its export reports will show."""
    times = {"teacher_ms": result.teacher.latency_ms, "student_ms": student.latency_ms}
    timed = times | {"hardware": result.hardware}
    return replace(run, training=run.training | {"compression": timed})


def _write_report(
    page: Path, result: Compressed, search: Search, teacher: Identity, seed: int, lang: str
) -> None:
    goal = search.goal
    limits = {"shift": LARGEST_SHIFT + goal.slack, "more_changed": MORE_CHANGED + goal.slack}
    html = render(
        "compress.html",
        lang,
        teacher,
        result=result,
        goal=goal,
        limits=limits,
        out_of_time=search.out_of_time,
        seed=seed,
    )
    page.write_text(html, "utf-8", errors="xmlcharrefreplace")


def _check(
    keep: float,
    max_latency: float | None,
    minutes: float,
    seed: int,
    target: str,
    camera: str | None,
) -> None:
    if target not in ("mobile", "web"):
        raise InputError(f"--target must be mobile or web, not {target}. Use mobile for a Jetson.")
    if camera not in (None, "any", "fixed"):
        raise InputError(f"--camera must be any or fixed, not {camera}.")
    if not 0 < keep <= 1:
        raise InputError(f"--keep is a share above 0 and at most 1, such as 0.99, not {keep}.")
    for name, value in {"max-latency": max_latency, "minutes": minutes}.items():
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"--{name} must be a finite number above 0, not {value}.")
    if seed < 0:
        raise InputError(f"--seed must be 0 or more, not {seed}.")
