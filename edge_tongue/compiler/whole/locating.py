"""Locating and cropping in ONNX: what ``runtime/pipeline.py`` and ``locate.py`` do in NumPy."""

from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto

from edge_tongue.compiler.passes.split import split
from edge_tongue.compiler.whole import resample
from edge_tongue.compiler.whole.builder import Builder
from edge_tongue.runtime.locate import COLOUR_VIEW, GREYEST, PASSES
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.pipeline import Preprocessing


class Found(NamedTuple):
    """The names of values. All are int64, but for ``crop`` and ``mask``."""

    status: str
    box: str
    crop: str
    mask: str
    window: str
    next_window: str
    """Zeros if there is no tongue."""


def locate_and_crop(
    g: Builder,
    locator: onnx.ModelProto | None,
    preprocessing: Preprocessing,
    start: str | None = None,
) -> Found:
    """In the graph's input ``image``. The search begins at ``start``, unless it is zeros."""
    frame = g("Gather", g("Shape", "image"), [1, 0])
    if not (locator and preprocessing.whole_below):
        return Found(*_cut_out(g, locator, frame, preprocessing, start))
    whole = TensorProto.INT64
    return Found(
        *g.either(
            g("Less", g("ReduceMax", frame), preprocessing.whole_below),
            lambda: _cut_out(g, None, frame, preprocessing, start),
            lambda: _cut_out(g, locator, frame, preprocessing, start),
            [whole, whole, TensorProto.UINT8, TensorProto.FLOAT, whole, whole],
        )
    )


def _cut_out(
    g: Builder,
    locator: onnx.ModelProto | None,
    frame: str,
    preprocessing: Preprocessing,
    start: str | None,
) -> list[str]:
    box = g("Concat", [0, 0], frame, axis=0)
    mask, window = g("Identity", np.zeros((1, 1), np.float32)), g("Identity", box)
    following = g("Identity", box)
    if locator:
        first = g("Where", g("Greater", g("ReduceMax", start), 0), start, box) if start else box
        status, box, mask, window = _locate(g, locator, first, frame)
    else:
        status = _colour_status(g, resample.view(g, "image", box, frame, COLOUR_VIEW))

    cut, size = resample.widened(g, box, frame, preprocessing.margin), preprocessing.size
    crop = resample.crop(g, "image", cut, size)
    if locator and preprocessing.on_black:
        side = _dimension(locator.graph.output, "mask", 0)
        crop = resample.on_black(g, crop, size, cut, mask, side, window)
    if locator:
        empty = g("Equal", g("ReduceMax", mask, keepdims=0), np.float32(0))
        box = g("Where", g("Or", empty, g("Equal", status, int(Outcome.NO_TONGUE))), 0, box)
        following = g("Where", g("Greater", g("ReduceMax", box), 0), window, 0)
    return [status, box, crop, mask, window, following]


def _locate(g: Builder, locator: onnx.ModelProto, whole: str, frame: str) -> list[str]:
    """The last pass's status, box, mask and window. A tight crop takes only one pass."""
    size = _dimension(locator.graph.input, "view", 1)
    seek, judge = split(locator, "zoom")  # only the last pass's quality is measured
    handed_on = {value.name: value.type.tensor_type.elem_type for value in judge.graph.input}

    def look(window: str) -> list[str]:
        inputs = {
            "view": g("Unsqueeze", resample.view(g, "image", window, frame, size), [0]),
            "window": g("Cast", window, to=TensorProto.FLOAT),
            "frame": g("Cast", frame, to=TensorProto.FLOAT),
        }
        seen = g.call(seek, inputs, "seek")
        return [_whole(g, seen["zoom"]), g("Identity", window), *(seen[n] for n in handed_on)]

    types = [TensorProto.INT64, TensorProto.INT64, *handed_on.values()]
    window, *seen = g.until_settled(whole, look, types, PASSES)
    found = g.call(judge, dict(zip(handed_on, seen, strict=True)), "judge")
    return [_whole(g, found["status"]), _whole(g, found["box"]), found["mask"], window]


def _colour_status(g: Builder, view: str) -> str:
    levels = g("Cast", view, to=TensorProto.FLOAT)
    chroma = g("Sub", g("ReduceMax", levels, [2]), g("ReduceMin", levels, [2]))
    coloured = g("Greater", g("ReduceMax", chroma, keepdims=0), np.float32(GREYEST))
    return g("Where", coloured, [int(Outcome.OK)], [int(Outcome.GREYSCALE)])


def _whole(g: Builder, value: str) -> str:
    return g("Cast", value, to=TensorProto.INT64)


def _dimension(values: list[onnx.ValueInfoProto], name: str, axis: int) -> int:
    value = next(value for value in values if value.name == name)
    return value.type.tensor_type.shape.dim[axis].dim_value
