"""Labelled photos to a trained RWA."""

from __future__ import annotations

import time
from contextlib import nullcontext
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pywt
import torch

from edge_tongue.data.labels.attributes import AttributeMatrix, attribute_matrix, match_labels
from edge_tongue.data.labels.read import Columns, Example
from edge_tongue.data.synthetic.dataset import is_synthetic
from edge_tongue.models.rwa.backbone import create_backbone, fixed_size
from edge_tongue.models.rwa.network import RWA, RWAConfig
from edge_tongue.runs.run import RUN_FOLDER, Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.output import write_folder
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.data import prepare, split_examples
from edge_tongue.training.distributed import join_processes
from edge_tongue.training.loop import Trainer
from edge_tongue.training.objective import Supervised
from edge_tongue.training.recipes import RECIPES
from edge_tongue.training.validation import Validation


@dataclass(frozen=True)
class Trained:
    run: Path
    best_epoch: int
    val_accuracy: float
    """Refused photos count as wrong."""
    val_refused_share: float
    seconds: float
    note: str

    def __str__(self) -> str:
        return (
            f"Wrote {self.run}: epoch {self.best_epoch}, val accuracy {self.val_accuracy:.1%} "
            f"({self.val_refused_share:.1%} refused), in {self.seconds:.0f} s.{labelled(self.note)}"
        )


def train_rwa(
    data: str | PathLike[str],
    out: str | PathLike[str],
    *,
    attributes: str | PathLike[str] | None = None,
    columns: Columns | None = None,
    recipe: str = "default",
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    size: int = 224,
    backbone: str = RWAConfig.backbone,
    weights: str | PathLike[str] | None = None,
    from_scratch: bool = False,
    wavelet: str = RWAConfig.wavelet,
    wavelet_attention: bool = True,
    reshape_fusion: bool = True,
    attribute_head: bool = True,
    locate: bool = True,
    locator: str | PathLike[str] | None = None,
    seed: int = 0,
    device: str = "auto",
    force: bool = False,
) -> Trained:
    """Train on ``data`` (class folders or a label table), and write the run to ``out``.

    The options are those of ``edge-tongue train rwa``. Numbers left as None come from the recipe.
    If it is stopped, the same call goes on from the last whole epoch. Under torchrun, call it in
    every process: they train one model, and the first writes it.
    """
    started = time.perf_counter()
    given: dict[str, Any] = {"batch_size": batch_size, "learning_rate": learning_rate}
    _check(recipe, size, wavelet, seed, {"epochs": epochs, **given})
    plan = replace(RECIPES[recipe], **{k: v for k, v in given.items() if v is not None})
    processes = join_processes(device)
    checkpoints = Checkpoints(Path(out), processes)

    def matrix_of(examples: list[Example]) -> AttributeMatrix:
        return attribute_matrix(
            (e.label for e in examples),
            Path(attributes) if attributes else None,
            columns.encoding if columns else None,
        )

    with write_folder(out, RUN_FOLDER, force) if processes.is_main else nullcontext() as folder:
        examples = split_examples(Path(data), columns or Columns(), seed, vet=matrix_of)
        # Each machine draws its own split, so one could train on another's test photos.
        if not processes.agrees_on([(e.sha256, e.label, e.split) for e in examples]):
            raise InputError(
                "The machines differ in their photos, labels or splits. Give each the same "
                "data and --seed."
            )
        matrix = matrix_of(examples)
        if not attribute_head:
            matrix = AttributeMatrix(matrix.classes, [], [])
        config = RWAConfig(
            len(matrix.classes),
            len(matrix.attributes),
            backbone,
            wavelet_attention,
            reshape_fusion,
            wavelet,
        )
        torch.manual_seed(seed)
        pretrained = plan.pretrained and not from_scratch
        model = RWA(
            config, create_backbone(backbone, pretrained, Path(weights) if weights else None)
        )
        if fixed := fixed_size(backbone):
            if size != fixed:
                raise InputError(f"{backbone} takes only --size {fixed}.")
            plan = replace(plan, progressive=False)
        if attribute_head:
            model.matrix.copy_(torch.tensor(matrix.rows))

        photos = prepare(examples, matrix.classes, size, locate, Path(locator) if locator else None)
        labels = match_labels(photos.train.examples, matrix.classes)
        val = Validation(photos.val, match_labels(photos.val.examples, matrix.classes))
        trainer = Trainer(plan, epochs or plan.epochs(len(labels)), seed, processes, checkpoints)
        training = trainer.fit(Supervised(model, photos.train, labels, plan), val)
        training |= {"pretrained": pretrained or bool(weights), "left_out": photos.left_out}
        run = Run(
            model,
            matrix,
            photos.preprocessing,
            photos.locator,
            examples,
            training,
            is_synthetic(examples),
        )
        if folder:
            run.save(folder)
    checkpoints.discard()

    answered = len(photos.val) / len(run.split("val"))
    best, seconds = training["best_epoch"], time.perf_counter() - started
    accuracy = training["history"][best - 1]["val_accuracy"] * answered
    return Trained(Path(out), best, accuracy, 1 - answered, seconds, run.note)


def _check(
    recipe: str, size: int, wavelet: str, seed: int, positive: dict[str, float | None]
) -> None:
    if recipe not in RECIPES:
        raise InputError(f"There is no recipe {recipe}. The recipes are: {', '.join(RECIPES)}.")
    if size % 32 or not 64 <= size <= 1024:
        raise InputError(f"--size must be a multiple of 32 from 64 to 1024, not {size}.")
    if wavelet not in pywt.wavelist(kind="discrete"):
        raise InputError(f"PyWavelets has no discrete wavelet {wavelet}. Try haar, db2 or sym4.")
    if seed < 0:
        raise InputError(f"--seed must be 0 or more, not {seed}.")
    for name, value in positive.items():
        if value is not None and not value > 0:
            raise InputError(f"--{name.replace('_', '-')} must be above 0, not {value}.")
