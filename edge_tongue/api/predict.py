"""A photo in, an answer out, from a bundle or a run."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from edge_tongue.assets import model_folder
from edge_tongue.runs.search import is_run
from edge_tongue.runtime import predictor
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.manifest import Manifest
from edge_tongue.runtime.pipeline import Staged
from edge_tongue.runtime.stream import StagedStepper, Stepper


class Predictor(predictor.Predictor):
    """Runs a model. Load it once; it may then be called from any number of threads.

    Args:
        bundle: A folder that ``export`` wrote, ``signs``, or a run, which needs PyTorch.
        threads: How many one photo may use. By default, all cores.
        precision: ``int8``, ``fp16`` or ``fp32``, among those that the bundle has.
        engine: ``auto``, ``tensorrt`` or ``onnxruntime``.
    """

    def _open(
        self, bundle: str | PathLike[str], threads: int | None, precision: str | None, engine: str
    ) -> predictor.Opened:
        if not is_run(bundle):
            return super()._open(model_folder(bundle), threads, precision, engine)
        if precision not in (None, "fp32") or engine != "auto":
            raise InputError(f"{bundle} is a run, which is in FP32 and runs in PyTorch. Export it.")
        return open_run(bundle, threads)


def open_run(
    folder: str | PathLike[str], threads: int | None = None
) -> tuple[Manifest, Staged, Callable[[], Stepper]]:
    from edge_tongue.runs.folder import load_run  # this needs PyTorch, which a bundle does not
    from edge_tongue.runs.inference import TorchEngine, TorchTracker, manifest_of

    run = load_run(Path(folder))
    locator = OrtEngine(run.locator, threads) if run.locator else None
    stages = Staged(TorchEngine(run), locator, run.preprocessing)
    return manifest_of(run), stages, lambda: StagedStepper(TorchTracker(run), stages)
