"""Marked photos, reduced to what the locator's training scenes need and held in memory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image, ImageDraw

from edge_tongue.models.locator.dataset import Marked, box_of, read_mask
from edge_tongue.runtime.errors import PhotoError
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.image.resample import Box

TONGUE, UNKNOWN = 255, 128
_LONGEST_SIDE, _LONGEST_TONGUE = 640, 240  # the networks' views have no use for more


@dataclass(frozen=True)
class Source:
    image: Image.Image
    """RGB."""
    label: Image.Image | None = None
    """``TONGUE``, ``UNKNOWN`` or 0 for each pixel; None when there is no tongue."""
    alpha: Image.Image | None = None
    """The outline of an object that is cut out."""
    outlined: bool = False
    """Whether ``label`` comes from a mask. A box leaves the tongue's edge unknown."""

    @cached_property
    def outline(self) -> np.ndarray:
        """Points (2, K) on the tongue's edge, in pixels."""
        marked = np.asarray(self.label) > 0
        rows = np.flatnonzero(marked.any(1))
        rows = np.append(rows[::6], rows[-1])
        left, right = marked[rows].argmax(1), marked.shape[1] - marked[rows, ::-1].argmax(1)
        return np.stack([np.concatenate([left, right]), np.tile(rows, 2) + 0.5])

    @cached_property
    def skin(self) -> np.ndarray:
        """The median colour down the picture's two sides."""
        thumbnail = np.asarray(self.image.resize((10, 6), Image.Resampling.NEAREST))
        return np.median(thumbnail[:, [0, -1]].reshape(-1, 3), axis=0)


def from_mask(pixels: np.ndarray, mask: np.ndarray) -> Source:
    label = Image.fromarray(mask).convert("L") if mask.any() else None
    return _reduced(Source(Image.fromarray(pixels), label, outlined=True), box_of(mask))


def load_source(marked: Marked) -> Source:
    """Raises PhotoError if the photo, its mask or its box cannot be used."""
    photo = decode(marked.path, _LONGEST_SIDE)
    if marked.mask:
        return from_mask(photo.pixels, read_mask(marked.mask, photo.size))
    image = Image.fromarray(photo.pixels)
    if marked.box:
        return _reduced(Source(image, _box_label(marked, marked.box, photo.size)), marked.box)
    return _reduced(Source(image, alpha=_outline(marked)), None)


def _box_label(marked: Marked, box: Box, size: tuple[int, int]) -> Image.Image:
    x0, y0, x1, y1 = box
    if not (0 <= x0 < x1 <= size[0] and 0 <= y0 < y1 <= size[1]):
        raise PhotoError(f"The box {box} is not inside {marked.path}, of {size[0]}×{size[1]}.")
    label = Image.new("L", size)
    label.paste(UNKNOWN, box)
    across, down = 0.08 * (x1 - x0), 0.08 * (y1 - y0)
    ImageDraw.Draw(label).ellipse((x0 + across, y0 + down, x1 - across, y1 - down), TONGUE)
    return label


def _outline(marked: Marked) -> Image.Image | None:
    if marked.path.suffix.lower() != ".png":
        return None
    with Image.open(marked.path) as image:
        return image.convert("RGBA").getchannel("A") if image.has_transparency_data else None


def _reduced(source: Source, box: Box | None) -> Source:
    """At one size throughout: the label is at the photo's full scale, and the image may not be."""
    full = np.array((source.label or source.image).size)
    scale = min(1, _LONGEST_SIDE / full.max())
    if box:
        scale = min(scale, _LONGEST_TONGUE / max(box[2] - box[0], box[3] - box[1]))
    size = tuple(np.ceil(full * scale).astype(int))
    label, alpha = (
        part and part.resize(size, Image.Resampling.NEAREST)
        for part in (source.label, source.alpha)
    )
    image = source.image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
    return Source(image, label, alpha, source.outlined)
