"""The locate stage: one static graph, run on the whole photo and then on a closer window.

====== ======== ================== ================================================================
input  view     uint8 (1, S, S, 3) ``resample.view`` of the window
input  window   float32 (4,)       x0, y0, x1, y1 of that window, in the photo's pixels
input  frame    float32 (2,)       the photo's width and height
output status   float32 (1,)       an ``Outcome``
output box      float32 (4,)       the tongue: whole numbers, inside the frame, never empty
output zoom     float32 (4,)       the next pass's window: whole numbers, never empty
output mask     float32 (M, M)     the probability of tongue over the window, stray blobs removed
====== ======== ================== ================================================================
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .engines.engine import Engine
from .image import resample
from .image.resample import Box
from .outcomes import Outcome

PASSES = 2
COLOUR_VIEW, GREYEST = 16, 2
"""With no locator to check it, a photo is greyscale if, in a view of the first size, no pixel's
channels differ by more than the second."""


@dataclass(frozen=True)
class Located:
    """Where the tongue is. ``box`` is never empty, so that it can always be cropped."""

    outcome: Outcome
    box: Box
    window: Box
    mask: np.ndarray | None = None
    """(M, M) over ``window``; None when nothing was located and the box is the whole photo."""

    @property
    def tongue(self) -> Box | None:
        """The box, if one was found. A black photo is too dark, and has no tongue either."""
        empty = self.mask is not None and not self.mask.any()
        return None if empty or self.outcome == Outcome.NO_TONGUE else self.box

    @property
    def next_window(self) -> Box | None:
        return self.window if self.tongue else None


def as_box(values: np.ndarray) -> Box:
    x0, y0, x1, y1 = (int(value) for value in values)
    return x0, y0, x1, y1


def locate(locator: Engine | None, pixels: np.ndarray, start: Box | None = None) -> Located:
    """Find the tongue in upright sRGB pixels (H, W, 3). With no locator it is the whole photo."""
    zoom = resample.whole(pixels)
    if locator is None:
        chroma = np.ptp(resample.view(pixels, zoom, COLOUR_VIEW), axis=2).max()
        return Located(Outcome.OK if chroma > GREYEST else Outcome.GREYSCALE, zoom, zoom)
    size = locator.input_shapes["view"][1]
    frame = np.array(zoom[2:], np.float32)
    zoom = start or zoom
    for _ in range(PASSES):
        window = zoom
        view = resample.view(pixels, window, size)[None]
        found = locator.run({"view": view, "window": np.array(window, np.float32), "frame": frame})
        zoom = as_box(found["zoom"])
        if zoom == window:  # a tight crop: the next pass would repeat this one
            break
    return Located(Outcome(int(found["status"][0])), as_box(found["box"]), window, found["mask"])
