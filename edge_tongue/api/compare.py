"""Several runs in one table, on photos that none of them was trained on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import onnx

from edge_tongue.api.predict import Predictor
from edge_tongue.compiler.gating import quick_graph
from edge_tongue.compiler.latency import in_onnx_runtime
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.data.example import Columns, Example, evenly_spaced
from edge_tongue.data.labels.class_names import class_key
from edge_tongue.data.labels.read import read_examples, with_task_names
from edge_tongue.data.retakes import Retake
from edge_tongue.evaluation.answering import BundleModel, Model, RunModel
from edge_tongue.evaluation.metrics import score
from edge_tongue.evaluation.overlap import overlap
from edge_tongue.evaluation.results import Plan
from edge_tongue.evaluation.retakes import RETAKEN_PHOTOS, changed_answers
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runs.folder import load_run
from edge_tongue.runs.run import Run
from edge_tongue.runs.search import is_run
from edge_tongue.runtime.engines.backends import ONNXRUNTIME
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.intervals import Estimate, paired_difference
from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.task import DEFAULT_TASK
from edge_tongue.runtime.text import listing
from edge_tongue.runtime.tools.display import table
from edge_tongue.runtime.tools.timing import hardware
from edge_tongue.training.cross_validation import cross_validate

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    """One run's figures for one task."""

    run: str
    accuracy: Estimate
    balanced_accuracy: Estimate
    difference: Estimate | None
    """Its accuracy minus the first run's, with a paired interval. None for the first run."""
    changed_same_booth: Estimate | None
    """The share of the run's answers that a simulated retake changes, as is the next."""
    changed_other_phone: Estimate | None
    latency_ms: float | None
    """Of the classifier as it would ship, on one thread here. None if it cannot be exported."""
    size_mb: float | None


@dataclass(frozen=True)
class Compared:
    photos: int
    plan: Plan | None
    tasks: dict[str, list[Row]]
    hardware: str

    def __str__(self) -> str:
        how = (
            f"in {self.plan}"
            if self.plan
            else "that none of the runs is known to have been trained on"
        )
        lines = [f"{self.photos} photos {how}. Intervals are 95%. Times are of {self.hardware}."]
        columns = {
            "accuracy": ".1%", "balanced": ".1%", "difference": "+.1%",
            "changed: booth": ".1%", "changed: phone": ".1%", "ms": ".2f", "MB": ".1f",
        }  # fmt: skip
        for task, rows in self.tasks.items():
            cells = [[task, *columns]]
            for r in rows:
                changed = (e and e.value for e in (r.changed_same_booth, r.changed_other_phone))
                values = (
                    r.accuracy,
                    r.balanced_accuracy.value,
                    r.difference,
                    *changed,
                    r.latency_ms,
                    r.size_mb,
                )
                cells.append(
                    [
                        r.run,
                        *(
                            "-" if v is None else format(v, spec)
                            for v, spec in zip(values, columns.values(), strict=True)
                        ),
                    ]
                )
            lines += ["", table(cells)]
        return "\n".join(lines)


def compare(
    runs: Sequence[str | PathLike[str]],
    data: str | PathLike[str] | None = None,
    *,
    folds: int | None = None,
    seed: int = 0,
    columns: Columns | None = None,
) -> Compared:
    """Compare runs by accuracy, stability on retakes, latency and size.

    Args:
        runs: Two or more runs. With ``data``, bundles and ``signs`` too. Differences are from
            the first.
        data: Class folders or a label table. By default, the runs' own photos.
        folds: Compare by cross-validation, in the same folds for each run. Folds that
            ``evaluate`` has trained already are used as they are.
        seed: Seeds the folds.
        columns: How to read a label table.
    """
    if len(runs) < 2:
        raise InputError("Give two runs or more. `edge-tongue evaluate` scores one.")
    plan = Plan(folds, seed=seed) if folds is not None else None
    entries = [_open(Path(name), needs_photos=bool(plan or not data)) for name in runs]
    photos = unseen = _photos(entries, Path(data) if data else None, columns, bool(plan))
    for entry in entries:
        if entry.run:
            unseen = overlap(unseen, entry.run.known_photos)[1]
        else:  # a bundle keeps no record of its photos, so the data's own splits must tell
            unseen = [example for example in unseen if example.split in (None, "test")]
    if not (plan or unseen):
        raise InputError(
            "Each photo was used by one of the runs. Give new ones with --data, or use --folds 5."
        )

    tasks: dict[str, list[Row]] = {}
    first: dict[str, Predictions] = {}
    for entry, cost in zip(entries, _costs(entries), strict=True):
        answers, changes = _answers(entry, photos, unseen, plan), _changes(entry, unseen)
        for name in photos[0].labels:
            own = name if name in answers else next(iter(answers))
            if len((known := answers[own]).correct):
                gains = known.correct.astype(int) - first.setdefault(name, known).correct
                gain, scores = paired_difference(gains) if name in tasks else None, score(known)
                figures = scores.accuracy, scores.balanced_accuracy, gain
                tasks.setdefault(name, []).append(
                    Row(str(entry.folder), *figures, *changes[own], *cost)
                )
    return Compared(len(photos if plan else unseen), plan, tasks, hardware())


