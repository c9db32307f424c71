"""Photos decoded, located and cropped once, and then read back from disk as often as needed."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from edge_tongue.data.cache.store import Arrays, PhotoCache
from edge_tongue.data.example import Example
from edge_tongue.data.retakes import Retake
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.errors import GreyscalePhoto, PhotoError
from edge_tongue.runtime.image import resample
from edge_tongue.runtime.locate import Located, as_box
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.pipeline import Preprocessing, cut_out

PADDING = 0.14
"""How far a training region reaches past each side of the crop, as a share of the crop."""
MASK_SIDE = 32
_NOTHING = np.zeros(0)


@dataclass(frozen=True)
class Refusal:
    """A photo that gave no crop, with the status and message that ``predict`` would give it."""

    example: Example
    status: str
    message: str


class Crops:
    """The crops of the examples that gave one, in order. Their pixels stay in the photo cache.

    ``locator`` is the locator's graph. With ``regions``, the surroundings of each crop are kept
    too, for augmentation. With a ``retake``, the crops are of simulated retakes of the photos.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        preprocessing: Preprocessing,
        locator: bytes | None,
        regions: bool = False,
        retake: Retake | None = None,
    ) -> None:
        self.preprocessing = preprocessing
        self.requested = list(examples)
        self._refusals: dict[Path, Refusal] = {}
        make = partial(_cropped, preprocessing, regions, retake)
        # An entry with a region also serves those who want none, so that is not in the key.
        self._cache = PhotoCache(make, f"crops {preprocessing} {retake}", locator)
        names = ["outcome", "aspect"] if regions else ["outcome"]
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
    def contents(self) -> list[str | None]:
        """The SHA-256 of each requested photo."""
        return [self._cache.contents.get(example.path) for example in self.requested]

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

    def region(self, index: int) -> list[np.ndarray]:
        """The padded crop, uint8 (R, R, 3); the tongue's mask over it; and width ÷ height."""
        return self._cache.read(self.examples[index].path, "region", "mask", "aspect")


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
    preprocessing: Preprocessing,
    regions: bool,
    retake: Retake | None,
    path: Path,
    locator: Engine | None,
) -> Arrays:
    try:
        photo, located = cut_out(path, preprocessing, locator)
    except GreyscalePhoto:
        return {"outcome": np.array(Outcome.GREYSCALE), "aspect": _NOTHING}
    if retake:
        photo, located = cut_out(retake.of(photo.pixels, located.tongue), preprocessing, locator)
    if located.outcome != Outcome.OK:
        return {"outcome": np.array(located.outcome), "aspect": _NOTHING}
    return {
        "outcome": np.array(Outcome.OK),
        "crop": preprocessing.crop(photo.pixels, located),
        **(_region(photo.pixels, located, preprocessing) if regions else {}),
    }


def _region(pixels: np.ndarray, located: Located, preprocessing: Preprocessing) -> Arrays:
    """Past the photo's edge, the photo is mirrored."""
    box = np.array(resample.widened(pixels, located.box, preprocessing.margin))
    sides = box[2:] - box[:2]
    outer = box + PADDING * np.concatenate([-sides, sides])
    start, stop = np.floor(outer[:2]).astype(int), np.ceil(outer[2:]).astype(int)
    (left, top), (right, bottom) = np.maximum(-start, 0), np.maximum(stop - pixels.shape[1::-1], 0)
    inside = pixels[start[1] + top : stop[1], start[0] + left : stop[0]]
    padded = Image.fromarray(np.pad(inside, ((top, bottom), (left, right), (0, 0)), "symmetric"))
    # Lanczos, since a second bilinear pass would train on softer crops than inference makes.
    side = round(preprocessing.size * (1 + 2 * PADDING))
    region = padded.resize((side, side), Image.Resampling.LANCZOS, tuple(outer - np.tile(start, 2)))
    mask = np.full((MASK_SIDE, MASK_SIDE, 1), 255, np.uint8)
    if located.mask is not None:
        mask = resample.on_black(mask, as_box(outer), located.mask, located.window)
    return {
        "region": np.asarray(region),
        "mask": mask[..., 0],
        "aspect": np.array(sides[0] / sides[1], "f"),
    }
