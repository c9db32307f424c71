"""Photos decoded, located and cropped once, and then read back from disk as often as needed."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from edge_tongue.data.cache.store import Arrays, PhotoCache
from edge_tongue.data.example import Example
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.errors import GreyscalePhoto, PhotoError
from edge_tongue.runtime.locate import Located, as_box
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.pipeline import Preprocessing, cut_out

JITTER = 0.05
"""How far training moves each side of the box, as a share of the box."""
_LARGEST_REGION = 1.5  # in crop sides; more pixels than this add nothing to a crop
_NOTHING = np.zeros(0)


@dataclass(frozen=True)
class Refusal:
    """A photo that gave no crop, with the status and message that ``predict`` would give it."""

    example: Example
    status: str
    message: str


class Crops:
    """The crops of the examples that gave one, in order. Their pixels stay in the photo cache.

    ``locator`` is the locator's graph. With ``jitter``, the surroundings of each box are kept too,
    for ``jittered``.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        preprocessing: Preprocessing,
        locator: bytes | None,
        jitter: bool = False,
    ) -> None:
        self.preprocessing = preprocessing
        self.requested = list(examples)
        self._refusals: dict[Path, Refusal] = {}
        make = partial(_cropped, preprocessing, jitter)
        # Not ``jitter``: an entry with surroundings also serves those who want none.
        self._cache = PhotoCache(make, f"crops {preprocessing}", locator)
        names = ["outcome", "places"] if jitter else ["outcome"]
        cached = self._cache.fill([e.path for e in examples], names, "Reading photos")
        for found, example in zip(cached, examples, strict=True):
            if isinstance(found, PhotoError):
                refusal = "error", str(found)
            elif example.sha256 not in (None, self._cache.contents[example.path]):
                refusal = "error", f"{example.path} is no longer the photo that training read."
            elif (outcome := Outcome(int(found[0]))) != Outcome.OK:
                refusal = outcome.status, outcome.advice["en"]
            else:
                continue
            self._refusals[example.path] = Refusal(example, *refusal)
        self.examples = [example for example in examples if example.path not in self._refusals]

    @property
    def identity(self) -> str:
        """A digest of the preprocessing and the locator."""
        return self._cache.key

    @property
    def refused(self) -> list[Refusal]:
        return [self._refusals[e.path] for e in self.requested if e.path in self._refusals]

    @property
    def status(self) -> list[str]:
        """Of each requested photo."""
        return [r.status if (r := self._refusals.get(e.path)) else "ok" for e in self.requested]

    def subset(self, examples: Sequence[Example]) -> Self:
        """Of some of the requested photos, with no file read again."""
        subset = copy.copy(self)
        subset.requested = list(examples)
        subset.examples = [example for example in examples if example.path not in self._refusals]
        return subset

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> np.ndarray:
        """The very crop that inference gives the classifier, uint8 (S, S, 3)."""
        return self._cache.read(self.examples[index].path, "crop")[0]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[index] for index in range(len(self)))

    def jittered(self, index: int, rng: np.random.Generator, size: int | None = None) -> np.ndarray:
        """The crop from a randomly moved box, mirrored half the time. Colour is left alone."""
        photo = self.examples[index].path
        region, (box, window), mask = self._cache.read(photo, "region", "places", "mask")
        moved = box + rng.uniform(-JITTER, JITTER, 4) * np.tile(box[2:] - box[:2], 2)
        moved = moved.round().clip(0, np.tile(region.shape[1::-1], 2))
        preprocessing = replace(self.preprocessing, size=size or self.preprocessing.size)
        located = Located(Outcome.OK, as_box(moved), as_box(window), mask if mask.size else None)
        crop = preprocessing.crop(region, located)
        return crop[:, ::-1] if rng.random() < 0.5 else crop


CropSet = Crops | Sequence[np.ndarray]
"""Crops on disk, or a few in memory."""


def batched(crops: Iterable[np.ndarray], size: int = 16) -> Iterator[np.ndarray]:
    """Crops stacked into arrays (N, S, S, 3), N at most ``size``."""
    remaining = iter(crops)
    while batch := list(islice(remaining, size)):
        yield np.stack(batch)


def unreadable(*parts: Crops) -> list[str]:
    """A message for each photo that could not be read."""
    return [r.message for crops in parts for r in crops.refused if r.status == "error"]


def listed(messages: Sequence[str], most: int = 10) -> str:
    more = [f"... and {len(messages) - most} more."] if len(messages) > most else []
    return "\n".join([*messages[:most], *more])


def _cropped(
    preprocessing: Preprocessing, jitter: bool, path: Path, locator: Engine | None
) -> Arrays:
    try:
        photo, located = cut_out(path, preprocessing, locator)
    except GreyscalePhoto:
        return {"outcome": np.array(Outcome.GREYSCALE), "places": _NOTHING}
    if located.outcome != Outcome.OK:
        return {"outcome": np.array(located.outcome), "places": _NOTHING}
    return {
        "outcome": np.array(Outcome.OK),
        "crop": preprocessing.crop(photo.pixels, located),
        **(_surroundings(photo.pixels, located, preprocessing) if jitter else {}),
    }


def _surroundings(pixels: np.ndarray, located: Located, preprocessing: Preprocessing) -> Arrays:
    """All that a jittered box can reach, and the places of the box and the mask's window in it."""
    box = np.array(located.box)
    sides = box[2:] - box[:2]
    margin = np.ceil((JITTER + preprocessing.margin / 100) * (1 + 2 * JITTER) * sides).astype(int)
    start = np.maximum(box[:2] - margin, 0)
    stop = np.minimum(box[2:] + margin, pixels.shape[1::-1])
    size = np.minimum(stop - start, int(_LARGEST_REGION * preprocessing.size))
    region = Image.fromarray(pixels[start[1] : stop[1], start[0] : stop[0]])
    # Lanczos, since a second bilinear pass would train on softer crops than inference makes.
    region = region.resize(tuple(size), Image.Resampling.LANCZOS)

    def inside(outer: Sequence[int]) -> np.ndarray:
        return ((np.reshape(outer, (2, 2)) - start) * size / (stop - start)).round().ravel()

    mask = located.mask if preprocessing.on_black else None
    return {
        "region": np.asarray(region),
        "places": np.array([inside(located.box), inside(located.window)], int),
        "mask": _NOTHING if mask is None else mask > 0.5,
    }
