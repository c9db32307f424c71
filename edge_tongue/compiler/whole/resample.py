"""``runtime/resample.py`` in ONNX, function for function.

An image is uint8 (H, W, 3), a box or window int64 (4,), and ``frame`` the image's width and height.
"""

from __future__ import annotations

import math

import numpy as np
from onnx import TensorProto

from edge_tongue.compiler.whole.builder import Builder, Operand
from edge_tongue.runtime.image.resample import enough_rows

_X, _Y = 0, 1
_BAND = 8  # rows of the result that one small matrix gives
# With weights of 16 bits and pixels of 8, float32 sums are exact, so every runtime gives the same.
_STEPS = np.float32(2**16)


def widened(g: Builder, box: str, frame: str, percent: int) -> str:
    start, stop = g("Gather", box, [0, 1]), g("Gather", box, [2, 3])
    margin = g("Div", g("Mul", g("Sub", stop, start), percent), 100)
    corners = g("Max", g("Sub", start, margin), 0), g("Min", g("Add", stop, margin), frame)
    return g("Concat", *corners, axis=0)


def view(g: Builder, image: str, window: str, frame: str, size: int) -> str:
    rows, columns = (
        _clipped(g, _centres(g, window, axis, size), g("Gather", frame, axis)) for axis in (_Y, _X)
    )
    return g("Gather", g("Gather", image, rows, axis=0), columns, axis=1)


def crop(g: Builder, image: str, box: str, size: int) -> str:
    """(1, size, size, 3). Like Pillow, it resizes across, rounds, and then resizes down."""
    step = g("Max", g("Div", _span(g, box, _Y)[1], enough_rows(size)), [1])
    corners = g("Gather", box, [1, 0]), g("Gather", box, [3, 2])
    region = g("Slice", image, *corners, [0, 1], g("Concat", step, [1], axis=0))
    # Only a matrix is transposed quickly, so the channels ride along with the columns.
    by_column = g("Concat", g("Shape", region, start=1, end=2), [-1], axis=0)
    columns = g("Reshape", g("Transpose", g("Flatten", region)), by_column)  # (W, 3 H)
    narrow = g("Reshape", _resize_rows(g, columns, size), [3 * size, -1])
    return g("Reshape", _resize_rows(g, g("Transpose", narrow), size), [1, size, size, 3])


def _resize_rows(g: Builder, matrix: str, size: int) -> str:
    """Antialiased bilinear, from uint8 (N, M) to (bands, size / bands, M).

    ONNX Runtime's own Resize goes a byte at a time. This is a matrix product, and since a row of
    the result reads only the few rows near it, one small product for each band of rows.
    """
    rows, weights = _filter(g, g("Squeeze", g("Shape", matrix, end=1)), size)
    resized = g("MatMul", weights, g("Cast", g("Gather", matrix, rows), to=TensorProto.FLOAT))
    return g("Cast", g("Add", resized, np.float32(0.5)), to=TensorProto.UINT8)


def _filter(g: Builder, count: str, size: int) -> tuple[str, str]:
    """Which of ``count`` rows each band reads, (bands, T), and with what weights, (bands, band, T).

    Positions are whole numbers: a row read is ``2 * size`` high, and a row written ``2 * count``.
    """
    band = math.gcd(size, _BAND)
    centres = g("Mul", 2 * np.arange(size).reshape(-1, band, 1) + 1, count)
    reach = g("Mul", g("Max", count, size), 2)  # half the base of the triangle
    first = g("Div", g("Max", g("Sub", g("Gather", centres, [0], axis=1), reach), 0), 2 * size)
    height = g("Add", g("Mul", count, 2 * (band - 1)), g("Mul", reach, 2))
    rows = g("Add", first, g("Range", 0, g("Add", g("Div", height, 2 * size), 2), 1))
    distances = g("Abs", g("Sub", g("Add", g("Mul", rows, 2 * size), size), centres))
    triangle = g("Where", g("Less", rows, count), g("Max", g("Sub", reach, distances), 0), 0)

    total = g("Cast", g("ReduceSum", triangle, [2]), to=TensorProto.FLOAT)
    shares = g("Div", g("Cast", triangle, to=TensorProto.FLOAT), total)
    weights = g("Div", g("Round", g("Mul", shares, _STEPS)), _STEPS)
    return _clipped(g, g("Squeeze", rows, [1]), count), weights


def on_black(
    g: Builder, cropped: str, size: int, box: str, mask: str, side: int, window: str
) -> str:
    def cells(axis: int) -> str:
        start, length = _span(g, window, axis)
        offsets = g("Sub", _centres(g, box, axis, size), start)
        return _clipped(g, g("Div", g("Mul", offsets, side), length), side)

    sampled = g("Gather", g("Gather", mask, cells(_Y), axis=0), cells(_X), axis=1)
    tongue = g("Greater", g("Unsqueeze", sampled, [2]), np.float32(0.5))
    return g("Where", tongue, cropped, np.uint8(0))


def _span(g: Builder, box: str, axis: int) -> tuple[str, str]:
    start = g("Gather", box, axis)
    return start, g("Sub", g("Gather", box, axis + 2), start)


def _centres(g: Builder, box: str, axis: int, count: int) -> str:
    start, length = _span(g, box, axis)
    return g("Add", start, g("Div", g("Mul", 2 * np.arange(count) + 1, length), 2 * count))


def _clipped(g: Builder, indices: str, length: Operand) -> str:
    return g("Clip", indices, 0, g("Sub", length, 1))
