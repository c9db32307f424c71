"""How well a run or a bundle does on labelled photos."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from edge_tongue.api.predict import Predictor
from edge_tongue.assets import model_folder
from edge_tongue.data.example import Columns, Example, evenly_spaced, select
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.labels.tasks import find_tasks
from edge_tongue.evaluation.answering import BundleModel, Model, RunModel
from edge_tongue.evaluation.mistakes import Mistake, find_mistakes
from edge_tongue.evaluation.overlap import marked_overlap, overlap
from edge_tongue.evaluation.results import Evaluation, Plan, evaluate_tasks, positive_classes
from edge_tongue.evaluation.retakes import RETAKEN_PHOTOS, measure_retakes
from edge_tongue.report import mistakes as mistake_files
from edge_tongue.report.destination import Destination, default_pages
from edge_tongue.report.identity import bundle_identity, run_identity
from edge_tongue.report.language import check_language
from edge_tongue.runs.search import is_run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.predictions import Predictions

if TYPE_CHECKING:
    from edge_tongue.runs.run import Run

Scored = tuple[Evaluation, list[Mistake]]


def evaluate(
    model: str | PathLike[str],
    data: str | PathLike[str] | None = None,
    *,
    split: str | None = None,
    unseen: bool = False,
    positive: str | None = None,
    retakes: int = RETAKEN_PHOTOS,
    folds: int | None = None,
    repeats: int | None = None,
    contiguous: bool = False,
    seed: int = 0,
    mistakes: str | PathLike[str] | None = None,
    report: str | PathLike[str] | bool | None = None,
    columns: Columns | None = None,
    lang: str = "en",
    force: bool = False,
) -> Evaluation:
    """Score a run or a bundle, or cross-validate a run's settings.

    Args:
        model: A run, a bundle or ``signs``.
        data: Class folders or a label table. By default, the run's own photos.
        split: ``train``, ``val``, ``test`` or ``all``. By default ``test`` if the photos have
            splits, but ``all`` with ``unseen`` or for a cross-validation.
        unseen: Score only the photos that training has not seen, nor their copies or subjects.
        positive: The class that sensitivity is of. By default, each class in turn.
        retakes: How many of the photos get simulated retakes. 0 leaves that section out.
        folds: Cross-validate in so many folds, by subject. It resumes if it is stopped.
        repeats: Cross-validate so many times. By default 10 for CHDNet, and 1 for a network.
        contiguous: Cross-validate with folds in file order.
        seed: Seeds the folds.
        mistakes: A .csv file for the wrong answers. A contact sheet is written beside it.
        report: The .html page to write, or False for none. By default it goes into the run or
            beside the bundle.
        columns: How to read a label table.
        lang: The language of the report and the contact sheet: ``en`` or ``zh``.
        force: Replace an earlier report or table of mistakes.
    """
    check_language(lang)
    folder, source = Path(model), Path(data) if data else None
    folded = folds is not None or repeats is not None or contiguous
    if folded and unseen:
        raise InputError(
            "Cross-validation trains new models on all the photos. Leave out --unseen."
        )
    destination = Destination.checked(report, force)
    if mistakes:
        mistake_files.check_destination(Path(mistakes), force)
    run = None
    if is_run(folder):
        from edge_tongue.runs.folder import load_run  # this needs PyTorch, which a bundle does not

        run = load_run(folder)
        about, names = run_identity(run, folder), [task.name for task in run.tasks]
        given = read_examples(source, columns, folded, names) if source else None
        split, examples = select(
            _with_own_splits(run, given, split), split or ("all" if folded or unseen else None)
        )
        if folded:
            from edge_tongue.training.cross_validation import plan_for

            result, wrong = _cross_validated(
                run, folder, examples, plan_for(run, folds, repeats, contiguous, seed), positive
            )
        else:
            result, wrong = _of_run(run, examples, unseen, positive, retakes)
    else:
        with Predictor(folder, threads=1) as predictor:
            if folded or unseen or not source:
                raise InputError(
                    f"{folder} is a bundle, which keeps nothing of its photos. Give DATA to "
                    "evaluate it on. "
                    "--unseen and cross-validation need its run."
                )
            about = bundle_identity(predictor.manifest, model)
            names = [task.name for task in predictor.manifest.tasks]
            split, examples = select(read_examples(source, columns, tasks=names), split)
            result, wrong = _scored(BundleModel(predictor), examples, positive, retakes)
        result = replace(result, overlap=marked_overlap(examples))
    result = replace(result, split=split, mistakes=Path(mistakes) if mistakes else None)
    if mistakes:
        mistake_files.write_mistakes(Path(mistakes), wrong, result, about, lang, force)
    if report is False:
        return result
    from edge_tongue.report.pages import render  # Matplotlib is slow to import

    html = render(
        "evaluation.html",
        lang,
        about,
        result=result,
        training=run.training if run else {},
        data=source and source.resolve().name,
        imported=bool(run and run.name == "imported"),
        only_unseen=unseen,
        has_subjects=any(example.subject for example in examples),
    )
    words = [source.resolve().stem] if source else []
    return destination.write(
        html,
        result,
        default_pages(model_folder(model), *words, result.plan.order if result.plan else split),
    )


def _with_own_splits(run: Run, given: list[Example] | None, split: str | None) -> list[Example]:
    """``--split`` of photos that come with no splits means the run's."""
    if given and split and not any(example.split for example in given):
        own = {example.path: example.split for example in run.examples}
        return [replace(example, split=own.get(example.path)) for example in given]
    return given or run.examples


def _of_run(
    run: Run, examples: list[Example], only_unseen: bool, positive: str | None, retakes: int
) -> Scored:
    seen, unseen = overlap(examples, run.known_photos)
    if only_unseen:
        if not (examples := unseen):
            raise InputError("Training has seen all of these photos, or their subjects.")
        seen, _ = overlap(examples, run.known_photos)
    result, wrong = _scored(RunModel(run), examples, positive, retakes)
    return replace(result, overlap=seen, trained_on=seen.train + seen.val), wrong


def _scored(model: Model, examples: list[Example], positive: str | None, retakes: int) -> Scored:
    positive_classes(model.tasks, positive)  # a wrong name is refused before the long work
    answers, unreadable = model.answer(examples)
    if len(unreadable) == len(examples):
        raise InputError(f"No photo can be read. {unreadable[0]} If they have moved, give DATA.")
    chosen = evenly_spaced(examples, retakes)
    retaken = (
        measure_retakes(lambda retake: model.answer(chosen, retake).predictions) if chosen else None
    )
    tasks = evaluate_tasks([answers], [example.person for example in examples], positive, retaken)
    first = vars(next(iter(tasks.values())))
    result = Evaluation(
        **first, tasks=tasks, split="", engine=model.engine, note=model.note, unreadable=unreadable
    )
    return result, find_mistakes(examples, answers)


def _cross_validated(
    run: Run, folder: Path, examples: list[Example], plan: Plan, positive: str | None
) -> Scored:
    from edge_tongue.training.cross_validation import cross_validate

    positive_classes(find_tasks(examples), positive)  # a wrong name is refused before training
    tables, in_order, groups, unreadable = cross_validate(run, folder, examples, plan)
    people = [example.person for example in in_order[: len(examples)]]
    tasks = evaluate_tasks(tables, people, positive, groups=groups)
    first = vars(next(iter(tasks.values())))
    result = Evaluation(
        **first,
        tasks=tasks,
        split="",
        engine=run.model.engine,
        note=run.note,
        unreadable=unreadable,
        plan=plan,
        groups=groups,
    )
    return result, find_mistakes(in_order, Predictions.joined(tables))
