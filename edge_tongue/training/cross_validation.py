"""Stratified k-fold cross-validation of a run's settings. Its fitted weights play no part."""

import io
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
import torch

from edge_tongue.data.cache.crops import unreadable
from edge_tongue.data.example import Example, classes_of
from edge_tongue.data.labels.tasks import find_tasks, with_known_matrices
from edge_tongue.data.splits import assign_folds, position
from edge_tongue.evaluation.results import Plan
from edge_tongue.models.network import Network
from edge_tongue.models.registry import MODELS
from edge_tongue.progress import track
from edge_tongue.runs.run import Run
from edge_tongue.runtime.bundle import checksum
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.output import write_atomically
from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.task import Task
from edge_tongue.training.calibration import calibrated
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.data import TrainingData, photo_groups
from edge_tongue.training.distributed import join_processes
from edge_tongue.training.loop import Trainer
from edge_tongue.training.workflow import fit_run

log = logging.getLogger(__name__)

_VAL_SHARE = 0.12


class Folds(NamedTuple):
    tables: list[Predictions]
    """For each fold, the answers of a model that was trained on the other folds."""
    examples: list[Example]
    """Of the tables' rows, in order."""
    groups: int
    unreadable: list[str]


def held_out_folds(
    examples: Sequence[Example], groups: np.ndarray, plan: Plan
) -> Iterator[tuple[np.ndarray, int]]:
    """For each fit, a mask of its held-out photos, and its seed."""
    if plan.folds > len(examples):
        raise InputError(f"{len(examples)} photos cannot fill {plan.folds} folds.")
    classes, rng = list(map(classes_of, examples)), np.random.default_rng(plan.seed)
    for _ in range(plan.repeats):
        *seeds, order = rng.integers(2**31, size=plan.folds + 1).tolist()
        folds = assign_folds(classes, groups, plan.folds, None if plan.contiguous else order)
        yield from ((folds == fold, seed) for fold, seed in enumerate(seeds))


def plan_for(run: Run, folds: int | None, repeats: int | None, contiguous: bool, seed: int) -> Plan:
    """A model that fits in seconds gets the CHDNet paper's ten repeats."""
    if repeats is None:
        repeats = 1 if contiguous or isinstance(run.model, Network) else 10
    return Plan(Plan.folds if folds is None else folds, repeats, contiguous, seed)


def cross_validate(run: Run, folder: Path, examples: list[Example], plan: Plan) -> Folds:
    """Train a model for each fold. The answers are kept in the run's ``folder``, for resuming."""
    if run.teacher or run.name not in MODELS:
        kind = (
            "a student, whose teacher has seen every fold" if run.teacher else "an imported model"
        )
        raise InputError(f"{folder} is {kind}. Only a run from `train` can be cross-validated.")
    if not (plan.contiguous or any(example.subject for example in examples)):
        log.info(
            "No subjects are given. If shots of one person follow each other, add --contiguous."
        )
    is_network, tasks = isinstance(run.model, Network), _tasks_for(run, examples)
    crops, groups = run.crops(examples, regions=is_network), photo_groups(examples)
    numbers = np.array([groups[example.path] for example in examples])
    processes = join_processes("auto")
    checkpoints = Checkpoints(
        folder.resolve().with_name(f"{folder.resolve().name}-folds"), processes
    )
    identity = repr(
        (
            run.model.config,
            tasks,
            crops.identity,
            crops.contents,
            [e.labels for e in examples],
            numbers.tolist(),
            plan.contiguous,
        )
    )

    def answer(held: np.ndarray, seed: int) -> Predictions:
        config = replace(run.model.config, seed=seed)
        config = (
            replace(config, contiguous=plan.contiguous) if hasattr(config, "contiguous") else config
        )
        rest = _with_val(
            [e for e, h in zip(examples, held, strict=True) if not h], groups, seed, is_network
        )
        train, val = (
            crops.subset([e for e in rest if e.split == split]) for split in ("train", "val")
        )
        config.check_photos(len(train))
        torch.manual_seed(seed)
        model, data = (
            type(run.model).create(config, tasks),
            TrainingData(run.locator, train, val, groups),
        )
        fitted = fit_run(model, rest, data, Trainer(seed, processes, checkpoints))
        checkpoints.discard()
        return (calibrated(fitted) if is_network else fitted).predict(
            crops.subset(list(compress(examples, held)))
        )

    rounds, tables = list(held_out_folds(examples, numbers, plan)), []
    for number, (held, seed) in enumerate(track(rounds, "Fitting each fold"), start=1):
        name = checksum(f"{identity} {seed}".encode() + held.tobytes())[:24]
        if is_network:
            log.info("Fold %d of %d.", number, len(rounds))
            tables.append(_kept(folder / f"fold-{name}.npz", tasks, partial(answer, held, seed)))
        else:
            tables.append(answer(held, seed))
    in_order = [example for held, _ in rounds for example in compress(examples, held)]
    return Folds(tables, in_order, len(set(groups.values())), unreadable(crops))


def _tasks_for(run: Run, examples: list[Example]) -> list[Task]:
    tasks = with_known_matrices(find_tasks(examples), run.tasks)
    if single := [task.classes[0] for task in tasks if len(task.classes) < 2]:
        raise InputError(f"Cross-validation needs two classes, and there is only {single[0]}.")
    return tasks if run.tasks[0].attributes else [Task(task.name, task.classes) for task in tasks]


def _with_val(
    examples: list[Example], groups: dict[Path, int], seed: int, needs_val: bool
) -> list[Example]:
    """A network sets some groups aside, to choose its epoch and to calibrate it."""
    numbers = sorted(
        {groups[e.path] for e in examples}, key=lambda group: position(str(group), seed)
    )
    val = set(numbers[: math.ceil(_VAL_SHARE * len(numbers))] if needs_val else ())
    return [replace(e, split="val" if groups[e.path] in val else "train") for e in examples]


def _kept(file: Path, tasks: list[Task], compute: Callable[[], Predictions]) -> Predictions:
    with suppress(OSError, ValueError, BadZipFile), np.load(file) as stored:
        return Predictions(tasks, **stored)
    answers = compute()
    columns = {name: value for name, value in vars(answers).items() if name != "tasks"}
    np.savez(packed := io.BytesIO(), **columns | {"status": answers.status.astype(str)})  # type: ignore[arg-type]
    try:
        write_atomically(file, packed.getvalue(), private=True)
    except OSError as error:
        log.warning("This fold cannot be kept in %s for resuming: %s.", file.parent, error.strerror)
    return answers
