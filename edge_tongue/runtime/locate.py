"""The locate stage: a graph that is run on one window after another, until it says that it is done.

A pass either searches the whole photo or inspects one window closely. The graph itself chooses the
next pass, so Python and ``model.onnx`` need only repeat it.

====== ========== ================== ==============================================================
input  view       uint8 (1, S, S, 3) ``resample.view`` of the window
input  window     float32 (4,)       x0, y0, x1, y1 of that window, in the photo's pixels
input  frame      float32 (2,)       the photo's width and height
input  state      float32 (5,)       the step, and four numbers that belong to the graph
output next_state float32 (5,)       the next pass's state; its step is ``DONE`` after the last
output zoom       float32 (4,)       the next pass's window, or after the last the next frame's
output status     float32 (1,)       an ``Outcome``
output box        float32 (4,)       the tongue
output mask       float32 (M, M)     the probability of tongue over the window
====== ========== ================== ==============================================================

Boxes and windows are whole numbers, inside the frame, and never empty. The last three outputs mean
something only after the last pass.

A locator from release 0.1.0 or 0.2.0 has no state. It runs on the whole photo and then on ``zoom``.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping

import numpy as np

from .engines.engine import Engine
from .image import resample
from .image.resample import Box
from .outcomes import Outcome

DONE, SEARCH, TRACK = 0, 1, 2
"""The steps that a caller needs. It starts at ``SEARCH``, or with a window at ``TRACK``."""
MOST_PASSES, STATELESS_PASSES = 10, 2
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
    zoom: Box | None = None
    """The surroundings of ``box``."""

    @property
    def tongue(self) -> Box | None:
        """The box, if one was found. A black photo is too dark, and has no tongue either."""
        empty = self.mask is not None and not self.mask.any()
        return None if empty or self.outcome == Outcome.NO_TONGUE else self.box

    @property
    def next_window(self) -> Box | None:
        """The ``start`` for the next frame of a stream, or None if that frame must be searched.

        A tracked frame sees only one tongue, so it could not tell that a second is still there.
        """
        return self.zoom if self.tongue and self.outcome != Outcome.SEVERAL_TONGUES else None


class SplitLocator:
    """A locator as one static graph for each kind of pass, which TensorRT needs. An ``Engine``."""

    def __init__(self, search: Engine, inspect: Engine) -> None:
        self._search, self._inspect = search, inspect
        self.name, self.input_shapes = inspect.name, inspect.input_shapes

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        engine = self._search if inputs["state"][0] == SEARCH else self._inspect
        return engine.run({name: inputs[name] for name in engine.input_shapes})

    def close(self) -> None:
        self._search.close()
        self._inspect.close()


def as_box(values: np.ndarray) -> Box:
    x0, y0, x1, y1 = (int(value) for value in values)
    return x0, y0, x1, y1


def first_state(step: int) -> np.ndarray:
    return np.array([step, 0, 0, 0, 0], np.float32)


def locate(locator: Engine | None, pixels: np.ndarray, start: Box | None = None) -> Located:
    """Find the tongue in upright sRGB pixels (H, W, 3). With no locator it is the whole photo.

    ``start`` is the last frame's ``next_window``. If the tongue is still there, one pass is enough;
    if it is gone, the whole photo is searched. A window that is empty or not inside the photo is
    ignored, and a locator with no state ignores any.
    """
    whole = resample.whole(pixels)
    if locator is None:
        chroma = np.ptp(resample.view(pixels, whole, COLOUR_VIEW), axis=2).max()
        return Located(Outcome.OK if chroma > GREYEST else Outcome.GREYSCALE, whole, whole)
    size, has_state = locator.input_shapes["view"][1], "state" in locator.input_shapes
    zoom, inputs = whole, {"frame": np.array(whole[2:], np.float32)}
    if has_state:
        inputs["state"] = first_state(SEARCH)
        if start is not None and all(0 <= start[a] < start[a + 2] <= whole[a + 2] for a in (0, 1)):
            zoom, inputs["state"] = start, first_state(TRACK)
    for _ in range(MOST_PASSES if has_state else STATELESS_PASSES):
        window = zoom
        inputs["view"] = resample.view(pixels, window, size)[None]
        inputs["window"] = np.array(window, np.float32)
        found = locator.run(inputs)
        zoom = as_box(found["zoom"].tolist())
        if has_state:
            inputs["state"] = found["next_state"]
        if inputs["state"][0] == DONE if has_state else zoom == window:
            break
    outcome, box = Outcome(int(found["status"][0])), as_box(found["box"].tolist())
    return Located(outcome, box, window, found["mask"], zoom)
