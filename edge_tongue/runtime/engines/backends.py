"""Opens a bundle's graphs in the engine that suits this machine."""

from __future__ import annotations

import logging

from ..bundle import Bundle
from ..errors import InputError
from ..locate import SplitLocator
from ..pipeline import Pipeline, SingleGraph, Staged
from ..stream import SingleGraphStepper, StagedStepper, Stepper
from .engine import Engine
from .ort import OrtEngine
from .trt.board import is_jetson
from .trt.fallback import first_that_works
from .trt.gpu import NoTensorRT, open_gpu
from .trt.loader import load_engine

log = logging.getLogger(__name__)

AUTO, TENSORRT, ONNXRUNTIME = BACKENDS = ("auto", "tensorrt", "onnxruntime")


def pick_backend(bundle: Bundle, wanted: str = AUTO) -> str:
    """``auto`` is TensorRT for a bundle that was made for it, where there is a GPU.

    A Jetson has one, so a library that is missing there is an error, and not a quiet fall back to
    its slow CPU.
    """
    if wanted not in BACKENDS:
        raise InputError(f"There is no engine {wanted}. Give one of: {', '.join(BACKENDS)}.")
    made_for_it = any(graph.form == TENSORRT for graph in bundle.manifest.graphs)
    if wanted == TENSORRT and not made_for_it:
        raise InputError(f"{bundle.folder} is not for TensorRT. Export with --target jetson.")
    if wanted == ONNXRUNTIME or not made_for_it:
        return ONNXRUNTIME
    try:
        open_gpu()
    except NoTensorRT as reason:
        if wanted == TENSORRT or is_jetson():
            raise
        log.info("ONNX Runtime will run this on the CPU, since %s", reason)
        return ONNXRUNTIME
    return TENSORRT


def open_engine(
    bundle: Bundle,
    role: str,
    precision: str | None = None,
    threads: int | None = None,
    backend: str = AUTO,
) -> Engine:
    graphs = bundle.manifest.find(role, precision)
    if not graphs:
        offered = ", ".join(bundle.manifest.precisions)
        raise InputError(f"{bundle.folder} has no {precision or role} graph. It has: {offered}.")
    if pick_backend(bundle, backend) == TENSORRT:
        return load_engine(open_gpu(), bundle, graphs[0])
    return OrtEngine(bundle.read(graphs[0].file), threads)


def open_locator(bundle: Bundle, threads: int | None = None, backend: str = AUTO) -> Engine | None:
    if not bundle.manifest.preprocessing.locate:
        return None
    locator = open_engine(bundle, "locate", None, threads, backend)
    if bundle.manifest.find("search"):
        return SplitLocator(open_engine(bundle, "search", None, threads, backend), locator)
    return locator


def open_stepper(bundle: Bundle, pipeline: Pipeline, threads: int | None, backend: str) -> Stepper:
    if isinstance(pipeline, Staged):
        return StagedStepper(open_engine(bundle, "track", None, threads, backend), pipeline)
    return SingleGraphStepper(open_engine(bundle, "stream", None, threads, backend))


def open_pipeline(
    bundle: Bundle, precision: str | None = None, threads: int | None = None, backend: str = AUTO
) -> Pipeline:
    """The single graph where there is one, so that Python answers exactly as the phone will.

    With no ``precision``, TensorRT takes the next one if the default's engine fails.
    """
    manifest = bundle.manifest
    wanted, backend = precision or manifest.precision, pick_backend(bundle, backend)
    if manifest.find("whole", wanted):
        return SingleGraph(open_engine(bundle, "whole", wanted, threads, backend))
    if backend == TENSORRT and not precision:
        classifier: Engine = first_that_works(open_gpu(), bundle)
    else:
        classifier = open_engine(bundle, "classify", wanted, threads, backend)
    return Staged(classifier, open_locator(bundle, threads, backend), manifest.preprocessing)
