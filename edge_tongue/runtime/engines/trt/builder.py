"""From an ONNX graph to a TensorRT plan, in the way that each TensorRT version needs.

A graph states its own precision: FP16 by its types, INT8 by Q/DQ. From version 10 the network is
strongly typed, and TensorRT obeys the graph. Before that it picks each layer's type itself, among
those that the flags allow, so the layers that the graph keeps in FP32 are held there one by one.
"""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple

from ...errors import CheckFailed
from .gpu import logger

HALF = "fp16/"
"""Starts the name of each node that computes in FP16. TensorRT names a layer after its node."""

_WORKSPACE = 1 << 30  # the default is all of the GPU's memory, which on a Jetson is all there is
_WEAK_FLAGS = {"fp32": (), "fp16": ("FP16", "PREFER_PRECISION_CONSTRAINTS"), "int8": ("INT8",)}
# TensorRT 8.5 would load these libraries, about 1 GB. From 10 they are off by default.
_EXTERNAL_TACTICS = ("CUDNN", "CUBLAS", "CUBLAS_LT")


class Settings(NamedTuple):
    """All that is told to the builder, beside the graph."""

    network: str
    flags_on: tuple[str, ...]
    flags_off: tuple[str, ...] = ("TF32",)  # it is on by default, and has FP16's 10-bit fraction
    workspace: int = _WORKSPACE
    tactics_off: tuple[str, ...] = ()


def settings_for(trt: Any, precision: str) -> Settings:
    if hasattr(trt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED"):
        return Settings("STRONGLY_TYPED", ())
    return Settings("EXPLICIT_BATCH", _WEAK_FLAGS[precision], tactics_off=_EXTERNAL_TACTICS)


def build_plan(
    trt: Any, graph: bytes, settings: Settings, timings: bytes = b""
) -> tuple[bytes, bytes]:
    """The plan, and the timing cache ``timings`` with what this build measured added to it."""
    builder = trt.Builder(logger(trt))
    kind = getattr(trt.NetworkDefinitionCreationFlag, settings.network)
    network = builder.create_network(1 << int(kind))
    parser = trt.OnnxParser(network, logger(trt))  # it owns the weights until the build ends
    if not parser.parse(graph):
        faults = "; ".join(parser.get_error(index).desc() for index in range(parser.num_errors))
        raise CheckFailed(f"TensorRT {trt.__version__} cannot read the graph: {faults}")

    config = builder.create_builder_config()
    config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, settings.workspace)
    for flag in settings.flags_on:
        config.set_flag(getattr(trt.BuilderFlag, flag))
    for flag in settings.flags_off:
        config.clear_flag(getattr(trt.BuilderFlag, flag))
    if settings.tactics_off:
        unwanted = sum(1 << int(getattr(trt.TacticSource, name)) for name in settings.tactics_off)
        config.set_tactic_sources(config.get_tactic_sources() & ~unwanted)
        feature = trt.PreviewFeature.DISABLE_EXTERNAL_TACTIC_SOURCES_FOR_CORE_0805
        config.set_preview_feature(feature, True)
    if "FP16" in settings.flags_on:
        for layer in fp32_layers(trt, network):
            layer.precision = trt.float32
            for index in range(layer.num_outputs):
                layer.set_output_type(index, trt.float32)

    cache = _attach_timings(config, timings) or _attach_timings(config, b"")
    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise CheckFailed(
            f"TensorRT {trt.__version__} could not build the engine; its reason is above. If "
            "memory was short, close other programs and try again."
        )
    return bytes(plan), bytes(cache.serialize()) if cache else b""


def fp32_layers(trt: Any, network: Any) -> Iterator[Any]:
    """Those that are FP32 in the graph. Layers on masks, indices and pixels take no precision."""
    for layer in map(network.get_layer, range(network.num_layers)):
        inputs = map(layer.get_input, range(layer.num_inputs))
        outputs = map(layer.get_output, range(layer.num_outputs))
        floats = (t.dtype == trt.float32 for t in (*inputs, *outputs) if t is not None)
        if all(floats) and not layer.name.startswith(HALF):
            yield layer


def _attach_timings(config: Any, timings: bytes) -> Any:
    """The cache, or None if TensorRT refuses it."""
    cache = config.create_timing_cache(timings)
    return cache if cache and config.set_timing_cache(cache, False) else None
