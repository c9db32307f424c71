"""A student as shipped, beside its teacher in FP32, on the same photos."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import onnx

from edge_tongue.data.cache.crops import CropSet
from edge_tongue.data.labels.attributes import match_labels
from edge_tongue.evaluation.metrics import REFUSED, Scores, score
from edge_tongue.evaluation.paired import accuracy_difference
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.runs.run import Run
from edge_tongue.runtime.compare import Closeness, Estimate, closeness

_IN_MEMORY = 256  # crops


@dataclass(frozen=True)
class Comparison:
    teacher: Scores
    student: Scores
    accuracy_difference: Estimate
    """The student's, less the teacher's."""
    closeness: Closeness
    teacher_over_views: float
    student_over_views: float
    """Accuracy as the mean over all the views of each photo. The rest is of the plain crops."""

    def __str__(self) -> str:
        return f"its teacher {self.teacher.accuracy}; difference {self.accuracy_difference:+.1%}"


class Examiner:
    """Holds the teacher's answers on one split. Each model sees the crops of its own size.

    Near-ties fall either way when a photo is mirrored or its box moves a little, which is worth
    two points of accuracy on 600 photos. More ``views`` of each photo average that luck out.
    """

    def __init__(self, teacher: Run, split: str, views: int = 1) -> None:
        self._views = views
        self._examples, self._classes = teacher.split(split), teacher.matrix.classes
        self._truth = np.array(match_labels(self._examples, self._classes))
        self._expected = self._rows(teacher, teacher.probabilities)
        self.scores = score(self._truth, _answers(self._expected[0]), self._classes)
        self.over_views = self._accuracy(self._expected)

    def compare(self, student: Run, graph: onnx.ModelProto) -> Comparison:
        rows = self._expected, self._rows(student, partial(run_graph, graph))
        before, after = (_answers(views[0]) for views in rows)
        both = (before != REFUSED) & (after != REFUSED)
        return Comparison(
            self.scores,
            score(self._truth, after, self._classes),
            accuracy_difference((after == self._truth).astype(int) - (before == self._truth)),
            closeness(rows[0][0, both], rows[1][0, both]),
            self.over_views,
            self._accuracy(rows[1]),
        )

    def _accuracy(self, rows: np.ndarray) -> float:
        return float(np.mean(_answers(rows) == self._truth))

    def _rows(self, run: Run, classify: Callable[[CropSet], np.ndarray]) -> np.ndarray:
        """Probabilities (views, photos, classes): zeros for a photo that is refused."""
        crops = run.crops(self._examples, jitter=self._views > 1)
        cropped = set(crops.examples)
        places = np.flatnonzero([example in cropped for example in self._examples])
        rows = np.zeros((self._views, len(self._examples), len(self._classes)))
        rows[0, places] = classify(crops)
        for view in range(1, self._views):
            for part in np.array_split(np.arange(len(crops)), len(crops) // _IN_MEMORY + 1):
                moved = [crops.jittered(i, np.random.default_rng([view, places[i]])) for i in part]
                rows[view, places[part]] = classify([np.ascontiguousarray(crop) for crop in moved])
        return rows


def _answers(rows: np.ndarray) -> np.ndarray:
    return np.where(rows.any(-1), rows.argmax(-1), REFUSED)
