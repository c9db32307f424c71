"""Scores a teacher or a student on val: on the photos as they are, and on retakes of them."""

from dataclasses import dataclass

import numpy as np
import onnx

from edge_tongue.data.example import evenly_spaced
from edge_tongue.data.retakes import BY_CAMERA, Retake
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.runs.run import Run
from edge_tongue.runtime.predictions import Predictions, compare

_DRAWS, _MOST_PHOTOS = 2, 2000


@dataclass(frozen=True)
class ValScores:
    """Each is the mean over the tasks."""

    accuracy: float
    """The mean of the next two. Retakes also average out near ties, which fall either way."""
    as_taken: float
    on_retakes: float
    changed: float
    """The share of answers that a retake changes."""
    shift: float
    """The mean distance from the teacher's probabilities."""


def val_answers(run: Run, camera: str, graph: onnx.ModelProto | None = None) -> list[Predictions]:
    """For the photos, and then for each retake. ``graph`` stands in for the run's model."""
    photos = evenly_spaced(run.split("val"), _MOST_PHOTOS)
    retakes = [None, *(Retake(BY_CAMERA[camera], draw) for draw in range(_DRAWS))]
    sets = (run.crops(photos, retake=retake) for retake in retakes)
    return [run.predict(crops, graph and run_graph(graph, crops)) for crops in sets]


def val_scores(answers: list[Predictions], teacher: list[Predictions]) -> ValScores:
    def accuracy(table: Predictions) -> float:
        return float(
            np.mean([t.correct.mean() for t in table.by_task().values() if len(t.correct)])
        )

    retaken = Predictions.joined(answers[1:])
    steady = compare(Predictions.joined(answers[:1] * _DRAWS), retaken).tasks.values()
    close = compare(teacher[0], answers[0]).tasks.values()
    as_taken, on_retakes = accuracy(answers[0]), accuracy(retaken)
    return ValScores(
        (as_taken + on_retakes) / 2,
        as_taken,
        on_retakes,
        changed=1 - float(np.mean([task.closeness.agreement.value for task in steady])),
        shift=float(np.mean([task.closeness.shift.value for task in close])),
    )
