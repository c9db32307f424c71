"""A run to a bundle that has been through the parity gate."""

import logging
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from edge_tongue.assets import BUILT_IN, WEIGHTS, model_folder
from edge_tongue.compiler import built_in
from edge_tongue.compiler.bundle_writer import BUNDLE_FOLDER, write_bundle
from edge_tongue.compiler.results import Exported, Measured
from edge_tongue.compiler.target import Target
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.report.destination import Destination, default_pages
from edge_tongue.report.identity import run_identity
from edge_tongue.report.language import check_language
from edge_tongue.report.pages import render
from edge_tongue.runs.search import newest_run
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import ONNXRUNTIME
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.output import write_folder
from edge_tongue.runtime.tools.benchmark import benchmark

if TYPE_CHECKING:
    from edge_tongue.runs.run import Run

log = logging.getLogger(__name__)

_TIMED_RUNS = 50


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
    lang: str = "en",
    force: bool = False,
) -> Exported:
    """Quantize a run, check it against FP32, and write a bundle.

    Raises ``CheckFailed``, and writes no bundle, if no candidate of ``precision`` passes the gate.

    Args:
        run: A run's folder, or ``signs``. By default, the newest under ``runs/``.
        target: ``jetson``, ``mobile`` or ``web``.
        out: The bundle's folder. By default, ``bundles/TARGET``.
        precision: ``auto``, ``int8``, ``fp16`` or ``fp32``.
        recipe: A TOML file of changes to the target's quantization recipe.
        data: Where the run's photos are now, if they have moved.
        ort: For ``mobile``, add ``model.ort``, for a reduced build of ONNX Runtime.
        web_runtime: For ``web``, onnxruntime-web's archive, where npm cannot fetch it.
        lang: The language of the report: ``en`` or ``zh``.
        force: Replace an earlier bundle at ``out``, and its report.
    """
    check_language(lang)
    device, out = _target(target, precision), Path(out or Path("bundles", target))
    source, trained = model_folder(run or _newest_run(target)), None
    if source != WEIGHTS:
        settings = load_recipe(target, Path(recipe) if recipe else None)
        trained = _exportable(source, target, Path(data) if data else None)
    elif recipe or data:
        raise InputError(f"{BUILT_IN} is quantized already. Leave out --recipe and --data.")

    with write_folder(out, BUNDLE_FOLDER, force) as folder:
        pack = device.prepare(ort=ort, web_runtime=web_runtime)
        if trained:
            from edge_tongue.compiler.gating import gate_run  # only a run needs PyTorch

            timer = device.timer(web_runtime=web_runtime)
            stages, manifest, measured = gate_run(trained, device, precision, settings, timer)
        else:
            (stages, manifest), measured = (
                built_in.load(source, device, precision),
                Measured("test"),
            )
        manifest = write_bundle(folder, device, replace(manifest, target=target), stages, pack)

    result = Exported(
        **vars(measured),
        bundle=out,
        target=target,
        precision=manifest.precision,
        verdict=manifest.verdicts[manifest.precision],
        benchmark=benchmark(Bundle(out), runs=_TIMED_RUNS, engine=ONNXRUNTIME),
        note=manifest.note,
        next_steps=device.finish(out),
    )
    if not trained:
        return result
    about = run_identity(trained, source)
    html = render("export.html", lang, about, export=result, manifest=manifest, run=trained)
    return Destination(None, force).write(html, result, default_pages(source, target))


def _newest_run(target: str) -> Path:
    try:
        return newest_run()
    except InputError as error:
        raise InputError(
            f"{error} For the built-in model, run: edge-tongue export {BUILT_IN} --target {target}"
        ) from error


def _exportable(source: Path, target: str, data: Path | None) -> Run:
    from edge_tongue.runs.folder import load_run

    log.info("Exporting the run %s.", source)
    run = load_run(source)
    if reason := run.model.why_not_exportable():
        raise InputError(f"The run {source} cannot be exported for {target}: {reason}.")
    return run.with_photos_in(data) if data else run


def _target(name: str, precision: str) -> Target:
    if name not in TARGETS:
        raise InputError(f"There is no target {name}. The targets are: {', '.join(TARGETS)}.")
    if precision not in (offered := ["auto", *TARGETS[name].methods]):
        raise InputError(f"There is no precision {precision}. {name} has: {', '.join(offered)}.")
    return TARGETS[name]
