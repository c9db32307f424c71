"""Measures a tongue's colour, coating and shape, as photographed. docs/measure.md defines each."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from edge_tongue.runtime.image import resample
from edge_tongue.runtime.image.colour import linear_levels
from edge_tongue.runtime.image.resample import Box

REGIONS = ("whole", "tip", "sides", "middle", "root")

_SIDE = 128
_RIM = 3  # pixels of that square, in which tongue and lip are mixed
_ROOT_ENDS, _TIP_STARTS, _SIDES_START = 0.3, 0.8, 0.6
_HIGHLIGHT = 10  # L* above the surroundings
_SHADOW = 0.85  # of the L* that nine tenths of the tongue below the root exceed
_COATED = 0.65  # of the body's a*
_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)


@dataclass(frozen=True)
class Lab:
    """CIELAB, with the white of sRGB (D65)."""

    L: float
    a: float
    b: float


@dataclass(frozen=True)
class Measurements:
    colours: dict[str, Lab | None]
    """By region, the mean. None if all of the region is highlight or shadow."""
    coating_share: float
    length_to_width: float


def measure(pixels: np.ndarray, box: Box, mask: np.ndarray, window: Box) -> Measurements | None:
    """``mask`` (M, M) is the probability of tongue over ``window``. None if it is all rim."""
    tongue = _mask_of(box, mask, window)
    inside = np.asarray(tongue.filter(ImageFilter.MinFilter(2 * _RIM + 1)))[_RIM:-_RIM, _RIM:-_RIM]
    lab, inside = to_lab(resample.crop(pixels, box, _SIDE)), inside > 0
    regions = _regions(np.asarray(tongue)[_RIM:-_RIM, _RIM:-_RIM] > 0)
    if not (inside & ~regions["root"]).any():
        return None
    lightness, redness = lab[..., 0], lab[..., 1]
    levels = Image.fromarray((2.55 * lightness).round().astype(np.uint8))
    around = np.asarray(levels.filter(ImageFilter.MedianFilter(11))) / 2.55
    darkest = np.quantile(lightness[inside & ~regions["root"]], 0.1)
    shadow = regions["root"] & (lightness < _SHADOW * darkest)
    kept = inside & ~shadow & (lightness < around + _HIGHLIGHT) & (lightness < 99)
    if not kept.any():
        return None

    def colour(region: np.ndarray) -> Lab | None:
        chosen = lab[kept & region]
        return Lab(*chosen.mean(0).round(2).tolist()) if len(chosen) else None

    coated = kept & (redness < _COATED * np.quantile(redness[kept], 0.9))
    rim = regions["whole"] & ~inside  # it is taken to be bare
    return Measurements(
        {name: colour(regions[name]) for name in REGIONS},
        round(float(coated.sum() / (kept | rim).sum()), 3),
        round((box[3] - box[1]) / (box[2] - box[0]), 3),
    )


def to_lab(pixels: np.ndarray) -> np.ndarray:
    """uint8 sRGB (..., 3) to CIELAB. Pillow's own has whole steps, and another white."""
    xyz = linear_levels()[pixels] @ _TO_XYZ.T / _TO_XYZ.sum(1)
    x, y, z = np.moveaxis(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], -1)


def _mask_of(box: Box, mask: np.ndarray, window: Box) -> Image.Image:
    """The mask over ``box``, with an empty border of ``_RIM`` around it."""
    scale = np.tile(len(mask) / np.subtract(window[2:], window[:2]), 2)
    extent = (np.subtract(box, np.tile(window[:2], 2)) * scale).tolist()
    over_box = Image.fromarray(mask.astype(np.float32)).transform(
        (_SIDE, _SIDE), Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR
    )
    return Image.fromarray(np.pad(np.asarray(over_box) > 0.5, _RIM).astype(np.uint8))


def _regions(tongue: np.ndarray) -> dict[str, np.ndarray]:
    """The tip is at the bottom. The sides follow the outline, row by row."""
    down = np.broadcast_to((np.arange(_SIDE)[:, None] + 0.5) / _SIDE, tongue.shape)
    across = (tongue.cumsum(1) - 0.5) / np.maximum(tongue.sum(1, keepdims=True), 1)
    root, tip, outer = down < _ROOT_ENDS, down > _TIP_STARTS, abs(2 * across - 1) > _SIDES_START
    between = ~root & ~tip
    return dict(zip(REGIONS, (tongue, tip, between & outer, between & ~outer, root), strict=True))
