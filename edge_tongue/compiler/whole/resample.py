"""``runtime/resample.py`` in ONNX, function for function.

An image is uint8 (H, W, 3), a box or window int64 (4,), and ``frame`` the image's width and height.
"""

import math

import numpy as np
from onnx import TensorProto

from edge_tongue.compiler.whole.builder import Builder, Operand
from edge_tongue.runtime.image.resample import enough_rows

_X, _Y = 0, 1
_BAND = 4  # rows of the result that one small matrix gives
_TOTAL = 255  # of the weights of one row; it is odd, so no runtime has a tie to round its own way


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
    """(1, size, size, 3). It resizes down first, so that only small matrices are transposed."""
    step = g("Max", g("Div", _span(g, box, _Y)[1], enough_rows(size)), [1])
    corners = g("Gather", box, [1, 0]), g("Gather", box, [3, 2])
    region = g("Slice", image, *corners, [0, 1], g("Concat", step, [1], axis=0))
    low = g("Reshape", _resize_rows(g, g("Flatten", region), size), [size, -1])  # (size, 3 W)
    # Only a matrix is transposed quickly, so the channels ride along with the columns.
    columns = g("Reshape", g("Transpose", low), [-1, 3 * size])
    turned = g("Reshape", _resize_rows(g, columns, size), [3 * size, size])
    return g("Reshape", g("Transpose", turned), [1, size, size, 3])


def _resize_rows(g: Builder, matrix: str, size: int) -> str:
    """Antialiased bilinear, from uint8 (N, M) to (bands, size / bands, M).

    ONNX Runtime's own Resize goes a byte at a time. This is an integer matrix product, and since a
    row of the result reads only the few rows near it, one small product for each band of rows.
    """
    rows, weights = _filter(g, g("Squeeze", g("Shape", matrix, end=1)), size)
    shares, levels = ((np.float32(scale), np.uint8(0)) for scale in (1 / _TOTAL, 1))
    return g("QLinearMatMul", weights, *shares, g("Gather", matrix, rows), *levels, *levels)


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

    places, centres, reach, inside = (
        g("Cast", value, to=TensorProto.FLOAT)
        for value in (
            g("Add", g("Mul", rows, 2 * size), size),
            centres,
            reach,
            g("Less", rows, count),
        )
    )
    triangle = g("Relu", g("Sub", reach, g("Abs", g("Sub", places, centres))))
    return _clipped(g, g("Squeeze", rows, [1]), count), _in_bytes(g, g("Mul", triangle, inside))


def _in_bytes(g: Builder, weights: str) -> str:
    """Scaled to a sum of ``_TOTAL``. The running sum is what is rounded, so errors cancel."""
    scale = g("Div", np.float32(_TOTAL), g("ReduceSum", weights, [2]))
    through = g("CumSum", weights, 2)
    ends = (g("Round", g("Mul", sums, scale)) for sums in (through, g("Sub", through, weights)))
    return g("Cast", g("Sub", *ends), to=TensorProto.UINT8)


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
