"""What every classifier's training starts with: photos read, split, located and cropped."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from edge_tongue.data.attributes import match_labels
from edge_tongue.data.cache import Crops, listed, unreadable
from edge_tongue.data.dataset import Columns, Example, read_examples
from edge_tongue.data.splits import assign_splits
from edge_tongue.runtime.errors import GreyscalePhoto, InputError, PhotoError
from edge_tongue.runtime.ort_engine import OrtEngine
from edge_tongue.runtime.parallel import ordered_map
from edge_tongue.runtime.photos import decode
from edge_tongue.runtime.pipeline import Preprocessing
from edge_tongue.workflows.locator_file import read_locator

log = logging.getLogger(__name__)

_SMALLEST_TO_LOCATE = 96  # pixels on the longer side; smaller images are crops already
_MARGIN = 5  # percent; tooth marks lie on the very edge, where a jittered box would cut them off
_LISTED = 20


@dataclass(frozen=True)
class TrainingData:
    preprocessing: Preprocessing
    locator: bytes | None
    train: Crops
    val: Crops

    @property
    def left_out(self) -> list[dict[str, Any]]:
        """The photos that gave no crop, for the run's record."""
        return [
            {"path": str(r.example.path), "status": r.status, "message": r.message}
            for r in self.train.refused + self.val.refused
        ]


def split_examples(data: Path, columns: Columns, seed: int) -> list[Example]:
    """The examples of ``data`` that a model may be trained and judged on, each with its split."""
    return assign_splits(read_examples(data, columns), seed)


def prepare(
    examples: list[Example],
    classes: list[str],
    size: int,
    locate: bool,
    locator: Path | None,
    on_black: bool = False,
) -> TrainingData:
    """Crop the train and val splits of ``examples``. The test split is only checked to open."""
    if len(classes) < 2:
        raise InputError(f"Training needs two classes or more, and there is only {classes[0]}.")
    match_labels(examples, classes)
    preprocessing = Preprocessing(size, locate, on_black and locate, 0 if on_black else _MARGIN)
    if locate and _cut_out_already([e for e in examples if e.split == "train"]):
        # The locator stays, or the model would later answer for any whole photo, of anything.
        log.info("Images under %d px are taken to be cut out already.", _SMALLEST_TO_LOCATE)
        preprocessing = replace(preprocessing, whole_below=_SMALLEST_TO_LOCATE)
    graph = read_locator(locator) if locate else None
    engine = OrtEngine(graph, threads=1) if graph else None

    def crops(split: str, jitter: bool) -> Crops:
        return Crops([e for e in examples if e.split == split], preprocessing, engine, jitter)

    data = TrainingData(preprocessing, graph, crops("train", True), crops("val", False))
    test = [example for example in examples if example.split == "test"]
    if faults := unreadable(data.train, data.val) + list(filter(None, ordered_map(_fault, test))):
        raise InputError(listed(faults))
    _check_refusals(data, classes)
    log.info(
        "%d classes; %d photos to train on, %d to validate.",
        len(classes),
        len(data.train),
        len(data.val),
    )
    return data


def _fault(example: Example) -> str | None:
    try:
        decode(example.path, _SMALLEST_TO_LOCATE)
    except PhotoError as error:
        return None if isinstance(error, GreyscalePhoto) else str(error)
    return None


def _cut_out_already(examples: list[Example]) -> bool:
    def small(example: Example) -> bool:
        try:
            return max(decode(example.path, _SMALLEST_TO_LOCATE).size) < _SMALLEST_TO_LOCATE
        except PhotoError:
            return False  # reported with the rest, once all are read

    sample = examples[:: max(1, len(examples) // 15)]
    return 2 * sum(map(small, sample)) > len(sample)


def _check_refusals(data: TrainingData, classes: list[str]) -> None:
    left_out = data.left_out
    used = len(data.train) + len(data.val)
    hint = " If the images are cut out already, pass --no-locate." * data.preprocessing.locate
    if len(left_out) > used or not len(data.val):
        reasons = Counter(photo["message"] for photo in left_out).most_common(1)
        reason = f' The commonest reason: "{reasons[0][0]}"' if reasons else ""
        raise InputError(
            f"Only {len(data.train)} training and {len(data.val)} validation photos can be used, "
            f"of {used + len(left_out)}.{reason}{hint}"
        )
    if left_out:
        lines = [f"  {p['path']}: {p['status']}: {p['message']}" for p in left_out[:_LISTED]]
        log.warning(
            "Left out, and listed in run.json: %d photos.\n%s", len(left_out), "\n".join(lines)
        )
    if empty := set(classes) - {example.label for example in data.train.examples}:
        raise InputError(f"No usable training photo is labelled {', '.join(sorted(empty))}.{hint}")
