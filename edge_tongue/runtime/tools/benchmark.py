"""Sets a bundle's models beside its FP32 reference: latency, memory, size and parity."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, field
from typing import Any, Sequence, Tuple, TypeVar

import numpy as np

from ..bundle import Bundle
from ..engines.backends import AUTO, open_locator, pick_backend
from ..engines.engine import Engine
from ..engines.trt import board
from ..engines.trt.engine import TrtEngine
from ..errors import CheckFailed, InputError, PhotoError
from ..intervals import Estimate
from ..outcomes import Outcome
from ..parallel import ordered_map
from ..pipeline import cut_out
from ..predictions import NO_CLASS, Closeness, Comparison, Outputs, Predictions, compare, stacked
from ..selftest import first_picture
from .footprint import footprint
from .timed_call import Opened, open_call
from .timing import WARM_UP, Latency, hardware, interleaved

Record = TypeVar("Record")
Model = Tuple[str, str]
"""A role and a precision."""

_REFERENCE = ("reference", "fp32")


@dataclass(frozen=True)
class Timing:
    name: str
    role: str
    """``reference`` or ``classify`` for the classifier alone; ``whole`` for pixels to answer."""
    precision: str
    engine: str
    latency_ms: Latency
    """Of the whole call, with any copies to and from a GPU."""
    size_mb: float
    load_ms: float
    peak_memory_mb: float | None
    gpu_ms: Latency | None = None
    """The GPU's own work in a call. Only for a classifier in TensorRT, as is the next."""
    gpu_memory_mb: float | None = None

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Timing:
        return _revived(cls, document, latency_ms=Latency, gpu_ms=Latency)


@dataclass(frozen=True)
class Benchmark:
    target: str
    model: str
    precision: str
    note: str
    """``synthetic demo`` for a model trained on drawn tongues."""
    hardware: str
    threads: int
    runs: int
    speedup: float | None
    """The reference's median time over that of the classifier at the default precision. None from
    an app, which has no reference, or if either failed."""
    timings: list[Timing]
    parity: dict[str, Comparison]
    """Each precision against the reference, on identical crops of the user's photos."""
    unreadable: list[str]
    """A message for each photo that could not be read."""
    power_mode: str | None = None
    """A Jetson's."""
    bundle: str = ""
    """The fingerprint of the bundle that was measured."""
    failed: list[str] = field(default_factory=list)
    """A message for each model that was left out, as its engine did not build or pass its test."""

    def check(self) -> None:
        """Raises if anything was left out. Commands call it once the figures are printed."""
        if faults := [*self.failed, *self.unreadable]:
            raise (CheckFailed if self.failed else InputError)("\n".join(faults))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Benchmark:
        """Raises KeyError, TypeError or AttributeError on a document of another shape."""
        timings = [Timing.from_dict(timing) for timing in document["timings"]]
        parity = {p: _comparison(values) for p, values in document["parity"].items()}
        return _revived(cls, {**document, "timings": timings, "parity": parity})


def _comparison(document: dict[str, Any]) -> Comparison:
    close = _revived(Closeness, document["closeness"], shift=Estimate, agreement=Estimate)
    tasks = {name: _comparison(task) for name, task in document.get("tasks", {}).items()}
    estimates = dict.fromkeys(("accuracy", "reference_accuracy", "accuracy_difference"), Estimate)
    return _revived(Comparison, {**document, "closeness": close, "tasks": tasks}, **estimates)


def _revived(kind: type[Record], document: dict[str, Any], **nested: type) -> Record:
    """Keys that ``kind`` has not are passed over: a device may say more."""
    known = {key: value for key, value in document.items() if key in kind.__annotations__}
    inner = {key: part(**known[key]) for key, part in nested.items() if known.get(key)}
    return kind(**{**known, **inner})


