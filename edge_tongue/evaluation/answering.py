"""Gives a run's and a bundle's answers for labelled photos in one form."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from edge_tongue.data.cache.crops import unreadable
from edge_tongue.data.example import Example
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.data.retakes import Retake
from edge_tongue.progress import track
from edge_tongue.runtime.errors import PhotoError
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.locate import as_box
from edge_tongue.runtime.parallel import ordered_map
from edge_tongue.runtime.predictions import Predictions, stacked
from edge_tongue.runtime.predictor import Prediction, Predictor
from edge_tongue.runtime.task import Task

if TYPE_CHECKING:
    from edge_tongue.runs.run import Run


class Answers(NamedTuple):
    predictions: Predictions
    unreadable: list[str]
    """A message for each photo that could not be read."""


class Model(Protocol):
    tasks: Sequence[Task]
    engine: str
    note: str

    def answer(self, examples: list[Example], retake: Retake | None = None) -> Answers: ...


class RunModel:
    def __init__(self, run: Run) -> None:
        self.run, self.note, self.engine = run, run.note, run.model.engine
        self.tasks: Sequence[Task] = run.tasks

    def answer(self, examples: list[Example], retake: Retake | None = None) -> Answers:
        label_indices(examples, self.tasks)  # an unknown class is refused before any photo is read
        crops = self.run.crops(examples, retake=retake)
        return Answers(self.run.predict(crops), unreadable(crops))


class BundleModel:
    """A bundle as it is shipped."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor, self.engine = predictor, predictor.engine
        self.tasks: Sequence[Task] = predictor.manifest.tasks
        self.note = predictor.manifest.note
        self._boxes: dict[Example, tuple[int, ...] | None] = {}

    def answer(self, examples: list[Example], retake: Retake | None = None) -> Answers:
        """A retake needs the tongue's box, so ask for the photos as taken first."""
        labels = label_indices(examples, self.tasks)
        results = ordered_map(lambda example: self._predict(example, retake), examples)
        found = list(track(results, "Predicting", len(examples)))
        outputs = stacked(_outputs(p, self.tasks) for p in found if p.status == "ok")
        predictions = Predictions.of(self.tasks, (p.status for p in found), labels, outputs)
        return Answers(predictions, [p.message for p in found if p.status == "error"])

    def _predict(self, example: Example, retake: Retake | None) -> Prediction:
        if retake:
            try:
                photo = decode(example.path, self.predictor.manifest.preprocessing.decode_size)
            except PhotoError:
                return self.predictor.predict(example.path)
            box = self._boxes[example]
            tongue = as_box(np.array(box) / photo.reduction) if box else None
            return self.predictor.predict(retake.of(photo.pixels, tongue))
        prediction = self.predictor.predict(example.path)
        self._boxes[example] = prediction.box
        return prediction


def _outputs(prediction: Prediction, tasks: Sequence[Task]) -> dict[str, np.ndarray]:
    """A prediction has only the first task's attributes."""
    answers = prediction.tasks.values()
    attributes = [
        *prediction.attributes.values(),
        *(np.nan for t in tasks[1:] for _ in t.attributes),
    ]
    return {
        "probabilities": np.array(
            [[p for answer in answers for p in answer.probabilities.values()]]
        ),
        "attributes": np.array([attributes]),
        "sure": np.array([[answer.sure for answer in answers]], float),
    }
