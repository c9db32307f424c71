"""A student as shipped, beside its teacher in FP32, on the same photos."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import onnx

from edge_tongue.data.attributes import match_labels
from edge_tongue.data.cache import Crops
from edge_tongue.evaluation.metrics import REFUSED, Scores, score
from edge_tongue.evaluation.paired import accuracy_difference
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.runtime.compare import Closeness, Estimate, closeness
from edge_tongue.training.run import Run


@dataclass(frozen=True)
class Comparison:
    teacher: Scores
    student: Scores
    accuracy_difference: Estimate
    """The student's, less the teacher's."""
    closeness: Closeness

    def __str__(self) -> str:
        return f"its teacher {self.teacher.accuracy}; difference {self.accuracy_difference:+.1%}"


class Examiner:
    """Holds the teacher's answers on one split. Each model sees the crops of its own size."""

    def __init__(self, teacher: Run, split: str) -> None:
        self._examples, self._classes = teacher.split(split), teacher.matrix.classes
        self._truth = np.array(match_labels(self._examples, self._classes))
        self._expected = self._rows(teacher, teacher.probabilities)
        self.scores = score(self._truth, _answers(self._expected), self._classes)

    def compare(self, student: Run, graph: onnx.ModelProto) -> Comparison:
        rows = self._expected, self._rows(student, partial(run_graph, graph))
        before, after = map(_answers, rows)
        both = (before != REFUSED) & (after != REFUSED)
        return Comparison(
            self.scores,
            score(self._truth, after, self._classes),
            accuracy_difference((after == self._truth).astype(int) - (before == self._truth)),
            closeness(rows[0][both], rows[1][both]),
        )

    def _rows(self, run: Run, classify: Callable[[Crops], np.ndarray]) -> np.ndarray:
        """Probabilities for each photo of the split: zeros for one that is refused."""
        crops = run.crops(self._examples)
        cropped = set(crops.examples)
        rows = np.zeros((len(self._examples), len(self._classes)))
        rows[[example in cropped for example in self._examples]] = classify(crops)
        return rows


def _answers(rows: np.ndarray) -> np.ndarray:
    return np.where(rows.any(1), rows.argmax(1), REFUSED)
