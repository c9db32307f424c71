"""Labelled photos to a trained run."""

import inspect
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from edge_tongue.data.example import Columns, Example
from edge_tongue.data.labels.tasks import (
    attribute_tables,
    chinese_names,
    find_tasks,
    with_known_matrices,
)
from edge_tongue.evaluation.metrics import score
from edge_tongue.models.decision import NEVER
from edge_tongue.models.registry import MODELS
from edge_tongue.options import options_of
from edge_tongue.runs.folder import RUN_FOLDER, load_run, save_run
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.task import Task
from edge_tongue.runtime.text import listing
from edge_tongue.training.calibration import calibrated
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.data import prepare, read_training_examples, split_examples
from edge_tongue.training.distributed import join_processes
from edge_tongue.training.loop import Trainer
from edge_tongue.training.workflow import fit_run

_SMALL_TEST = 100  # photos; the interval is then about ten points either way


@dataclass(frozen=True)
class Trained:
    run: Path
    best_epoch: int | None
    chosen: dict[str, Any]
    """What a grid search chose, if there was one."""
    val_accuracy: float
    """Of the first task, as is the next. Refused photos count as wrong."""
    val_balanced_accuracy: float
    val_refused_share: float
    tasks: dict[str, float]
    """By task, the accuracy on val."""
    test_photos: int
    missing: list[str]
    """The photos that ``skip_missing`` left out."""
    never_sure: list[str]
    """The tasks for which no threshold made the answers on val right often enough."""
    seconds: float
    note: str

    def __str__(self) -> str:
        chosen = {"epoch": self.best_epoch, **self.chosen}
        choices = "".join(
            f"{name} {value:g}, " for name, value in chosen.items() if value is not None
        )
        accuracy = f"{self.val_accuracy:.1%}, balanced {self.val_balanced_accuracy:.1%}"
        if len(self.tasks) > 1:
            accuracy = ", ".join(f"{share:.1%} for {name}" for name, share in self.tasks.items())
        advice = (
            f'\nEvery answer for {listing(self.never_sure)} will be "not sure": on retakes of val, '
            "no threshold gave 90% right answers with a margin. More photos may help."
        )
        folds = (
            f"\nThe test split has only {self.test_photos} photos, so its accuracy will be "
            "uncertain. "
            f"To use every photo, run: edge-tongue evaluate {self.run} --folds 5"
        )
        advice = advice * bool(self.never_sure) + folds * (self.test_photos < _SMALL_TEST)
        return (
            f"Wrote {self.run}: {choices}val accuracy {accuracy} ({self.val_refused_share:.1%} "
            f"refused), in {self.seconds:.0f} s.{labelled(self.note)}{advice}"
        )


