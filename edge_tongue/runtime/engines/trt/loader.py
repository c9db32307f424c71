"""Gives a graph's engine, from the cache or newly built, and never one that fails its self-test."""

from __future__ import annotations

import logging

from ...bundle import Bundle
from ...errors import CheckFailed
from ...manifest import Graph
from ...stage_test import stage_test
from .builder import build_plan, settings_for
from .cache import Entry
from .engine import TrtEngine
from .gpu import Gpu

log = logging.getLogger(__name__)


def cache_key(gpu: Gpu, bundle: Bundle, graph: Graph) -> tuple[object, ...]:
    """All that the outcome of a build depends on."""
    checksum = bundle.manifest.checksums[graph.file]
    return checksum, gpu.identity, settings_for(gpu.trt, graph.precision)


def load_engine(gpu: Gpu, bundle: Bundle, graph: Graph) -> TrtEngine:
    settings = settings_for(gpu.trt, graph.precision)
    cached = Entry("plan", *cache_key(gpu, bundle, graph))
    plan = cached.read()
    if plan:
        try:
            return _tested(gpu, plan, bundle, graph)
        except CheckFailed as error:
            log.warning("The cached engine is of no use. %s", error)

    log.info("Building %s for %s. This is done once, and may take minutes.", graph.file, gpu.name)
    timings = Entry("timings", gpu.identity)
    with gpu.current():
        plan, measured = build_plan(gpu.trt, bundle.read(graph.file), settings, timings.read())
    engine = _tested(gpu, plan, bundle, graph)
    cached.write(plan)
    timings.write(measured)
    return engine


def _tested(gpu: Gpu, plan: bytes, bundle: Bundle, graph: Graph) -> TrtEngine:
    engine = TrtEngine(gpu, plan)
    try:
        stage_test(bundle, graph, engine)
    except BaseException:
        engine.close()
        raise
    return engine
