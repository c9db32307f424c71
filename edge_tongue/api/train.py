"""Labelled photos to a trained run."""

import inspect
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import torch

from edge_tongue.data.example import Columns, Example
from edge_tongue.data.labels.tasks import find_tasks
from edge_tongue.evaluation.metrics import score
from edge_tongue.models.registry import MODELS
from edge_tongue.options import options_of
from edge_tongue.runs.folder import RUN_FOLDER, save_run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.task import Task
from edge_tongue.runtime.text import listing
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.data import prepare, split_examples
from edge_tongue.training.distributed import join_processes
from edge_tongue.training.loop import Trainer
from edge_tongue.training.workflow import fit_run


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
        return (
            f"Wrote {self.run}: {choices}val accuracy {accuracy} ({self.val_refused_share:.1%} "
            f"refused), in {self.seconds:.0f} s.{labelled(self.note)}"
        )


def train(
    model: str,
    data: str | PathLike[str],
    out: str | PathLike[str],
    *,
    columns: Columns | None = None,
    attributes: str | PathLike[str] | Sequence[str] | None = None,
    locator: str | PathLike[str] | None = None,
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
        locator: Your own locator, from ``train_locator``.
        device: ``auto``, ``cpu``, ``cuda``, ``cuda:N`` or ``mps``.
        force: Replace an earlier run at ``out``.
        settings: The fields of the model's config.
    """
    started, columns = time.perf_counter(), columns or Columns()
    if model not in MODELS:
        raise InputError(f"There is no model {model}. The models are: {', '.join(MODELS)}.")
    config = MODELS[model].config.of(**settings)
    tables = [fspath(attributes)] if isinstance(attributes, str | PathLike) else attributes or []
    processes = join_processes(device)
    trainer = Trainer(config.seed, processes, Checkpoints(Path(out), processes))

    def tasks_of(examples: list[Example]) -> list[Task]:
        config.check_photos(sum(example.split == "train" for example in examples))
        tasks = find_tasks(examples, tables, columns.encoding)
        if len(tasks) > 1 and not config.several_tasks:
            names = listing(task.name for task in tasks)
            raise InputError(f"{model} takes one task. Give one --label-column of {names}.")
        return (
            tasks
            if config.has_attributes
            else [replace(t, attributes=[], matrix=[]) for t in tasks]
        )

    with trainer.writing(out, RUN_FOLDER, force) as folder:
        examples = split_examples(Path(data), columns, config.seed, vet=tasks_of)
        # Each machine draws its own split, so one could train on another's test photos.
        if not processes.agrees_on([(e.sha256, e.labels, e.split) for e in examples]):
            raise InputError(
                "The machines differ in their photos, labels or splits. Give each the same "
                "data and --seed."
            )
        torch.manual_seed(config.seed)
        untrained = MODELS[model].load().create(config, tasks_of(examples))
        photos = prepare(examples, config, locator)
        run = fit_run(untrained, examples, photos, trainer)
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
        seconds=time.perf_counter() - started,
        note=run.note,
    )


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
