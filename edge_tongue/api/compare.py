"""Several runs in one table, on photos that none of them was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from edge_tongue.compiler.gating import quick_graph
from edge_tongue.compiler.latency import in_onnx_runtime
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.data.example import Columns, Example, evenly_spaced
from edge_tongue.data.labels.read import read_examples, with_task_names
from edge_tongue.data.retakes import Retake
from edge_tongue.evaluation.answering import RunModel
from edge_tongue.evaluation.metrics import score
from edge_tongue.evaluation.overlap import overlap
from edge_tongue.evaluation.results import Plan
from edge_tongue.evaluation.retakes import RETAKEN_PHOTOS, changed_answers
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runs.folder import load_run
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.intervals import Estimate, paired_difference
from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.tools.display import table
from edge_tongue.runtime.tools.timing import hardware
from edge_tongue.training.cross_validation import cross_validate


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
        how = f"in {self.plan}" if self.plan else "that none of the runs was trained on"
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
        runs: Two or more run folders. Differences are from the first.
        data: Class folders or a label table. By default, the runs' own photos.
        folds: Compare by cross-validation, in the same folds for each run. Folds that
            ``evaluate`` has trained already are used as they are.
        seed: Seeds the folds.
        columns: How to read a label table.
    """
    if len(runs) < 2:
        raise InputError("Give two runs or more. `edge-tongue evaluate` scores one.")
    folders = list(map(Path, runs))
    loaded = list(map(load_run, folders))
    plan = Plan(folds, seed=seed) if folds is not None else None
    photos = _photos(loaded, Path(data) if data else None, columns, bool(plan))
    unseen = photos
    for run in loaded:
        unseen = overlap(unseen, run.known_photos)[1]
    if not (plan or unseen):
        raise InputError(
            "Each photo was used by one of the runs. Give new ones with --data, or use --folds 5."
        )

    names = list(photos[0].labels)
    tasks: dict[str, list[Row]] = {name: [] for name in names}
    first: dict[str, Predictions] = {}
    for folder, run, (ms, mb) in zip(folders, loaded, _costs(loaded), strict=True):
        own, model = [task.name for task in run.tasks], RunModel(run)
        if plan:
            answers = Predictions.joined(
                cross_validate(run, folder, with_task_names(photos, own), plan).tables
            )
        else:
            answers = model.answer(with_task_names(unseen, own)).predictions
        retaken = with_task_names(evenly_spaced(unseen, RETAKEN_PHOTOS), own)
        plain, booth, phone = (
            model.answer(retaken, r).predictions.by_task()
            for r in (None, Retake("booth"), Retake("phone"))
        )
        for name, task in zip(names, with_task_names(photos[:1], own)[0].labels, strict=True):
            known = answers.by_task()[task]
            if len(known.correct):
                scores, reference = score(known), first.setdefault(name, known)
                gain = (
                    paired_difference(known.correct.astype(int) - reference.correct)
                    if tasks[name]
                    else None
                )
                in_booth, by_phone = (
                    changed_answers(plain[task], after[task]) for after in (booth, phone)
                )
                tasks[name].append(
                    Row(
                        str(folder),
                        scores.accuracy,
                        scores.balanced_accuracy,
                        gain,
                        in_booth,
                        by_phone,
                        ms,
                        mb,
                    )
                )
    return Compared(
        len(photos if plan else unseen),
        plan,
        {n: rows for n, rows in tasks.items() if rows},
        hardware(),
    )


def _photos(
    runs: list[Run], data: Path | None, columns: Columns | None, by_subject: bool
) -> list[Example]:
    """With their labels for the tasks that all the runs have."""
    names = [[task.name for task in run.tasks] for run in runs]
    single = all(len(own) == 1 for own in names)
    shared = [name for name in names[0] if single or all(name in own for own in names)]
    if not shared:
        raise InputError("The runs have no task in common.")
    if data:
        examples = read_examples(data, columns, by_subject, shared)
    else:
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
    kept = [replace(e, labels={n: e.labels[n] for n in shared if n in e.labels}) for e in examples]
    return [example for example in kept if any(example.labels.values())]


def _costs(runs: list[Run]) -> list[tuple[float | None, float | None]]:
    """Each run's milliseconds and megabytes, from one interleaved timing."""
    exportable = {n: run for n, run in enumerate(runs) if not run.model.why_not_exportable()}
    graphs = [
        quick_graph(run, TARGETS["mobile"], load_recipe("mobile")) for run in exportable.values()
    ]
    costs = {
        n: (ms, graph.ByteSize() / 1e6)
        for n, graph, ms in zip(exportable, graphs, in_onnx_runtime(graphs), strict=True)
    }
    return [costs.get(number, (None, None)) for number in range(len(runs))]