def benchmark(
    bundle: Bundle,
    photos: Sequence[os.PathLike[str]] = (),
    labels: np.ndarray | None = None,
    threads: int = 1,
    runs: int = 100,
    engine: str = AUTO,
) -> Benchmark:
    """Batch 1, after warm-up, interleaved. With ``photos``, parity is measured on them too.

    ``labels`` is as in ``Predictions``.
    """
    if threads < 1 or runs < 1:
        raise InputError("--threads and --runs must be at least 1.")
    manifest, backend = bundle.manifest, pick_backend(bundle, engine)
    opened, failed = _open_all(bundle, threads, backend)
    names = {model: _name(bundle, *model) for model in opened}
    by_name = interleaved({names[model]: call for model, (_, call) in opened.items()}, runs)
    latency = {model: by_name[name] for model, name in names.items()}
    engines = {model: engine for model, (engine, _) in opened.items() if model[0] != "whole"}
    on_gpu = _gpu_figures(engines, runs)
    timings = [
        Timing(
            name,
            role,
            precision,
            opened[role, precision][0].name,
            latency[role, precision],
            _size_mb(bundle, role, precision),
            **asdict(footprint(bundle, role, precision, threads, backend)),
            **on_gpu.get((role, precision), {}),
        )
        for (role, precision), name in names.items()
    ]
    reference, shipped = latency.get(_REFERENCE), latency.get(("classify", manifest.precision))
    # Parity needs the reference, and all that a whole pipeline does: a locator and a classifier.
    can_compare = photos and reference and any(role == "whole" for role, _ in opened)
    parity, unreadable = (
        _parity(bundle, engines, photos, labels, backend) if can_compare else ({}, [])
    )
    return Benchmark(
        manifest.target,
        manifest.model,
        manifest.precision,
        manifest.note,
        ", ".join(filter(None, [board.model(), hardware()])),
        threads,
        runs,
        round(reference.p50 / shipped.p50, 2) if reference and shipped else None,
        timings,
        parity,
        unreadable,
        board.power_mode(),
        bundle.fingerprint,
        failed,
    )


def _open_all(bundle: Bundle, threads: int, backend: str) -> tuple[dict[Model, Opened], list[str]]:
    """The models that work here, the reference first, and a message for each that does not."""
    opened, failed = {}, []

    def works(role: str, precision: str) -> bool:
        try:
            opened[role, precision] = open_call(bundle, role, precision, threads, backend)
        except CheckFailed as error:
            failed.append(f"{_name(bundle, role, precision)}: {error}")
        return (role, precision) in opened

    works(*_REFERENCE)
    default = bundle.manifest.precision
    if sound := [p for p in bundle.manifest.precisions if works("classify", p)]:
        works("whole", default if default in sound else sound[0])
    if not opened:
        raise CheckFailed("\n".join(failed))
    return opened, failed


def _name(bundle: Bundle, role: str, precision: str) -> str:
    if role != "whole":
        return f"{precision.upper()} {'classifier' if role == 'classify' else role}"
    height, width, _ = first_picture(bundle).shape
    instead = "" if precision == bundle.manifest.precision else f", in {precision.upper()}"
    return f"{width}x{height} pixels to answer{instead}"


def _gpu_figures(engines: dict[Model, Engine], runs: int) -> dict[Model, dict[str, Any]]:
    """In a pass of its own, so that reading the GPU's clock adds nothing to the whole calls."""
    on_gpu = {what: engine for what, engine in engines.items() if isinstance(engine, TrtEngine)}
    turns = [[engine.gpu_ms() for engine in on_gpu.values()] for _ in range(WARM_UP + runs)]
    return {
        what: {"gpu_ms": Latency.of(samples[WARM_UP:]), "gpu_memory_mb": engine.memory_mb}
        for (what, engine), samples in zip(on_gpu.items(), zip(*turns))
    }


def _size_mb(bundle: Bundle, role: str, precision: str) -> float:
    find = bundle.manifest.find
    stages = find("classify", precision)[:1] + find("search") + find("locate")
    graphs = find(role, precision)[:1] or stages
    return round(sum((bundle.folder / graph.file).stat().st_size for graph in graphs) / 1e6, 2)


def _parity(
    bundle: Bundle,
    engines: dict[Model, Engine],
    photos: Sequence[os.PathLike[str]],
    labels: np.ndarray | None,
    backend: str,
) -> tuple[dict[str, Comparison], list[str]]:
    preprocessing = bundle.manifest.preprocessing
    locator = open_locator(bundle, 1, backend)

    unreadable: list[str] = []

    def answer(path: os.PathLike[str]) -> tuple[str, list[Outputs]]:
        try:
            photo, located = cut_out(path, preprocessing, locator)
        except PhotoError as error:
            if type(error) is PhotoError:
                unreadable.append(str(error))
            return "error", []
        if located.outcome != Outcome.OK:
            return located.outcome.status, []
        inputs = {"crop": preprocessing.crop(photo.pixels, located)[None]}
        return "ok", [stacked([engine.run(inputs)]) for engine in engines.values()]

    status, outputs = zip(*ordered_map(answer, photos))
    if "ok" not in status:
        no_tongue = f"None of the {len(photos)} photos gave a tongue to compare on."
        raise InputError(" ".join([no_tongue, *unreadable[:1]]))
    tasks = bundle.manifest.tasks
    truth = np.full((len(photos), len(tasks)), NO_CLASS) if labels is None else labels
    reference, *others = (
        Predictions.of(tasks, status, truth, stacked(rows)) for rows in zip(*filter(None, outputs))
    )
    precisions = [precision for _, precision in engines][1:]
    return {p: compare(reference, other) for p, other in zip(precisions, others)}, unreadable
