"""Which students are trained, for how long, and which of them is chosen."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from edge_tongue.compression.scoring import ValScores, val_answers, val_scores
from edge_tongue.compression.shapes import FIRST_TRIED, Shape, shapes_for
from edge_tongue.compression.students import Students
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import CheckFailed, InputError

log = logging.getLogger(__name__)

LARGEST_SHIFT = 0.2
"""From the teacher's probabilities. Further off, equal accuracy on a small split is luck."""
MORE_CHANGED = 0.02
"""How many more of its answers than of the teacher's a retake may change."""
MOST_EPOCHS, FEWEST_EPOCHS = 400, 2
_MARGIN = 1.15  # for validating, quantizing, and a trial that was quicker than the training


@dataclass(frozen=True)
class Goal:
    keep: float
    """The share of the teacher's val accuracy."""
    max_latency: float | None
    deadline: float
    """On ``time.perf_counter``."""
    minutes: float = 0
    """The whole budget. With another, an interrupted command does not resume."""

    @property
    def slack(self) -> float:
        """Each share of accuracy that is given up beyond the usual 1% loosens the other limits."""
        return max(0.99 - self.keep, 0)

    def met_by(self, val: ValScores, teacher: ValScores) -> bool:
        return (
            val.accuracy >= self.keep * teacher.accuracy
            and val.shift <= LARGEST_SHIFT + self.slack
            and val.changed <= teacher.changed + MORE_CHANGED + self.slack
        )

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.perf_counter()


@dataclass(frozen=True)
class Student:
    shape: Shape
    latency_ms: float
    """Of the classifier as it would ship, on one thread of this machine."""
    size_mb: float
    val: ValScores | None = None
    """None if it was not trained."""
    epochs: int = 0
    good: bool = False


def search_from(
    by_speed: Sequence[Shape], start: int, is_good: Callable[[Shape], bool | None]
) -> None:
    """From ``start``: faster while students are good, or else slower until one is."""
    first = is_good(by_speed[start])
    for shape in by_speed[:start][::-1] if first else by_speed[start + 1 :]:
        if is_good(shape) != first:
            break


def epochs_within(seconds: float, seconds_an_epoch: float) -> int:
    """The most that fit, in steps of 19%, so that the same command mostly takes the same number."""
    fitting = seconds / (seconds_an_epoch * _MARGIN)
    if fitting < FEWEST_EPOCHS:
        return 0
    return min(round(2 ** (math.floor(4 * math.log2(fitting)) / 4)), MOST_EPOCHS)


class Search:
    """Times every shape when it is created. ``choose`` then trains those that might win."""

    def __init__(self, students: Students, goal: Goal) -> None:
        self.maker, self.goal = students, goal
        shapes = shapes_for(students.teacher)
        graphs = [
            students.quick_graph(run)
            for run in (students.teacher, *map(students.untrained, shapes))
        ]
        (self.teacher_ms, *times), (self.teacher_mb, *sizes) = (
            students.timer(graphs),
            [g.ByteSize() / 1e6 for g in graphs],
        )
        self.students = {
            shape: Student(shape, ms, mb)
            for shape, ms, mb in zip(shapes, times, sizes, strict=True)
        }
        self._teacher_graph, self._expected = (
            graphs[0],
            val_answers(students.teacher, students.camera),
        )
        self.teacher_val = val_scores(self._expected, self._expected)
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
        by_speed = [student.shape for student in self._within(self.teacher_ms)]
        if not by_speed:
            return None, "The teacher is kept: no student would be faster."
        search_from(by_speed, min(FIRST_TRIED, len(by_speed) - 1), self._attempt)
        goal = f"{100 * self.goal.keep:g}% of the teacher's val accuracy, with similar answers"
        if good := [student for student in self._within(self.teacher_ms) if student.good]:
            return good[
                0
            ], f"This is the fastest student found that keeps {goal}.{self._time_advice}"
        return None, f"The teacher is kept: no student keeps {goal}.{self._time_advice}"

    def _best_within(self, limit: float) -> tuple[Student | None, str]:
        for number, student in enumerate(self._within(limit)[::-1]):
            # One that the gate sends back to float may no longer be within the limit.
            if number < 2 or not any(other.val for other in self._within(limit)):
                self._attempt(student.shape)
        # Accuracy alone would choose by luck. The shift varies far less.
        merits = {s.shape: s.val.accuracy - s.val.shift for s in self._within(limit) if s.val}
        if not merits and self.out_of_time:
            raise CheckFailed(
                f"No student that was trained runs in {limit:g} ms.{self._time_advice}"
            )
        if not merits:
            least = min(self.teacher_ms, *(s.latency_ms for s in self.students.values()))
            raise CheckFailed(f"No model runs in {limit:g} ms here. The fastest takes {least:.2f}.")
        best = self.students[max(merits, key=merits.__getitem__)]
        caution = "" if best.good else " It is not as good as its teacher."
        return best, f"This is the best student within {limit:g} ms.{caution}{self._time_advice}"

    @property
    def _time_advice(self) -> str:
        return (
            " Time ran out; more --minutes would train longer, and then try more students."
            * self.out_of_time
        )

    def _within(self, milliseconds: float) -> list[Student]:
        fitting = (s for s in self.students.values() if s.latency_ms <= milliseconds)
        return sorted(fitting, key=lambda student: student.latency_ms)

    def _attempt(self, shape: Shape) -> bool | None:
        """Train a shape, and return whether it is good. None if there is no time for it."""
        cost = self.maker.seconds_an_epoch(shape)
        # A student starts from random weights, so it gets all the time that it can use.
        epochs = epochs_within(self.goal.seconds_left, cost)
        if not (self.runs or epochs):
            short = math.ceil((FEWEST_EPOCHS * cost * _MARGIN - self.goal.seconds_left) / 60)
            raise InputError(
                f"No student can be trained in time. Add {short} or more to --minutes."
            )
        if 3 * epochs < max(student.epochs for student in self.students.values()):
            self.out_of_time = True
            return None
        epochs = self.maker.planned_epochs(shape, epochs, self.goal.minutes)
        log.info("Training a student of %s, for %d epochs.", shape, epochs)
        run = self.runs[shape] = self.maker.train(self.maker.untrained(shape), epochs)
        graph = self.maker.shipped_graph(run)
        val = val_scores(val_answers(run, self.maker.camera, graph), self._expected)
        # The gate may have sent layers back to float, so it is timed again, beside the teacher.
        teacher_ms, ms = self.maker.timer([self._teacher_graph, graph])
        good = self.goal.met_by(val, self.teacher_val)
        student = Student(
            shape, ms * self.teacher_ms / teacher_ms, graph.ByteSize() / 1e6, val, epochs, good
        )
        self.students[shape] = student
        log.info(
            "It takes %.2f ms; val accuracy %.1f%% against %.1f%%, changed answers %.1f%% "
            "against %.1f%%: %s.",
            *(student.latency_ms, 100 * val.accuracy, 100 * self.teacher_val.accuracy),
            *(
                100 * val.changed,
                100 * self.teacher_val.changed,
                "good" if good else "not good enough",
            ),
        )
        return good
