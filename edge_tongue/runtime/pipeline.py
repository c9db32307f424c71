"""A photo's way through the stages: decode, locate, crop, classify."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Callable, Mapping, Protocol, TypeVar

import numpy as np

from .engines.engine import Engine
from .image import resample
from .image.decode import Photo, Source, decode
from .image.resample import Box
from .locate import Located, as_box, locate
from .outcomes import Outcome
from .predictions import unfamiliar


@dataclass(frozen=True)
class Preprocessing:
    """How a photo becomes a crop. It travels with the weights, in the run and in the bundle."""

    size: int = 224
    """The crop's side."""
    locate: bool = True
    on_black: bool = False
    """Whether all but the tongue is blacked out. Needs ``locate``."""
    margin: int = 0
    """How far the crop reaches past each side of the box, in percent of the box."""
    whole_below: int = 0
    """An image whose longer side is under this is cut out already, and is not located in."""
    decode_size: int = 1120
    """The short side down to which a photo may be reduced while it is decoded: a tongue that is a
    fifth of it still fills a crop of 224."""

    def find(self, locator: Engine | None, pixels: np.ndarray, start: Box | None = None) -> Located:
        return locate(None if max(pixels.shape[:2]) < self.whole_below else locator, pixels, start)

    def crop(self, pixels: np.ndarray, located: Located) -> np.ndarray:
        """The classifier's input, uint8 (size, size, 3)."""
        box = resample.widened(pixels, located.box, self.margin)
        cropped = resample.crop(pixels, box, self.size)
        if self.on_black and located.mask is not None:
            return resample.on_black(cropped, box, located.mask, located.window)
        return cropped


@dataclass(frozen=True)
class Answer:
    """What a pipeline makes of some pixels. The arrays mean nothing unless the outcome is OK."""

    outcome: Outcome
    tongue: Box | None
    probabilities: np.ndarray
    """Of all tasks, one after another, as are ``attributes``."""
    attributes: np.ndarray
    sure: np.ndarray | None = None
    """For each task. None from a bundle of an earlier release."""


Found = TypeVar("Found", Located, Answer)


def examine(
    source: Source, preprocessing: Preprocessing, look: Callable[[np.ndarray], Found]
) -> tuple[Photo, Found]:
    """Decode a photo and ``look`` at it; again, larger, if the tongue came out under crop size.

    The second decode is just large enough for the tongue to fill the crop. The kits use this rule.
    """
    photo = decode(source, preprocessing.decode_size)
    found = look(photo.pixels)
    if found.tongue is None or photo.reduction == 1:
        return photo, found
    x0, y0, x1, y1 = found.tongue
    side = min(x1 - x0, y1 - y0)
    if side < preprocessing.size:
        photo = decode(source, math.ceil(min(photo.pixels.shape[:2]) * preprocessing.size / side))
        found = look(photo.pixels)
    return photo, found


def cut_out(
    source: Source, preprocessing: Preprocessing, locator: Engine | None
) -> tuple[Photo, Located]:
    """The stages before the crop: what training, evaluation and ``locate`` need of a photo."""
    return examine(source, preprocessing, lambda pixels: preprocessing.find(locator, pixels))


class Pipeline(Protocol):
    """Upright sRGB pixels (H, W, 3) to an answer."""

    @property
    def engine(self) -> Engine:
        """The engine that classifies."""

    def __call__(self, pixels: np.ndarray, bgr: bool = False) -> Answer: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Staged:
    """Static graphs, with the resampling between them done here."""

    engine: Engine
    locator: Engine | None
    preprocessing: Preprocessing

    def __call__(self, pixels: np.ndarray, bgr: bool = False) -> Answer:
        return self.stages(pixels, bgr)[0]

    def stages(
        self, pixels: np.ndarray, bgr: bool, start: Box | None = None
    ) -> tuple[Answer, Located, np.ndarray | None]:
        """The answer, where the tongue is, and its RGB crop if it was classified."""
        # Only the small views and the crop of a BGR frame are converted.
        locator = _FromBgr(self.locator) if bgr and self.locator else self.locator
        located = self.preprocessing.find(locator, pixels, start)
        if located.outcome != Outcome.OK:
            return Answer(located.outcome, located.tongue, np.zeros(0), np.zeros(0)), located, None
        crop = self.preprocessing.crop(pixels, located)[None]
        crop = resample.swapped(crop) if bgr else crop
        outputs = self.engine.run({"crop": crop})
        outcome = Outcome.UNFAMILIAR if len(unfamiliar(outputs)) else Outcome.OK
        attributes, sure = outputs.get("attributes", np.zeros((1, 0))), outputs.get("sure", [None])
        return (
            Answer(outcome, located.tongue, outputs["probabilities"][0], attributes[0], sure[0]),
            located,
            crop,
        )

    def close(self) -> None:
        self.engine.close()
        if self.locator is not None:
            self.locator.close()


@dataclass(frozen=True)
class SingleGraph:
    """``model.onnx``: the same stages joined into the one graph that a phone runs."""

    engine: Engine

    def __call__(self, pixels: np.ndarray, bgr: bool = False) -> Answer:
        return self.answer_in(
            self.engine.run({"image": resample.swapped(pixels) if bgr else pixels})
        )

    @staticmethod
    def answer_in(outputs: Mapping[str, np.ndarray]) -> Answer:
        outcome = Outcome(int(outputs["status"][0]))
        box = as_box(outputs["box"]) if outputs["box"].any() else None
        return Answer(
            outcome, box, outputs["probabilities"], outputs["attributes"], outputs.get("sure")
        )

    def close(self) -> None:
        self.engine.close()


class _FromBgr:
    """An engine whose images are given as BGR."""

    def __init__(self, engine: Engine) -> None:
        self.name, self.input_shapes, self.close = engine.name, engine.input_shapes, engine.close
        self._engine = engine

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return self._engine.run(
            {n: resample.swapped(x) if x.dtype == np.uint8 else x for n, x in inputs.items()}
        )
