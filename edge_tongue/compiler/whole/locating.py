"""Locating and cropping in ONNX: what ``runtime/pipeline.py`` and ``locate.py`` do in NumPy."""

from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto

from edge_tongue.compiler.passes.split import has_state, split
from edge_tongue.compiler.whole import resample
from edge_tongue.compiler.whole.builder import Builder, Operand
from edge_tongue.runtime.locate import (
    COLOUR_VIEW,
    GREYEST,
    MOST_PASSES,
    SEARCH,
    STATELESS_PASSES,
    TRACK,
    first_state,
)
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.pipeline import Preprocessing

_FLOAT, _INT = TensorProto.FLOAT, TensorProto.INT64


class Found(NamedTuple):
    """The names of values. All are int64, but for ``crop`` and ``mask``."""

    status: str
    box: str
    """Zeros if there is no tongue."""
    crop: str
    mask: str
    window: str
    next_window: str
    """The next frame's ``start``; zeros if that frame must be searched."""


class LastPass(NamedTuple):
    """The names of the locator's outputs, and of the window that its mask spans."""

    status: str
    box: str
    mask: str
    window: str
    zoom: str


def locate_and_crop(
    g: Builder,
    locator: onnx.ModelProto | None,
    preprocessing: Preprocessing,
    start: str | None = None,
) -> Found:
    """In the graph's input ``image``. ``start`` is a window int64 (4,) to track from, or zeros."""
    frame = g("Gather", g("Shape", "image"), [1, 0])
    if not (locator and preprocessing.whole_below):
        return Found(*_cut_out(g, locator, frame, preprocessing, start))
    return Found(
        *g.either(
            g("Less", g("ReduceMax", frame), preprocessing.whole_below),
            lambda: _cut_out(g, None, frame, preprocessing, start),
            lambda: _cut_out(g, locator, frame, preprocessing, start),
            [_INT, _INT, TensorProto.UINT8, _FLOAT, _INT, _INT],
        )
    )


def _cut_out(
    g: Builder,
    locator: onnx.ModelProto | None,
    frame: str,
    preprocessing: Preprocessing,
    start: str | None,
) -> list[str]:
    """The fields of ``Found``."""
    if locator:
        status, box, mask, window, following = locate_in(g, locator, frame, start)
    else:
        box, window = (g("Concat", [0, 0], frame, axis=0) for _ in range(2))
        status = _colour_status(g, resample.view(g, "image", box, frame, COLOUR_VIEW))
        mask, following = g("Identity", np.zeros((1, 1), np.float32)), g("Identity", [0] * 4)

    cut, size = resample.widened(g, box, frame, preprocessing.margin), preprocessing.size
    crop = resample.crop(g, "image", cut, size)
    if locator and preprocessing.on_black:
        side = _dimension(locator.graph.output, "mask", 0)
        crop = resample.on_black(g, crop, size, cut, mask, side, window)
    if locator:
        empty = g("Equal", g("ReduceMax", mask, keepdims=0), np.float32(0))
        absent = g("Or", empty, g("Equal", status, int(Outcome.NO_TONGUE)))
        lost = g("Or", absent, g("Equal", status, int(Outcome.SEVERAL_TONGUES)))
        box, following = g("Where", absent, 0, box), g("Where", lost, 0, following)
    return [status, box, crop, mask, window, following]


def locate_in(g: Builder, locator: onnx.ModelProto, frame: str, start: str | None) -> LastPass:
    """Repeat the locator on ``image``, as ``runtime.locate.locate`` does."""
    window = g("Concat", [0, 0], frame, axis=0)
    if not has_state(locator):
        return _locate_without_state(g, locator, window, frame)
    state: Operand = first_state(SEARCH)
    if start:
        first, last = g("Gather", start, [0, 1]), g("Gather", start, [2, 3])
        room = [first, g("Sub", g("Sub", last, first), 1), g("Sub", frame, last)]
        ignored = g("Less", g("ReduceMin", g("Concat", *room, axis=0)), 0)
        window, state = (
            g("Where", ignored, window, start),
            g("Where", ignored, state, first_state(TRACK)),
        )

    def look(window: str, state: str) -> list[str]:
        seen = g.call(locator, _inputs(g, locator, window, frame) | {"state": state}, "locator")
        return [
            *(g("Gather", seen["next_state"], 0), _whole(g, seen["zoom"]), seen["next_state"]),
            *(seen["status"], seen["box"], seen["mask"], g("Identity", window)),
        ]

    types = [_INT, _FLOAT, _FLOAT, _FLOAT, _FLOAT, _INT]
    zoom, _, status, box, mask, window = g.repeat(
        [window, g("Identity", state)], look, types, MOST_PASSES
    )
    return LastPass(_whole(g, status), _whole(g, box), mask, window, zoom)


def _locate_without_state(g: Builder, locator: onnx.ModelProto, whole: str, frame: str) -> LastPass:
    """For a locator from release 0.1.0 or 0.2.0. A tight crop takes only one pass."""
    seek, judge = split(locator, "zoom")  # only the last pass's quality is measured
    handed_on = {value.name: value.type.tensor_type.elem_type for value in judge.graph.input}

    def look(window: str) -> list[str]:
        seen = g.call(seek, _inputs(g, locator, window, frame), "seek")
        zoom = _whole(g, seen["zoom"])
        change = g("ReduceMax", g("Abs", g("Sub", zoom, window)), keepdims=0)
        return [change, zoom, g("Identity", window), *(seen[name] for name in handed_on)]

    types = [_INT, _INT, *handed_on.values()]
    zoom, window, *seen = g.repeat([whole], look, types, STATELESS_PASSES)
    found = g.call(judge, dict(zip(handed_on, seen, strict=True)), "judge")
    status, box = _whole(g, found["status"]), _whole(g, found["box"])
    return LastPass(status, box, found["mask"], window, zoom)


def _inputs(g: Builder, locator: onnx.ModelProto, window: str, frame: str) -> dict[str, str]:
    size = _dimension(locator.graph.input, "view", 1)
    return {
        "view": g("Unsqueeze", resample.view(g, "image", window, frame, size), [0]),
        "window": g("Cast", window, to=_FLOAT),
        "frame": g("Cast", frame, to=_FLOAT),
    }


def _colour_status(g: Builder, view: str) -> str:
    levels = g("Cast", view, to=_FLOAT)
    chroma = g("Sub", g("ReduceMax", levels, [2]), g("ReduceMin", levels, [2]))
    coloured = g("Greater", g("ReduceMax", chroma, keepdims=0), np.float32(GREYEST))
    return g("Where", coloured, [int(Outcome.OK)], [int(Outcome.GREYSCALE)])


def _whole(g: Builder, value: str) -> str:
    return g("Cast", value, to=_INT)


def _dimension(values: list[onnx.ValueInfoProto], name: str, axis: int) -> int:
    value = next(value for value in values if value.name == name)
    return value.type.tensor_type.shape.dim[axis].dim_value
