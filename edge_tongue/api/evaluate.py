"""How well a run or a bundle does on labelled photos."""

from __future__ import annotations

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge_tongue.data.labels.read import SPLITS, Columns, Example, read_examples
from edge_tongue.evaluation.answers import Answers, ask_bundle, ask_run
from edge_tongue.evaluation.attributes import attribute_scores
from edge_tongue.evaluation.cross_validation import Plan
from edge_tongue.evaluation.detection import detections
from edge_tongue.evaluation.metrics import score
from edge_tongue.evaluation.overlap import Overlap, marked_overlap, overlap
from edge_tongue.evaluation.reliability import reliability
from edge_tongue.evaluation.results import CrossValidation, Evaluation, positive_class
from edge_tongue.report.destination import Destination, default_pages
from edge_tongue.runtime.bundle import MANIFEST
from edge_tongue.runtime.errors import InputError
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
        from edge_tongue.runs.run import Run

        run = Run.load(folder)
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
        positive = positive_class(predictor.manifest.classes, positive)
        answers = ask_bundle(predictor, examples)
    return _scored(answers, split, positive, marked_overlap(examples))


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
        from edge_tongue.api.cross_validate import cross_validate

        return cross_validate(run, select(examples, split or "all")[1], plan, positive)
    split, examples = select(examples, split)
    positive = positive_class(run.matrix.classes, positive)
    answers, seen = ask_run(run, examples), overlap(examples, run.examples)
    return replace(_scored(answers, split, positive, seen), trained_on=seen.train + seen.val)


def _scored(answers: Answers, split: str, positive: str | None, seen: Overlap) -> Evaluation:
    truth, matrix, unreadable = answers.truth, answers.matrix, answers.unreadable
    if len(unreadable) == len(truth):
        raise InputError(f"No photo can be read. {unreadable[0]} If they have moved, give DATA.")
    classes = matrix.classes
    found = detections([answers], classes, positive, len(truth))
    return Evaluation(
        **vars(score(truth, answers.answers, classes)),
        split=split,
        engine=answers.engine,
        trained_on=None,
        overlap=seen,
        refusals=answers.refusals,
        reliability=reliability(answers),
        attributes=attribute_scores(truth, answers.attributes, matrix.attributes, matrix.rows),
        positive=positive,
        detection=found,
        unreadable=unreadable,
        report=None,
        note=answers.note,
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
