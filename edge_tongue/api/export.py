"""A run to a bundle that has been through the parity gate."""

import logging
from dataclasses import replace
from os import PathLike
from pathlib import Path

from edge_tongue.compiler.bundle_writer import BUNDLE_FOLDER, write_bundle
from edge_tongue.compiler.results import Exported
from edge_tongue.compiler.target import Target
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.report.destination import Destination, default_pages
from edge_tongue.report.pages import render
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import ONNXRUNTIME
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.output import write_folder
from edge_tongue.runtime.tools.benchmark import benchmark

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
    force: bool = False,
) -> Exported:
    """Quantize a run, check it against FP32, and write a bundle.

    Raises ``CheckFailed``, and writes no bundle, if no candidate of ``precision`` passes the gate.

    Args:
        run: The run's folder. By default, the newest under ``runs/``.
        target: ``jetson``, ``mobile`` or ``web``.
        out: The bundle's folder. By default, ``bundles/TARGET``.
        precision: ``auto``, ``int8``, ``fp16`` or ``fp32``.
        recipe: A TOML file of changes to the target's quantization recipe.
        data: Where the run's photos are now, if they have moved.
        ort: For ``mobile``, add ``model.ort``, for a reduced build of ONNX Runtime.
        web_runtime: For ``web``, onnxruntime-web's archive, where npm cannot fetch it.
        force: Replace an earlier bundle at ``out``, and its report.
    """
    from edge_tongue.compiler.gating import gate_run
    from edge_tongue.runs.folder import load_run, newest_run

    device = _target(target, precision)
    settings = load_recipe(target, Path(recipe) if recipe else None)
    source, out = Path(run or newest_run()), Path(out or Path("bundles", target))
    log.info("Exporting the run %s.", source)
    trained = load_run(source)
    if reason := trained.model.why_not_exportable():
        raise InputError(f"The run {source} cannot be exported for {target}: {reason}.")
    if data:
        trained = trained.with_photos_in(Path(data))

    with write_folder(out, BUNDLE_FOLDER, force) as folder:
        pack = device.prepare(ort=ort, web_runtime=web_runtime)
        stages, manifest, measured = gate_run(
            trained, device, precision, settings, device.timer(web_runtime=web_runtime)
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
    html = render("export.html", result.note, export=result, manifest=manifest, run=trained)
    return Destination(None, force).write(html, result, default_pages(source, target))


def _target(name: str, precision: str) -> Target:
    if name not in TARGETS:
        raise InputError(f"There is no target {name}. The targets are: {', '.join(TARGETS)}.")
    if precision not in (offered := ["auto", *TARGETS[name].methods]):
        raise InputError(f"There is no precision {precision}. {name} has: {', '.join(offered)}.")
    return TARGETS[name]
