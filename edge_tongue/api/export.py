"""A run to a bundle that has been through the parity gate."""

from __future__ import annotations

import logging
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path

import onnx

from edge_tongue.compiler.bundle_writer import write_bundle
from edge_tongue.compiler.gating import float_graphs, through_the_gate
from edge_tongue.compiler.target import Stages, Target
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.quantization.gate import Parity, rules_out_loss, verdict
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.quantization.photos import gate_photos, held_out
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.quantization.search import Trial, measure
from edge_tongue.report.destination import Destination, default_pages
from edge_tongue.report.pages import render
from edge_tongue.runs.folder import load_run, newest_run
from edge_tongue.runtime.bundle import MANIFEST_CHECKSUM, Bundle
from edge_tongue.runtime.engines.backends import ONNXRUNTIME
from edge_tongue.runtime.errors import CheckFailed, InputError
from edge_tongue.runtime.manifest import Manifest
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.output import FolderKind, write_folder
from edge_tongue.runtime.predictions import Comparison, compare
from edge_tongue.runtime.tools.benchmark import Benchmark, benchmark

log = logging.getLogger(__name__)

_TIMED_RUNS = 50


@dataclass(frozen=True)
class Exported:
    bundle: Path
    report: Path | None
    target: str
    precision: str
    verdict: str
    split: str
    """Where ``parity`` was measured: ``test``, or ``val`` for a run with no test split."""
    parity: dict[str, Parity]
    """By precision, for each that was shipped."""
    trials: list[Trial]
    """Every candidate that the gate saw, on ``val``."""
    layer_errors: dict[str, dict[str, float]]
    """By precision and layer, worst first: the mean shift when that layer alone is converted."""
    beside_teacher: Comparison | None
    """For a student, on ``split``."""
    benchmark: Benchmark
    note: str
    next_steps: str

    def __str__(self) -> str:
        lines = [
            f"Wrote {self.bundle} in {self.precision.upper()}: {self.verdict}.{labelled(self.note)}"
        ]
        tasks = self.parity[self.precision].tasks
        for name, parity in tasks.items():
            if parity.fp32 and parity.shipped:
                photos, refused = parity.fp32.photos, parity.fp32.refused_share
                named = f" of {name}" * (len(tasks) > 1)
                lines += [
                    f"On {photos} {self.split} photos{named} ({refused:.1%} refused):",
                    f"  accuracy {parity.shipped.accuracy}; FP32 {parity.fp32.accuracy}",
                    f"  same top class {parity.closeness.agreement}",
                    f"  mean shift {parity.closeness.shift:.4f}",
                ]
            if self.beside_teacher and (pair := self.beside_teacher.tasks[name]).accuracy:
                lines.append(
                    f"  its teacher {pair.reference_accuracy}; "
                    f"difference {pair.accuracy_difference:+.1%}"
                )
        lines += [f"Report: {self.report}"] * bool(self.report)
        return "\n".join(lines + self.next_steps.splitlines())


def export(
    run: str | PathLike[str] | None = None,
    *,
    target: str,
    out: str | PathLike[str] | None = None,
    precision: str = "auto",
    recipe: str | PathLike[str] | None = None,
    data: str | PathLike[str] | None = None,
    ort: bool = False,
    web_runtime: str | PathLike[str] | None = None,
    force: bool = False,
) -> Exported:
    """Export ``run``, by default the newest under ``runs/``, to ``out`` or ``bundles/TARGET``.

    Raises ``CheckFailed``, and writes no bundle, if no candidate of ``precision`` passes the gate.
    ``recipe`` is a TOML file of changes to the target's recipe. ``data`` says where the run's
    photos are now, if they have moved. ``ort`` adds ``model.ort`` to a mobile bundle.
    ``web_runtime`` is onnxruntime-web's archive, for a web bundle where npm cannot fetch it.
    """
    device = _target(target, precision)
    settings = load_recipe(target, Path(recipe) if recipe else None)
    source, out = Path(run or newest_run()), Path(out or Path("bundles", target))
    log.info("Exporting the run %s.", source)
    trained = load_run(source)
    if reason := trained.model.why_not_exportable():
        raise InputError(f"The run {source} cannot be exported for {target}: {reason}.")
    if data:
        trained = trained.with_photos_in(Path(data))

    with write_folder(out, FolderKind(MANIFEST_CHECKSUM, private=False), force) as folder:
        pack = device.prepare(ort=ort, web_runtime=web_runtime)
        fp32, reference = float_graphs(trained.model, trained.preprocessing.size, device)
        locator = device.lower(onnx.load_from_string(trained.locator)) if trained.locator else None

        photos = gate_photos(trained, settings)
        test = held_out(trained, photos)
        passed, trials = through_the_gate(fp32, device, precision, photos, settings)
        split, sample = ("test", test) if test else ("val", photos.val)
        parity = {p: measure(candidate, sample, settings.gate) for p, candidate in passed.items()}
        _refuse_real_misses(parity, split)
        precision = next(iter(passed))
        harms = {t.precision: t.harm for t in trials} | {p: c.harm() for p, c in passed.items()}
        beside_teacher = None
        if teacher := trained.teacher:
            crops = trained.crops(trained.split(split))
            student = trained.predict(crops, run_graph(passed[precision].on_cpu, crops))
            beside_teacher = compare(teacher.predict(teacher.crops(crops.requested)), student)
        teacher_kept = not beside_teacher or all(
            rules_out_loss(task, settings.gate) for task in beside_teacher.tasks.values()
        )
        verdicts = {p: verdict(parity[p], teacher_kept) for p in passed}
        manifest = Manifest(
            target=target,
            model=trained.name,
            tasks=trained.tasks,
            preprocessing=trained.preprocessing,
            precision=precision,
            graphs=[],
            synthetic=trained.synthetic,
            parity={
                p: {"verdict": verdicts[p], "split": split, "float_layers": c.float_layers}
                | asdict(parity[p])
                for p, c in passed.items()
            },
        )
        classifiers = {p: candidate.graph for p, candidate in passed.items()}
        write_bundle(folder, device, manifest, Stages(locator, classifiers, fp32, reference), pack)

    result = Exported(
        bundle=out,
        report=None,
        target=target,
        precision=manifest.precision,
        verdict=verdicts[manifest.precision],
        split=split,
        parity=parity,
        trials=trials,
        layer_errors={precision: harm for precision, harm in harms.items() if harm},
        beside_teacher=beside_teacher,
        benchmark=benchmark(Bundle(out), runs=_TIMED_RUNS, engine=ONNXRUNTIME),
        note=trained.note,
        next_steps=device.finish(out),
    )
    html = render("export.html", result.note, export=result, manifest=manifest, run=trained)
    return Destination(None, force).write(html, result, default_pages(source, target))


def _refuse_real_misses(parity: dict[str, Parity], split: str) -> None:
    """Another candidate is not tried, because the test split must choose nothing."""
    for precision, measured in parity.items():
        if any(check.ruled_out for check in measured.checks):
            raise CheckFailed(
                f"{precision.upper()} passed the gate on val, but missed on {split} by more than "
                f"chance explains: {'; '.join(measured.failures)}.\nNo bundle was written. Export "
                "with --precision fp32, or add val photos that are like the test photos."
            )


def _target(name: str, precision: str) -> Target:
    if name not in TARGETS:
        raise InputError(f"There is no target {name}. The targets are: {', '.join(TARGETS)}.")
    if precision not in (offered := ["auto", *TARGETS[name].methods]):
        raise InputError(f"There is no precision {precision}. {name} has: {', '.join(offered)}.")
    return TARGETS[name]
