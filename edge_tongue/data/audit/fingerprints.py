"""What is known of a photo before a model is chosen: whether it can be used, and its thumbnail."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from edge_tongue.assets import LOCATOR
from edge_tongue.data.audit.similarity import SIDE, SKETCH, sketch
from edge_tongue.data.cache.store import Arrays, PhotoCache
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.errors import GreyscalePhoto, PhotoError
from edge_tongue.runtime.image import resample
from edge_tongue.runtime.locate import locate
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.pipeline import Preprocessing, cut_out

SMALLEST_TO_LOCATE = 96
"""Pixels on the longer side; smaller images are crops already."""
TURNS = 4
_BLACK = 40  # well above what JPEG leaves around a cut-out


@dataclass(frozen=True)
class Fingerprint:
    outcome: Outcome
    """The locator's."""
    outcome_whole: Outcome
    """With no locator."""
    small: bool
    """Whether it is under ``SMALLEST_TO_LOCATE``."""
    sketches: np.ndarray
    """float16 (TURNS, SKETCH): after 0, 1, 2 and 3 quarter turns."""


class Fingerprints:
    """Of each photo once, from the photo cache. By default the locator is the one that ships."""

    def __init__(self, photos: Iterable[Path], locator: bytes | None = None) -> None:
        self.found: dict[Path, Fingerprint] = {}
        self.faults: dict[Path, str] = {}
        """Why each of the others cannot be read."""
        self._cache = PhotoCache(_taken, "fingerprints", locator or LOCATOR.read_bytes())
        paths = list(dict.fromkeys(photos))
        cached = self._cache.fill(paths, ["facts", "sketches"], "Looking at photos")
        for arrays, path in zip(cached, paths, strict=True):
            if isinstance(arrays, PhotoError):
                self.faults[path] = str(arrays)
            else:
                located, whole, small = arrays[0].tolist()
                outcomes = Outcome(located), Outcome(whole)
                self.found[path] = Fingerprint(*outcomes, bool(small), arrays[1])

    def content(self, photo: Path) -> str:
        """The digest of its file."""
        return self._cache.contents[photo]

    def picture(self, photo: Path) -> np.ndarray:
        """The tongue in grey, as ``similarity`` takes it; the whole photo if there is none."""
        return self._cache.read(photo, "picture")[0]

    @property
    def mostly_small(self) -> bool:
        """Whether these are images that are cut out already."""
        return 2 * sum(found.small for found in self.found.values()) > len(self.found)


def _taken(path: Path, locator: Engine | None) -> Arrays:
    try:
        photo, located = cut_out(path, Preprocessing(), locator)
    except GreyscalePhoto:
        blank = np.zeros((TURNS, SKETCH), np.float16)
        return {"facts": np.array([Outcome.GREYSCALE, Outcome.GREYSCALE, False]), "sketches": blank}
    small = max(photo.size) < SMALLEST_TO_LOCATE
    # The tongue alone, so that neither a crop nor a backdrop that all photos share counts.
    box = resample.whole(photo.pixels) if small else located.tongue or _within_black(photo.pixels)
    picture = np.asarray(Image.fromarray(resample.crop(photo.pixels, box, SIDE)).convert("L"))
    return {
        "facts": np.array([located.outcome, locate(None, photo.pixels).outcome, small]),
        "sketches": np.array([sketch(np.rot90(picture, k)) for k in range(TURNS)], np.float16),
        "picture": picture,
    }


def _within_black(pixels: np.ndarray) -> resample.Box:
    return Image.fromarray(pixels[..., 0] > _BLACK).getbbox() or resample.whole(pixels)
