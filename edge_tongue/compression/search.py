"""Which students are trained, on how many views, and which of them is chosen."""

from __future__ import annotations

# mypy: disable-error-code="union-attr"
import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from edge_tongue.compression.shapes import Shape, shapes_for
from edge_tongue.compression.students import StudentTrainer, as_shipped, latencies
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import CheckFailed, InputError
from edge_tongue.runtime.predictions import Comparison

log = logging.getLogger(__name__)

LARGEST_SHIFT = 0.2
"""From the teacher's probabilities. Further off, equal accuracy on a small split is luck."""
VIEWS_A_PHOTO, USUAL_VIEWS, FEWEST_VIEWS = 12, (10_000, 50_000), 1_000
_MARGIN = 1.25  # for validating, quantizing, and a trial that was quicker than the real thing


@dataclass(frozen=True)
class Goal:
    keep: float
    """The share of the teacher's val accuracy."""
    max_latency: float | None
    deadline: float
    """On ``time.perf_counter``."""

    @property
    def largest_shift(self) -> float:
        """Each share of accuracy that is given up beyond the usual 1% may move as much more."""
        return LARGEST_SHIFT + max(0.99 - self.keep, 0)

    def met_by(self, val: Comparison) -> bool:
        accurate = val.accuracy.value >= self.keep * val.reference_accuracy.value
        return accurate and val.closeness.shift.value <= self.largest_shift

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.perf_counter()


@dataclass(frozen=True)
class Student:
    shape: Shape
    latency_ms: float
    """Of the classifier as it would ship to a phone, on one thread of this machine."""
    size_mb: float
    val: Comparison | None = None
    """None if it was not trained."""
    good: bool = False


def outward(ladder: Sequence[Shape], is_good: Callable[[Shape], bool | None]) -> None:
    """From the middle: faster while students are good, or else slower until one is."""
    middle = len(ladder) // 2
    first = is_good(ladder[middle])
    for shape in ladder[:middle][::-1] if first else ladder[middle + 1 :]:
        if is_good(shape) != first:
            break


def views_within(seconds: float, photos: int, seconds_a_view: float) -> int:
    """The usual number, halved until it fits: so the same command mostly takes the same one."""
    views = max(min(max(VIEWS_A_PHOTO * photos, USUAL_VIEWS[0]), USUAL_VIEWS[1]), photos)
    while views * seconds_a_view * _MARGIN > seconds:
        if views // 2 < FEWEST_VIEWS:
            short = math.ceil((views * seconds_a_view * _MARGIN - seconds) / 60)
            raise InputError(
                f"No student can be trained in time. Add {short} or more to --minutes."
            )
        views //= 2
    return views


class Search:
    """Times every shape on making it. ``choose`` then trains those that might win."""

    def __init__(self, trainer: StudentTrainer, goal: Goal) -> None:
        self.trainer, self.goal = trainer, goal
        shapes = shapes_for(trainer.teacher.preprocessing.size, trainer.teacher.model.config.widths)
        graphs = {shape: trainer.stand_in(shape) for shape in shapes}
        self.teacher_ms, *times = latencies([trainer.shipped.graph, *graphs.values()])
        self.teacher_mb = trainer.shipped.graph.ByteSize() / 1e6
        students = [
            Student(shape, ms, graph.ByteSize() / 1e6)
            for (shape, graph), ms in zip(graphs.items(), times, strict=True)
        ]
        self.students = {s.shape: s for s in sorted(students, key=lambda s: s.latency_ms)}
        self.runs: dict[Shape, Run] = {}
        self.out_of_time = False

    def choose(self) -> tuple[Student | None, str]:
        """The student, or None for the teacher, and why."""
        limit = self.goal.max_latency
        if limit and self.teacher_ms <= limit:
            return (
                None,
                f"The teacher is kept: it takes {self.teacher_ms:.2f} ms, within the limit.",
            )
        return self._best_within(limit) if limit else self._fastest_good()

    def _fastest_good(self) -> tuple[Student | None, str]:
        ladder = [student.shape for student in self._within(self.teacher_ms)]
        if not ladder:
            return None, "The teacher is kept: no student would be faster."
        outward(ladder, self._attempts(ladder, ladder[len(ladder) // 2]))
        goal = f"{100 * self.goal.keep:g}% of the teacher's val accuracy, with answers close to its"
        if good := [student for student in self._within(self.teacher_ms) if student.good]:
            return good[0], f"This is the fastest student found that keeps {goal}.{self._hurry}"
        return None, f"The teacher is kept: no student keeps {goal}.{self._hurry}"

    def _best_within(self, limit: float) -> tuple[Student | None, str]:
        if slowest := [student.shape for student in self._within(limit)][::-1]:
            attempt = self._attempts(slowest, slowest[0])
            for number, shape in enumerate(slowest):
                # One that the gate sends back to float may no longer be within the limit.
                if number < 2 or not any(student.val for student in self._within(limit)):
                    attempt(shape)
        # Accuracy alone would choose by luck. The shift is far steadier.
        merits = {
            student.shape: student.val.accuracy.value - student.val.closeness.shift.value
            for student in self._within(limit)
            if student.val
        }
        if not merits and self.out_of_time:
            raise CheckFailed(f"No student that was trained runs in {limit:g} ms.{self._hurry}")
        if not merits:
            least = min(self.teacher_ms, *(s.latency_ms for s in self.students.values()))
            raise CheckFailed(f"No model runs in {limit:g} ms here. The fastest takes {least:.2f}.")
        best = self.students[max(merits, key=merits.__getitem__)]
        caution = "" if best.good else " It is not as good as its teacher."
        return best, f"This is the best student within {limit:g} ms.{caution}{self._hurry}"

    @property
    def _hurry(self) -> str:
        return " Time ran out; more --minutes would try more students." * self.out_of_time

    def _within(self, milliseconds: float) -> list[Student]:
        fitting = (s for s in self.students.values() if s.latency_ms <= milliseconds)
        return sorted(fitting, key=lambda student: student.latency_ms)

    def _attempts(self, shapes: list[Shape], first: Shape) -> Callable[[Shape], bool | None]:
        """Ask the teacher, and return what trains a shape: None if there is no time for it."""
        trainer = self.trainer
        teacher, costs = trainer.seconds_a_view(shapes)
        planned = teacher + min(len(shapes), 2) * costs[first]
        views = trainer.views(views_within(self.goal.seconds_left, len(trainer.crops), planned))
        answers = trainer.answers(views)

        def attempt(shape: Shape) -> bool | None:
            if self.runs and len(views) * costs[shape] * _MARGIN > self.goal.seconds_left:
                self.out_of_time = True
                return None
            run = self.runs[shape] = trainer.teach(shape, views, answers)
            shipped = as_shipped(run)
            val = trainer.compare(run, shipped.graph)
            student = replace(self.students[shape], val=val, good=self.goal.met_by(val))
            if shipped.precision != "int8" or shipped.float_layers:  # not what was timed
                _, ms = latencies([trainer.shipped.graph, shipped.graph])
                student = replace(student, latency_ms=ms, size_mb=shipped.graph.ByteSize() / 1e6)
            self.students[shape] = student
            log.info(
                "It takes %.2f ms; val accuracy %.1f%% against %.1f%%, shift %.3f: %s.",
                *(student.latency_ms, 100 * val.accuracy.value),
                *(100 * val.reference_accuracy.value, val.closeness.shift.value),
                "good" if student.good else "not good enough",
            )
            return student.good

        return attempt
