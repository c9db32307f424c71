"""Labelled photos to a trained CHDNet."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import sklearn

from edge_tongue.data.audit.duplicates import find_copies
from edge_tongue.data.cache.crops import Crops
from edge_tongue.data.labels.attributes import AttributeMatrix, attribute_matrix, match_labels
from edge_tongue.data.labels.read import Columns, Example
from edge_tongue.data.splits import inseparable
from edge_tongue.data.synthetic.dataset import is_synthetic
from edge_tongue.evaluation.metrics import answers, score
from edge_tongue.models.chdnet.classifiers import CLASSIFIERS
from edge_tongue.models.chdnet.config import checked, checked_grid
from edge_tongue.models.chdnet.features import SIZE
from edge_tongue.models.chdnet.fit import Fitting, Grid, Labelled, check_size, fit_chdnet
from edge_tongue.models.chdnet.network import CHDNet, CHDNetConfig
from edge_tongue.progress import track
from edge_tongue.runs.run import RUN_FOLDER, Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.output import write_folder
from edge_tongue.training.data import prepare, split_examples
from edge_tongue.training.device import pick_device


@dataclass(frozen=True)
class TrainedCHDNet:
    run: Path
    classifier: str
    features: int
    chosen: dict[str, Any]
    """What the grid search chose, if there was one."""
    val_accuracy: float
    """Refused photos count as wrong."""
    val_balanced_accuracy: float
    val_refused_share: float
    seconds: float
    note: str

    def __str__(self) -> str:
        chosen = "".join(f", {name} {value:g}" for name, value in self.chosen.items())
        return (
            f"Wrote {self.run}: {self.classifier} on {self.features:,} features{chosen}; val "
            f"accuracy {self.val_accuracy:.1%}, balanced {self.val_balanced_accuracy:.1%} "
            f"({self.val_refused_share:.1%} refused), in {self.seconds:.0f} s.{labelled(self.note)}"
        )


def train_chdnet(
    data: str | PathLike[str],
    out: str | PathLike[str],
    *,
    classifier: str = CHDNetConfig.classifier,
    grid: Grid | None = None,
    contiguous: bool = False,
    columns: Columns | None = None,
    locate: bool = True,
    locator: str | PathLike[str] | None = None,
    seed: int = 0,
    device: str = "auto",
    force: bool = False,
    **settings: float | None,
) -> TrainedCHDNet:
    """Train on ``data`` (class folders or a label table), and write the run to ``out``.

    The options are those of ``edge-tongue train chdnet``. ``settings`` are the four parts, the
    paper's constants, ``cost`` and ``class_weight``; ``grid`` gives values to try for any of them.
    """
    started = time.perf_counter()
    config = _config(classifier, seed, settings, grid or {})
    fitting = Fitting(checked_grid(grid or {}), contiguous, str(pick_device(device)))

    def within_limit(examples: list[Example]) -> None:
        check_size(config, sum(example.split == "train" for example in examples))

    with write_folder(out, RUN_FOLDER, force) as folder:
        examples = split_examples(Path(data), columns or Columns(), seed, within_limit)
        within_limit(examples)
        classes = attribute_matrix(example.label for example in examples).classes
        photos = prepare(
            examples, classes, SIZE, locate, Path(locator) if locator else None, on_black=True
        )
        model, trials = fit_chdnet(
            replace(config, classes=len(classes)),
            _labelled(photos.train, classes),
            fitting,
            lambda points: track(points, "Searching the grid"),
        )
        training = {
            "seed": seed,
            **asdict(fitting),
            "trials": [asdict(trial) for trial in trials],
            "scikit_learn": sklearn.__version__,
            "left_out": photos.left_out,
        }
        run = Run(
            model,
            AttributeMatrix(classes, [], []),
            photos.preprocessing,
            photos.locator,
            examples,
            training,
            is_synthetic(examples),
        )
        refused = [refusal.example for refusal in photos.val.refused]
        truth = np.array(match_labels(photos.val.examples + refused, classes))
        val = score(truth, answers(run.probabilities(list(photos.val)), len(refused)), classes)
        run.save(folder)

    return TrainedCHDNet(
        run=Path(out),
        classifier=classifier,
        features=model.extractor.width,
        chosen={name: getattr(model.config, name) for name in fitting.grid},
        val_accuracy=val.accuracy.value,
        val_balanced_accuracy=val.balanced_accuracy.value,
        val_refused_share=val.refused_share,
        seconds=time.perf_counter() - started,
        note=run.note,
    )


def refit_chdnet(run: Run, photos: Labelled, seed: int, contiguous: bool) -> CHDNet:
    """A new model with the run's settings. What its grid chose is searched for again."""
    config = replace(run.model.config, classes=len(photos.classes), seed=seed)
    fitting = Fitting(run.training["grid"], contiguous, str(pick_device()))
    return fit_chdnet(config, photos, fitting)[0]


def _labelled(crops: Crops, classes: Sequence[str]) -> Labelled:
    labels = np.array(match_labels(crops.examples, classes))
    return Labelled(list(crops), labels, group_numbers(crops.examples), classes)


def group_numbers(examples: Sequence[Example]) -> np.ndarray:
    """A number a photo, shared by one subject's photos and by copies of one photo."""
    numbers = np.empty(len(examples), int)
    copies = find_copies(example.path for example in examples)
    for number, members in enumerate(inseparable(examples, copies)):
        numbers[members] = number
    return numbers


def _config(
    classifier: str, seed: int, settings: dict[str, float | None], grid: Grid
) -> CHDNetConfig:
    if classifier not in CLASSIFIERS:
        raise InputError(
            f"There is no classifier {classifier}. The classifiers are: {', '.join(CLASSIFIERS)}."
        )
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed must be from 0 to {2**32 - 1}, not {seed}.")
    given = {name: checked(name, value) for name, value in settings.items() if value is not None}
    kind = CLASSIFIERS[classifier]
    for name, taken in {"cost": kind.has_cost, "class_weight": kind.weighted}.items():
        if not taken and (name in given or name in grid):
            raise InputError(f"{classifier} has no {name.replace('_', ' ')} to set.")
    return CHDNetConfig(classifier=classifier, seed=seed, **given)
