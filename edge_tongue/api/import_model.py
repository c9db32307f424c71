"""Your own ONNX image classifier to a run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from edge_tongue.compiler.foreign import Normalization, read_classifier
from edge_tongue.data.example import Columns, Example, evenly_spaced
from edge_tongue.data.labels.class_names import class_key
from edge_tongue.data.labels.tasks import chinese_names, label_indices, task_names
from edge_tongue.data.synthetic.dataset import is_synthetic
from edge_tongue.evaluation.metrics import Scores, score
from edge_tongue.models.imported.config import ImportedConfig
from edge_tongue.models.imported.network import Imported
from edge_tongue.runs.folder import RUN_FOLDER, save_run
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.output import write_folder
from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.task import Task
from edge_tongue.runtime.text import listing
from edge_tongue.training.calibration import calibrated
from edge_tongue.training.data import prepare, read_training_examples, split_examples

_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_MOST_PHOTOS = 1000
_NEAR_CHANCE = 0.15  # of the way from chance to a perfect score


@dataclass(frozen=True)
class ImportedRun:
    run: Path
    size: int
    scores: Scores
    """On the train and val photos. The test photos are left for ``evaluate``."""
    near_chance: bool
    better_order: list[str] | None
    """An order of the classes with which the model would be clearly more accurate."""
    note: str

    def __str__(self) -> str:
        scores = self.scores
        lines = [
            f"Wrote {self.run}, for crops of {self.size} px.{labelled(self.note)}",
            f"On {scores.photos} train and val photos ({scores.refused_share:.1%} refused): "
            f"accuracy {scores.accuracy}, balanced {scores.balanced_accuracy}.",
            "A figure is fair only for photos that the model was not trained on.",
        ]
        if self.near_chance:
            lines.append(
                "This is near chance. The likely cause is the order of --classes, or the "
                "preprocessing: --mean, --std, --bgr or --no-locate."
            )
        if self.better_order:
            lines.append(f"It is more accurate with --classes {','.join(self.better_order)}")
        return "\n".join(lines)


def import_model(
    model: str | PathLike[str],
    data: str | PathLike[str],
    out: str | PathLike[str],
    *,
    classes: Sequence[str],
    mean: Sequence[float] | None = None,
    std: Sequence[float] | None = None,
    bgr: bool = False,
    size: int | None = None,
    locate: bool = True,
    camera: str = "any",
    chinese: Mapping[str, str] | None = None,
    locator: str | PathLike[str] | None = None,
    columns: Columns | None = None,
    seed: int = 0,
    force: bool = False,
) -> ImportedRun:
    """Make an ordinary run of an ONNX image classifier, and score it on labelled photos.

    Args:
        model: The .onnx file. It may give logits or probabilities, and have a weights file.
        data: Class folders or a label table. Quantization and ``sure`` are fitted on these photos.
        out: The run folder to write.
        classes: The names of the model's outputs, in order.
        mean: Red, green and blue, for pixels from 0 to 1. By default, ImageNet's. If any value of
            ``mean`` or ``std`` is above 1, both are for pixels from 0 to 255.
        std: As ``mean``. A model that takes uint8 pixels needs neither.
        bgr: Whether the model takes blue first, as OpenCV gives it.
        size: The side of its input. Needed only if the graph takes any size.
        locate: Crop to the tongue. Turn it off for a model of whole photos.
        camera: ``any``, or ``fixed`` for a booth with its own light.
        chinese: The Chinese for names of classes, which the page and the kits show.
        locator: Your own locator, from ``train_locator``.
        columns: How to read a label table.
        seed: Seeds the split, if the photos have none.
        force: Replace an earlier run at ``out``.
    """
    file, names = Path(model), [name.strip() for name in classes]
    if len(names) < 2 or not all(names) or len(set(map(class_key, names))) < len(names):
        raise InputError(f"--classes needs two or more different names, not {listing(names)}.")
    config = ImportedConfig.of(locate=locate, camera=camera, seed=seed)

    def task_of(examples: list[Example]) -> list[Task]:
        first, *others = task_names(examples)
        if others:
            raise InputError("An imported model has one task. Give one --label-column.")
        label_indices(examples, tasks := [Task(first, names)])
        chinese_names(tasks, chinese)
        return tasks

    with write_folder(Path(out), RUN_FOLDER, force) as folder:
        stage = read_classifier(file, len(names), _normalization(mean, std, bgr), size)
        config = replace(config, file=file.name, size=stage.size)
        examples, _ = read_training_examples(Path(data), columns or Columns(), False)
        examples = split_examples(examples, seed, task_of)
        photos, tasks = prepare(examples, config, locator), task_of(examples)
        run = Run(
            Imported(config, tasks, stage.graph),
            photos.train.preprocessing,
            photos.locator,
            examples,
            {"left_out": photos.left_out, "version": version("edge-tongue")},
            is_synthetic(examples),
            chinese=chinese_names(tasks, chinese),
        )
        sample = evenly_spaced(run.split("train") + run.split("val"), _MOST_PHOTOS)
        answers = run.predict(run.crops(sample))
        save_run(calibrated(run), folder)
    scores, chance = score(answers), 1 / len(set(answers.truth))
    balanced = scores.balanced_accuracy
    near_chance = balanced.low <= chance or balanced.value < chance + _NEAR_CHANCE * (1 - chance)
    return ImportedRun(Path(out), stage.size, scores, near_chance, _better_order(answers), run.note)


def _normalization(
    mean: Sequence[float] | None, std: Sequence[float] | None, bgr: bool
) -> Normalization:
    given = [*(mean or ()), *(std or ())]
    if any(values is not None and len(values) != 3 for values in (mean, std)):
        raise InputError("--mean and --std each need three numbers: red, green and blue.")
    if not all(map(math.isfinite, given)) or min(std or [1]) <= 0:
        raise InputError("--mean must be finite, and --std above 0.")
    if (mean is None) != (std is None):
        raise InputError("Give both --mean and --std, or neither for ImageNet's.")
    scale = 1 if max(given, default=0) > 1 else 255
    mean, std = (
        [scale * v for v in values] for values in ((mean, std) if mean and std else _IMAGENET)
    )
    return Normalization(mean, std, bgr)


def _better_order(answers: Predictions) -> list[str] | None:
    classes, known = answers.tasks[0].classes, answers[answers.answered]
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (known.answers, known.truth), 1)
    outputs, order = linear_sum_assignment(counts, maximize=True)
    best = counts[outputs, order].sum()
    clear = best - counts.trace() > 0.15 * len(known) and best > 1.2 * counts.sum(0).max()
    return [classes[index] for index in order] if clear else None
