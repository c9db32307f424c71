"""The only pixel work done outside a graph. Training and every Python pipeline call this.

``compiler/resample.py`` says the same in ONNX for phones, and is tested against it.
"""

from __future__ import annotations

from typing import Tuple

import numpy as np
from PIL import Image

Box = Tuple[int, int, int, int]
"""x0, y0, x1, y1 in pixels; x1 and y1 are one past the last."""


def whole(pixels: np.ndarray) -> Box:
    return 0, 0, pixels.shape[1], pixels.shape[0]


def swapped(pixels: np.ndarray) -> np.ndarray:
    """A copy with red and blue exchanged. NumPy copies a reversed view several times as slowly."""
    copy = pixels.copy()
    copy[..., 0], copy[..., 2] = pixels[..., 2], pixels[..., 0]
    return copy


def widened(pixels: np.ndarray, box: Box, percent: int) -> Box:
    """``box`` with a margin on every side, as far as the photo goes."""
    x0, y0, x1, y1 = box
    across, down = (x1 - x0) * percent // 100, (y1 - y0) * percent // 100
    height, width = pixels.shape[:2]
    return max(x0 - across, 0), max(y0 - down, 0), min(x1 + across, width), min(y1 + down, height)


def _centres(start: int, stop: int, count: int) -> np.ndarray:
    """The pixel under the centre of each of ``count`` equal cells of start..stop."""
    return start + (2 * np.arange(count) + 1) * (stop - start) // (2 * count)


def view(pixels: np.ndarray, window: Box, size: int) -> np.ndarray:
    """A (size, size, 3) point sample of ``window``; past the photo's edge, the edge repeats.

    Whole-number arithmetic gives the same bytes on every runtime, so every runtime finds the same
    box, and the cost does not grow with the photo.
    """
    x0, y0, x1, y1 = window
    rows = pixels.take(_centres(y0, y1, size), axis=0, mode="clip")
    return rows.take(_centres(x0, x1, size), axis=1, mode="clip")


def enough_rows(size: int) -> int:
    """A box with a multiple of this many rows is read at every second row, or third, and so on.

    Resizing costs time for each row read, and two or more to a row of the crop still average well.
    """
    return 2 * max(size, 224)


def crop(pixels: np.ndarray, box: Box, size: int) -> np.ndarray:
    """``box``, which lies inside the photo, resized to (size, size, 3): antialiased bilinear."""
    x0, y0, x1, y1 = box
    step = max((y1 - y0) // enough_rows(size), 1)
    region = Image.fromarray(pixels[y0:y1:step, x0:x1])
    return np.asarray(region.resize((size, size), Image.BILINEAR))  # type: ignore[attr-defined]


def on_black(cropped: np.ndarray, box: Box, mask: np.ndarray, window: Box) -> np.ndarray:
    """The crop of ``box``, black where ``mask`` (M, M), which spans ``window``, is not tongue."""

    def cells(axis: int) -> np.ndarray:
        centres = _centres(box[axis], box[axis + 2], len(cropped))
        return (centres - window[axis]) * len(mask) // (window[axis + 2] - window[axis])

    tongue = mask.take(cells(1), axis=0, mode="clip").take(cells(0), axis=1, mode="clip") > 0.5
    return cropped * tongue[..., None]
