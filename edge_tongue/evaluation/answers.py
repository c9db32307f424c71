"""Puts labelled photos to a run or to a bundle, and gives their answers in one form."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from edge_tongue.data.cache import crops as cache
from edge_tongue.data.labels.attributes import AttributeMatrix, match_labels
from edge_tongue.data.labels.read import Example
from edge_tongue.evaluation.detection import Answered
from edge_tongue.progress import track
from edge_tongue.runtime.predictor import Predictor

if TYPE_CHECKING:
    from edge_tongue.runs.run import Run


@dataclass(frozen=True)
class Answers(Answered):
    attributes: np.ndarray
    """(photos, attributes). A refused photo's row is NaN."""
    matrix: AttributeMatrix
    refusals: dict[str, int]
    """By status, the number of photos."""
    unreadable: list[str]
    engine: str
    note: str


def ask_bundle(predictor: Predictor, examples: list[Example]) -> Answers:
    manifest = predictor.manifest
    truth = match_labels(examples, manifest.classes)
    probabilities, attributes, refused = [], [], []
    predictions = predictor.predict_many(example.path for example in examples)
    for p in track(predictions, "Predicting", len(examples)):
        probabilities.append([p.probabilities.get(name, np.nan) for name in manifest.classes])
        attributes.append([p.attributes.get(name, np.nan) for name in manifest.attributes])
        refused += [p] if p.label is None else []
    return Answers(
        truth=np.array(truth),
        probabilities=np.array(probabilities),
        attributes=np.array(attributes),
        matrix=AttributeMatrix(manifest.classes, manifest.attributes, manifest.attribute_matrix),
        refusals=dict(Counter(p.status for p in refused)),
        unreadable=[p.message for p in refused if p.status == "error"],
        engine=predictor.engine,
        note=manifest.note,
    )


def ask_run(run: Run, examples: list[Example]) -> Answers:
    matrix = run.matrix
    match_labels(examples, matrix.classes)  # before the photos are read, which takes long
    crops = run.crops(examples)
    outputs = run.outputs(crops)

    def with_refusals(rows: np.ndarray) -> np.ndarray:
        return np.pad(rows, [(0, len(crops.refused)), (0, 0)], constant_values=np.nan)

    in_order = crops.examples + [refusal.example for refusal in crops.refused]
    return Answers(
        truth=np.array(match_labels(in_order, matrix.classes)),
        probabilities=with_refusals(outputs["probabilities"]),
        attributes=with_refusals(outputs["attributes"]),
        matrix=matrix,
        refusals=dict(Counter(refusal.status for refusal in crops.refused)),
        unreadable=cache.unreadable(crops),
        engine="PyTorch FP32",
        note=run.note,
    )