@dataclass(frozen=True)
class _Entry:
    folder: Path
    model: Model
    run: Run | None
    graph: onnx.ModelProto | None
    """The classifier as it would ship. None if it cannot be exported."""

    @property
    def task_names(self) -> list[str]:
        return [task.name for task in self.model.tasks]


def _open(folder: Path, needs_photos: bool) -> _Entry:
    if is_run(folder):
        run, recipe = load_run(folder), load_recipe("mobile")
        fits = not run.model.why_not_exportable()
        return _Entry(
            folder,
            RunModel(run),
            run,
            quick_graph(run, TARGETS["mobile"], recipe) if fits else None,
        )
    predictor = Predictor(folder, threads=1, engine=ONNXRUNTIME)
    if needs_photos:
        raise InputError(
            f"{folder} keeps nothing of its photos. Give --data with photos that it has not seen, "
            "and leave out --folds."
        )
    (graph,) = predictor.manifest.find("classify", predictor.manifest.precision)
    classifier = onnx.load_from_string(predictor.bundle.read(graph.file))
    return _Entry(folder, BundleModel(predictor), None, classifier)


def _answers(
    entry: _Entry, photos: list[Example], unseen: list[Example], plan: Plan | None
) -> dict[str, Predictions]:
    if not (plan and entry.run):
        return entry.model.answer(with_task_names(unseen, entry.task_names)).predictions.by_task()
    folds = cross_validate(entry.run, entry.folder, with_task_names(photos, entry.task_names), plan)
    return Predictions.joined(folds.tables).by_task()


def _changes(
    entry: _Entry, unseen: list[Example]
) -> dict[str, tuple[Estimate | None, Estimate | None]]:
    """By task, the changed answers in the same booth and with another phone."""
    photos = with_task_names(evenly_spaced(unseen, RETAKEN_PHOTOS), entry.task_names)
    plain, booth, phone = (
        entry.model.answer(photos, retake).predictions.by_task()
        for retake in (None, Retake("booth"), Retake("phone"))
    )
    return {
        task: (changed_answers(before, booth[task]), changed_answers(before, phone[task]))
        for task, before in plain.items()
    }


def _photos(
    entries: list[_Entry], data: Path | None, columns: Columns | None, by_subject: bool
) -> list[Example]:
    """With their labels for the tasks that all the runs have."""
    names = [entry.task_names for entry in entries]
    # Class folders give their one task no name of its own.
    single = all(len(own) == 1 for own in names) and len({n for (n,) in names} - {DEFAULT_TASK}) < 2
    shared = [name for name in names[0] if single or all(name in own for own in names)]
    if not shared:
        raise InputError("The runs have no task in common.")
    if data:
        examples = read_examples(data, columns, by_subject, shared)
    else:
        runs = [entry.run for entry in entries if entry.run]
        own = (with_task_names(run.examples, shared) if single else run.examples for run in runs)
        by_photo: dict[object, Example] = {}
        for number, examples in enumerate(own):
            for index, example in enumerate(examples):
                key = example.sha256 or example.path
                # A run may hold exact copies, which count as they do in `evaluate`.
                by_photo.setdefault(
                    (key, index) if not number and key in by_photo else key, example
                )
        examples = list(by_photo.values())
    known = {name: _shared_classes(entries, name) for name in shared}
    given = {(name, label) for e in examples for name in shared if (label := e.labels.get(name))}
    if lacking := {(name, label) for name, label in given if class_key(label) not in known[name]}:
        log.warning(
            "Classes that not every run has are left out: %s.",
            listing(sorted(label for _, label in lacking)),
        )
    kept = [
        replace(
            e,
            labels={
                n: None if (n, label) in lacking else label
                for n, label in e.labels.items()
                if n in shared
            },
        )
        for e in examples
    ]
    return [example for example in kept if any(example.labels.values())]


def _shared_classes(entries: list[_Entry], name: str) -> set[str]:
    tasks = (
        task
        for entry in entries
        for task in entry.model.tasks
        if task.name == name or len(entry.model.tasks) == 1
    )
    return set.intersection(*(set(map(class_key, task.classes)) for task in tasks))


def _costs(entries: list[_Entry]) -> list[tuple[float | None, float | None]]:
    """Each one's milliseconds and megabytes, from one interleaved timing."""
    times = iter(in_onnx_runtime([entry.graph for entry in entries if entry.graph]))
    return [(next(times), e.graph.ByteSize() / 1e6) if e.graph else (None, None) for e in entries]
