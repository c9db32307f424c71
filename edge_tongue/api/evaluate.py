"""How well a run or a bundle does on labelled photos."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from edge_tongue.data.cache.crops import unreadable
from edge_tongue.data.example import SPLITS, Columns, Example
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.evaluation.attributes import attribute_scores
from edge_tongue.evaluation.detection import detections, share
from edge_tongue.evaluation.metrics import score
from edge_tongue.evaluation.overlap import Overlap, marked_overlap, overlap
from edge_tongue.evaluation.reliability import reliability
from edge_tongue.evaluation.results import CrossValidation, Evaluation, Plan, positive_class
from edge_tongue.progress import track
from edge_tongue.report.destination import Destination, default_pages
from edge_tongue.runtime.bundle import MANIFEST
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.predictor import Predictor

if TYPE_CHECKING:
    from edge_tongue.runs.run import Run


def evaluate(
    model: str | PathLike[str],
    data: str | PathLike[str] | None = None,
    *,
    split: str | None = None,
    positive: str | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    contiguous: bool = False,
    seed: int = 0,
    report: str | PathLike[str] | bool | None = None,
    columns: Columns | None = None,
    force: bool = False,
) -> Evaluation | CrossValidation:
    """Score a run (by default on its own photos) or a bundle, which needs ``data``.

    ``split`` is ``train``, ``val``, ``test`` or ``all``. By default it is ``test`` if the photos
    have splits, and otherwise ``all``. ``positive`` is the class that sensitivity speaks of.

    With ``folds``, ``repeats`` or ``contiguous``, the run's settings are cross-validated instead,
    by default on all the photos.

    The report page goes into the run or beside the bundle, under a name that is free, unless
    ``report`` names a file or is False.
    """
    folder, plan = Path(model), _plan(folds, repeats, contiguous, seed)
    if not folder.is_dir():
        raise InputError(f"There is no run or bundle at {folder}.")
    destination = Destination.checked(report, force)
    source = Path(data) if data else None
    examples = read_examples(source, columns or Columns(), bool(plan)) if source else None

    result: Evaluation | CrossValidation
    if (folder / MANIFEST).exists():
        if plan:
            raise InputError(f"A bundle cannot be trained again. Cross-validate {folder}'s run.")
        if examples is None:
            raise InputError(
                f"A bundle keeps nothing of its photos. Give DATA to evaluate {folder} on."
            )
        result, training = _of_bundle(folder, examples, split, positive), {}
    else:
        # This needs PyTorch, which a bundle does not.
        from edge_tongue.runs.folder import load_run

        run = load_run(folder)
        result, training = _of_run(run, examples, split, positive, plan), run.training
    if report is False:
        return result

    html = _page(result, folder, source, training)
    words = [source.resolve().stem, result.kind] if source else [result.kind]
    return destination.write(html, result, default_pages(folder, *words))


def select(examples: list[Example], split: str | None) -> tuple[str, list[Example]]:
    """The split's name and its examples. By default, the ones that training is furthest from."""
    present = [name for name in SPLITS if any(example.split == name for example in examples)]
    split = split or (present[-1] if present else "all")
    if split not in (offered := [*present, "all"]):
        raise InputError(f"The photos have no split {split}. --split may be: {', '.join(offered)}.")
    return split, [example for example in examples if split in ("all", example.split)]


def _plan(folds: int | None, repeats: int | None, contiguous: bool, seed: int) -> Plan | None:
    if folds is None and repeats is None and not contiguous:
        return None
    if repeats is None:
        repeats = 1 if contiguous else Plan.repeats  # contiguous folds are the same every time
    return Plan(Plan.folds if folds is None else folds, repeats, contiguous, seed)


