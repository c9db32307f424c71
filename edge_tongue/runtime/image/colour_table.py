"""A colour conversion as a look-up, for photos on which LittleCMS would cost more than decoding.

Going from one RGB space to another moves neighbouring colours by nearly the same amount. So the
table holds one shift for each cell of 4 x 4 x 4 colours. Where that does not hold, as on the edge
of sRGB's gamut, the cell is marked, and its pixels are converted exactly.
"""

from __future__ import annotations

from typing import Callable

import numpy as np
from PIL import Image

Conversion = Callable[[Image.Image], Image.Image]

_CELLS = 64  # a side
_MOST_SPREAD = 2  # levels, among the shifts at a cell's corners
_MARKED = 1 << 24  # in the byte after red, green and blue


class ColourTable:
    """Converts an RGB image as ``exact`` does, give or take a level. Threads may share it."""

    def __init__(self, exact: Conversion) -> None:
        self._exact = exact
        levels = np.minimum(4 * np.arange(_CELLS + 1), 255).astype(np.uint8)
        corners = np.stack(np.meshgrid(levels, levels, levels, indexing="ij")[::-1], axis=-1)
        least = most = total = self._convert(corners).astype(np.int16) - corners
        # Over each cell's eight corners, an axis at a time.
        for axis in range(3):
            low, high = ((slice(None),) * axis + (part,) for part in (np.s_[:-1], np.s_[1:]))
            least, most = np.minimum(least[low], least[high]), np.maximum(most[low], most[high])
            total = total[low] + total[high]
        shifts = np.round(total / np.float32(8)).astype(np.int16)
        darkest = corners[:-1, :-1, :-1] + shifts
        unfit = (most - least > _MOST_SPREAD) | (darkest < 0) | (darkest + 3 > 255)
        marks = unfit[..., 0] | unfit[..., 1] | unfit[..., 2]
        self._cells = np.concatenate([shifts, marks[..., None]], -1).astype(np.uint8).view("<u4")

    def __call__(self, image: Image.Image) -> Image.Image:
        """Fastest on a strip that fits in the processor's cache."""
        pixels = np.frombuffer(image.tobytes("raw", "RGBX"), np.uint8).reshape(-1, 4)
        packed = pixels.view("<u4")[:, 0]
        # The top six bits of blue, green and red, side by side.
        cells = self._cells.take(packed >> 6 & 0x3F000 | packed >> 4 & 0xFC0 | packed >> 2 & 0x3F)
        shifted = pixels + cells.view(np.uint8).reshape(-1, 4)  # a negative shift wraps round
        marked = np.flatnonzero(cells >= _MARKED)
        if len(marked):
            shifted[marked, :3] = self._convert(pixels[marked, :3])
        return Image.frombytes("RGB", image.size, shifted, "raw", "RGBX")

    def _convert(self, colours: np.ndarray) -> np.ndarray:
        row = Image.fromarray(colours.reshape(1, -1, 3))
        return np.asarray(self._exact(row)).reshape(colours.shape)
