"""Stratified k-fold cross-validation of a run's settings. Its fitted weights play no part."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from edge_tongue.data.cache.crops import Crops
from edge_tongue.data.example import Example, classes_of
from edge_tongue.data.labels.tasks import find_tasks
from edge_tongue.data.splits import assign_folds
from edge_tongue.evaluation.results import Plan
from edge_tongue.models.network import Network
from edge_tongue.progress import track
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.task import Task
from edge_tongue.training.data import TrainingData
from edge_tongue.training.loop import Trainer
from edge_tongue.training.workflow import fit_run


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


def cross_validate(
    run: Run, crops: Crops, groups: dict, plan: Plan, trainer: Trainer
) -> list[Predictions]:
    """The answers for each fold's photos, by a model that was trained on the other folds."""
    if isinstance(run.model, Network):
        raise InputError(f"Cross-validation is offered for chdnet and not for {run.name}.")
    examples = crops.requested
    tasks = [Task(task.name, task.classes) for task in find_tasks(examples)]
    numbers = np.array([groups[example.path] for example in examples])
    answers = []
    for held, seed in track(list(held_out_folds(examples, numbers, plan)), "Fitting each fold"):
        train, test = (
            [e for e, h in zip(examples, held, strict=True) if h == side] for side in (0, 1)
        )
        config = replace(run.model.config, seed=seed, contiguous=plan.contiguous)
        data = TrainingData(run.locator, crops.subset(train), crops.subset([]), groups)
        fitted = fit_run(type(run.model).create(config, tasks), train, data, trainer)
        answers.append(fitted.predict(crops.subset(test)))
    return answers