def _of_bundle(
    folder: Path, examples: list[Example], split: str | None, positive: str | None
) -> Evaluation:
    split, examples = select(examples, split)
    with Predictor(folder, threads=1) as predictor:
        tasks, labels = predictor.manifest.tasks, label_indices(examples, predictor.manifest.tasks)
        positive = positive_class(tasks[0].classes, positive)
        answers = list(
            track(predictor.predict_many(e.path for e in examples), "Predicting", len(examples))
        )
    ok = [answer for answer in answers if answer.status == "ok"]
    outputs = {
        n: np.array([list(getattr(a, n).values()) for a in ok])
        for n in ("probabilities", "attributes")
        if ok
    }
    predictions = Predictions.of(tasks, (answer.status for answer in answers), labels, outputs)
    faults = [answer.message for answer in answers if answer.status == "error"]
    seen = marked_overlap(examples)
    return _scored(
        predictions, split, positive, seen, faults, predictor.engine, predictor.manifest.note
    )


def _of_run(
    run: Run,
    examples: list[Example] | None,
    split: str | None,
    positive: str | None,
    plan: Plan | None,
) -> Evaluation | CrossValidation:
    if examples and split and not any(example.split for example in examples):
        own = {example.path: example.split for example in run.examples}
        examples = [replace(example, split=own.get(example.path)) for example in examples]
    examples = examples or run.examples
    if plan:
        return _cross_validated(run, select(examples, split or "all")[1], plan, positive)
    split, examples = select(examples, split)
    positive = positive_class(run.tasks[0].classes, positive)
    label_indices(examples, run.tasks)  # an unknown class is refused before the photos are read
    crops, seen = run.crops(examples), overlap(examples, run.examples)
    result = _scored(
        run.predict(crops), split, positive, seen, unreadable(crops), "PyTorch FP32", run.note
    )
    return replace(result, trained_on=seen.train + seen.val)


def _cross_validated(
    run: Run, examples: list[Example], plan: Plan, positive: str | None
) -> CrossValidation:
    from edge_tongue.training.checkpoint import Checkpoints
    from edge_tongue.training.cross_validation import cross_validate
    from edge_tongue.training.data import photo_groups
    from edge_tongue.training.distributed import join_processes
    from edge_tongue.training.loop import Trainer

    processes, crops, groups = join_processes("auto"), run.crops(examples), photo_groups(examples)
    folds = cross_validate(
        run, crops, groups, plan, Trainer(plan.seed, processes, Checkpoints(Path(), processes))
    )
    pooled, independent = Predictions.joined(folds), len(set(groups.values()))
    scores, positive = score(pooled), positive_class(pooled.tasks[0].classes, positive)
    accuracy = share(*independent * np.array([scores.accuracy.value, 1 - scores.accuracy.value]))
    found = detections(folds, positive, independent)
    return CrossValidation(
        plan,
        len(examples),
        independent,
        accuracy,
        scores.majority_baseline,
        scores.refused_share,
        positive,
        found,
        unreadable(crops),
        None,
        run.note,
    )


def _scored(
    answers: Predictions,
    split: str,
    positive: str | None,
    seen: Overlap,
    faults: list[str],
    engine: str,
    note: str,
) -> Evaluation:
    if len(faults) == len(answers):
        raise InputError(f"No photo can be read. {faults[0]} If they have moved, give DATA.")
    return Evaluation(
        **vars(score(answers)),
        split=split,
        engine=engine,
        trained_on=None,
        overlap=seen,
        refusals=dict(Counter(answers.status[~answers.answered].tolist())),
        reliability=reliability(answers),
        attributes=attribute_scores(answers),
        positive=positive,
        detection=detections([answers], positive, len(answers)),
        unreadable=faults,
        report=None,
        note=note,
    )


def _page(
    result: Evaluation | CrossValidation, model: Path, data: Path | None, training: dict[str, Any]
) -> str:
    # Matplotlib takes longer to import than a small evaluation takes to run.
    from edge_tongue.report import evaluation_plots
    from edge_tongue.report.pages import render
    from edge_tongue.report.roc_plot import roc_plot

    # Names alone: the page gets shown around, and a whole path can tell whose photos they are.
    return render(
        "evaluation.html",
        result=result,
        note=result.note,
        name=model.resolve().name,
        data=data.resolve().name if data else None,
        history=training.get("history"),
        kept=training.get("best_epoch"),
        draw=evaluation_plots,
        roc_plot=roc_plot,
    )