def train(
    model: str,
    data: str | PathLike[str],
    out: str | PathLike[str],
    *,
    columns: Columns | None = None,
    attributes: str | PathLike[str] | Sequence[str] | None = None,
    chinese: Mapping[str, str] | None = None,
    locator: str | PathLike[str] | None = None,
    from_run: str | PathLike[str] | None = None,
    skip_missing: bool = False,
    device: str = "auto",
    force: bool = False,
    **settings: Any,
) -> Trained:
    """Train a model, and write its run.

    If it is stopped, the same call resumes from the last whole epoch. Under torchrun, call it in
    every process: they train one model, and the first writes it.

    Args:
        model: The name of a model, such as ``rwa`` or ``chdnet``.
        data: A folder of class folders, or a label table.
        out: The run folder to write.
        columns: How to read a label table.
        attributes: A class-by-attribute table. For several tasks, a list of ``TASK=FILE``.
        chinese: The Chinese for names of tasks and classes, which the page and the kits show.
        locator: Your own locator, from ``train_locator``.
        from_run: An earlier run to go on from. Its photos keep their splits.
        skip_missing: Train without the rows whose photos are not there, and list them.
        device: ``auto``, ``cpu``, ``cuda``, ``cuda:N`` or ``mps``.
        force: Replace an earlier run at ``out``.
        settings: The fields of the model's config.
    """
    started, columns = time.perf_counter(), columns or Columns()
    if model not in MODELS:
        raise InputError(f"There is no model {model}. The models are: {', '.join(MODELS)}.")
    earlier = _earlier_run(model, Path(from_run)) if from_run else None
    config = (
        earlier.model.config.continued(**settings)
        if earlier
        else MODELS[model].config.of(**settings)
    )
    tables = attribute_tables(attributes)
    processes = join_processes(device)
    trainer = Trainer(config.seed, processes, Checkpoints(Path(out), processes))

    def tasks_of(examples: list[Example]) -> list[Task]:
        config.check_photos(sum(example.split == "train" for example in examples))
        tasks = find_tasks(examples, tables, columns.encoding)
        if earlier and not tables:
            tasks = with_known_matrices(tasks, earlier.tasks)
        chinese_names(tasks, chinese)
        if len(tasks) > 1 and not config.several_tasks:
            names = listing(task.name for task in tasks)
            raise InputError(f"{model} takes one task. Give one --label-column of {names}.")
        return (
            tasks
            if config.has_attributes
            else [replace(t, attributes=[], matrix=[]) for t in tasks]
        )

    with trainer.writing(out, RUN_FOLDER, force) as folder:
        examples, missing = read_training_examples(Path(data), columns, skip_missing)
        examples = split_examples(
            examples, config.seed, tasks_of, earlier.known_photos if earlier else ()
        )
        # Each machine draws its own split, so one could train on another's test photos.
        if not processes.agrees_on([(e.sha256, e.labels, e.split) for e in examples]):
            raise InputError(
                "The machines differ in their photos, labels or splits. Give each the same "
                "data and --seed."
            )
        torch.manual_seed(config.seed)
        kind = MODELS[model].load()
        untrained = (kind if earlier else kind.create)(config, tasks_of(examples))
        photos = prepare(examples, config, locator, earlier)
        run = fit_run(untrained, examples, photos, trainer, earlier)
        run.training["missing"] = missing
        run = calibrated(
            replace(
                run,
                chinese=(earlier.chinese if earlier else {}) | chinese_names(run.tasks, chinese),
            )
        )
        save_run(run, folder)
    by_task = run.predict(photos.val).by_task()
    val = {name: score(answers) for name, answers in by_task.items() if len(answers.labelled)}
    first = next(iter(val.values()))
    return Trained(
        run=Path(out),
        best_epoch=run.training.get("best_epoch"),
        chosen=run.training.get("chosen", {}),
        val_accuracy=first.accuracy.value,
        val_balanced_accuracy=first.balanced_accuracy.value,
        val_refused_share=first.refused_share,
        tasks={name: scores.accuracy.value for name, scores in val.items()},
        test_photos=len(run.split("test")),
        missing=missing,
        never_sure=[
            t.name
            for t, least in zip(run.tasks, run.calibration[run.camera].thresholds, strict=True)
            if least == NEVER
        ],
        seconds=time.perf_counter() - started,
        note=run.note,
    )


def _earlier_run(model: str, folder: Path) -> Run:
    earlier = load_run(folder)
    if earlier.name != model or earlier.teacher:
        kind = (
            "a student. Go on from its teacher, and compress again"
            if earlier.teacher
            else f"not a run of {model}"
        )
        raise InputError(f"--from {folder} is {kind}.")
    return earlier


def _function_for(model: str) -> Callable[..., Trained]:
    """``train`` for one model, with the fields of its config as documented keyword arguments."""

    def function(*arguments: Any, **keywords: Any) -> Trained:
        return train(model, *arguments, **keywords)

    options, signature = options_of(MODELS[model].config), inspect.signature(train)
    added = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=o.default, annotation=o.type
        )
        for name, o in options.items()
    ]
    shared = list(signature.parameters.values())[1:-1]
    function.__signature__ = signature.replace(parameters=shared + added)  # type: ignore[attr-defined]
    lines = (inspect.getdoc(train) or "").splitlines()[1:-1]
    documented = [line for line in lines if not line.startswith("    model:")]
    documented += [f"    {name}: {option.metadata['help']}" for name, option in options.items()]
    function.__doc__ = "\n".join([MODELS[model].config.__doc__ or "", *documented])
    function.__name__ = function.__qualname__ = f"train_{model}"
    return function


train_rwa, train_chdnet = _function_for("rwa"), _function_for("chdnet")
