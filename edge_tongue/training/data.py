"""What every classifier's training starts with: photos read, split, located and cropped."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from edge_tongue.data.audit.duplicates import copies_among, differently_labelled, find_copies
from edge_tongue.data.audit.fingerprints import SMALLEST_TO_LOCATE, Fingerprints
from edge_tongue.data.audit.problems import training_problem
from edge_tongue.data.cache.crops import Crops, Refusal, listed, unreadable
from edge_tongue.data.example import Columns, Example
from edge_tongue.data.labels.label_table import MissingPhotos
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.splits import (
    assign_splits,
    group_numbers,
    keeping_splits,
    leaking,
    split_without,
)
from edge_tongue.models.config import Config, NetworkConfig
from edge_tongue.models.locator.file import read_locator
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.pipeline import Preprocessing
from edge_tongue.runtime.text import listing

log = logging.getLogger(__name__)

_MARGIN = 5  # percent; tooth marks lie on the very edge, where a jittered box would cut them off
_LISTED = 20
_SEE_CHECK = "`edge-tongue check` shows them all."


@dataclass(frozen=True)
class TrainingData:
    locator: bytes | None
    train: Crops
    val: Crops
    groups: dict[Path, int]
    """A number for each photo, which one subject's photos and a photo's copies share."""

    @property
    def left_out(self) -> list[dict[str, Any]]:
        """The photos that gave no crop, for the run's record."""
        return [
            {"path": str(r.example.path), "status": r.status, "message": r.message}
            for r in self.train.refused + self.val.refused
        ]


def read_training_examples(
    data: Path, columns: Columns, skip_missing: bool
) -> tuple[list[Example], list[str]]:
    """The examples, and the names of the photos that are missing."""
    try:
        return read_examples(data, columns, by_subject=True), []
    except MissingPhotos as error:
        if not (skip_missing and error.examples):
            raise
        message = "Missing photos, left out and listed in run.json: %d.\n%s"
        log.warning(message, len(error.names), listed(error.names, _LISTED))
        return error.examples, error.names


def split_examples(
    examples: list[Example],
    seed: int,
    check_draft: Callable[[list[Example]], object],
    earlier: Sequence[Example] = (),
) -> list[Example]:
    """The examples that a model may be trained and judged on, each with its split.

    No subject is on two sides of it, and no photo, not even by a near duplicate. ``check_draft`` is
    shown a first split before any photo is read, so that what it refuses is refused at once. Photos
    of an ``earlier`` run keep their splits.
    """
    draft = assign_splits(examples, seed)
    _stop_at_problem(draft, [], locate=False)
    check_draft(draft)

    fingerprints = Fingerprints(example.path for example in examples)
    if fingerprints.faults:
        raise InputError(listed(list(fingerprints.faults.values())))
    examples = [replace(e, sha256=fingerprints.content(e.path)) for e in examples]
    copies = copies_among(fingerprints)
    _tell_of_copies(examples, copies)
    if earlier:
        examples = keeping_splits(examples, earlier, seed, copies)
    leaks = leaking(examples, copies)
    _tell_of_leaks(leaks)

    given = {example.split for example in examples if example not in leaks}
    if given != {None} and (lacking := [name for name in ("val", "test") if name not in given]):
        log.info("No %s photos are given: drawing them from train.", " or ".join(lacking))
    return split_without(examples, leaks, seed, copies)


def _tell_of_copies(examples: list[Example], copies: list[list[Path]]) -> None:
    if copies:
        log.info("Sets of duplicates, each kept on one side of the split: %d.", len(copies))
    if disputed := differently_labelled(examples, copies):
        photos = listing((example.path for example in disputed[0]), most=3)
        message = "Sets of duplicates with different labels: %d, such as %s. %s"
        log.warning(message, len(disputed), photos, _SEE_CHECK)


def _tell_of_leaks(leaks: dict[Example, Example]) -> None:
    if leaks:
        counts = Counter(example.split for example in leaks)
        first, held_out = next(iter(leaks.items()))
        log.warning(
            "Photos left out for sharing a subject with a held-out photo, or being a copy of one: "
            "%s, such as %s, which belongs with %s. %s",
            " and ".join(f"{count} of {split}" for split, count in sorted(counts.items())),
            *(first.path, held_out.path, _SEE_CHECK),
        )


def without_held_out(extra: list[Example], own: list[Example]) -> list[Example]:
    """Those of ``extra`` that are none of a run's ``own`` photos, nor a copy of one."""
    known = {example.path for example in own}
    for copies in find_copies(example.path for example in (*extra, *own)) if extra else ():
        if not known.isdisjoint(copies):
            known.update(copies)
    return [example for example in extra if example.path not in known]


def photo_groups(examples: list[Example]) -> dict[Path, int]:
    paths = [example.path for example in examples]
    return dict(zip(paths, group_numbers(examples, find_copies(paths)).tolist(), strict=True))


def prepare(
    examples: list[Example],
    config: Config,
    locator: str | PathLike[str] | None,
    earlier: Run | None = None,
) -> TrainingData:
    """Crop the train and val splits of ``examples``."""
    locate, margin = config.locate, 0 if config.on_black else _MARGIN
    preprocessing = Preprocessing(config.crop_size, locate, config.on_black and locate, margin)
    if locate and _cut_out_already([e for e in examples if e.split == "train"]):
        # The locator stays, or the model would later answer for any whole photo, of anything.
        log.info("Images under %d px are taken to be cut out already.", SMALLEST_TO_LOCATE)
        preprocessing = replace(preprocessing, whole_below=SMALLEST_TO_LOCATE)
    graph = read_locator(locator) if locate else None
    if earlier and not locator:  # its weights expect its own crops
        graph = earlier.locator

    def crops(split: str, regions: bool) -> Crops:
        return Crops([e for e in examples if e.split == split], preprocessing, graph, regions)

    groups = {} if isinstance(config, NetworkConfig) else photo_groups(examples)
    data = TrainingData(
        graph, crops("train", isinstance(config, NetworkConfig)), crops("val", False), groups
    )
    if faults := unreadable(data.train, data.val):
        raise InputError(listed(faults))
    refusals = data.train.refused + data.val.refused
    _tell_of_refusals(refusals)
    _stop_at_problem(examples, refusals, locate)
    log.info("%d photos to train on, %d to validate.", len(data.train), len(data.val))
    return data


def _cut_out_already(examples: list[Example]) -> bool:
    sample = [example.path for example in examples[:: max(1, len(examples) // 15)]]
    return Fingerprints(sample).mostly_small


def _stop_at_problem(examples: list[Example], refusals: list[Refusal], locate: bool) -> None:
    if fault := training_problem(examples, {r.example.path: r.message for r in refusals}, locate):
        raise InputError(fault)


def _tell_of_refusals(refusals: list[Refusal]) -> None:
    if refusals:
        lines = [f"  {r.example.path}: {r.status}: {r.message}" for r in refusals[:_LISTED]]
        log.warning(
            "Left out, and listed in run.json: %d photos.\n%s", len(refusals), "\n".join(lines)
        )
