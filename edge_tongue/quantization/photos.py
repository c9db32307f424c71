"""The photos of an export: calibrate on ``train``, choose on ``val``, report on ``test``."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np

from edge_tongue.data.cache.crops import Crops, CropSet, listed, unreadable
from edge_tongue.data.example import Example
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.data.retakes import Retake
from edge_tongue.quantization.gate import Sample
from edge_tongue.quantization.recipe import Recipe
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.predictions import Predictions

log = logging.getLogger(__name__)

_MOST_DRAWS = 5  # retakes of one photo; more would tell little that is new


@dataclass(frozen=True)
class GatePhotos:
    calibration: Sequence[np.ndarray]
    val: Sample


def gate_photos(run: Run, recipe: Recipe) -> GatePhotos:
    rng = np.random.default_rng(0)
    train = run.split("train")
    train = [train[index] for index in rng.permutation(len(train))]
    count = min(recipe.int8.calibration_photos, max(len(train) // 2, 1))
    chosen = _taking_classes_in_turn(train)[:count]
    calibration, val = run.crops(chosen), run.crops(run.split("val"))

    missing = max(recipe.gate.min_photos - len(val), 0)
    taken = set(chosen)
    spare = run.crops([e for e in train if e not in taken][:missing], retake=Retake("booth"))
    allow_a_few_unreadable(calibration, val, spare)
    if not (len(calibration) and len(val)):
        raise InputError("None of the run's calibration photos, or of its val photos, gave a crop.")
    draws = range(1, min(math.ceil(missing / max(len(spare), 1)), _MOST_DRAWS))
    more = (run.crops(spare.examples, retake=Retake("booth", draw)) for draw in draws)
    top_up = list(islice(chain(spare, *more), missing))
    return GatePhotos(list(calibration), _sample(run, val, top_up))


def held_out(run: Run, photos: GatePhotos) -> Sample | None:
    """The test split, or None if it has no photo that gives a crop."""
    crops = run.crops(run.split("test"))
    allow_a_few_unreadable(crops, read_before=len(photos.calibration) + len(photos.val.reference))
    return _sample(run, crops, []) if len(crops) else None


def _sample(run: Run, crops: Crops, top_up: list[np.ndarray]) -> Sample:
    # Only a small split is topped up. A large one stays on disk.
    pixels: CropSet = [*crops, *top_up] if top_up else crops
    labels = label_indices(crops.requested + [Example(Path())] * len(top_up), run.tasks)
    status = crops.status + ["ok"] * len(top_up)
    # An unfamiliar crop is refused by the same FP32 check in every candidate.
    outputs = {"probabilities": run.outputs(pixels)["probabilities"]}
    return Sample(pixels, Predictions.of(run.tasks, status, labels, outputs))


def _taking_classes_in_turn(examples: list[Example]) -> list[Example]:
    """So that the ranges of a rare class's activations are seen too."""
    by_class: dict[str, list[Example]] = {}
    for example in examples:
        by_class.setdefault(example.label, []).append(example)
    return [example for turn in zip_longest(*by_class.values()) for example in turn if example]


def allow_a_few_unreadable(*parts: Crops, read_before: int = 0) -> None:
    """One photo that was lost since training must not cost the run its export."""
    faults = unreadable(*parts)
    if len(faults) > max((read_before + sum(map(len, parts))) / 10, 1):
        raise InputError(
            f"{listed(faults)}\nThis needs the run's photos. If they moved, give --data."
        )
    if faults:
        log.warning("These photos cannot be read, and count as refused:\n%s", listed(faults))
