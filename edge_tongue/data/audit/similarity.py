"""How alike two small grey pictures of tongues are: a quick sketch, and a careful comparison.

All tongues have much the same outline and shading, so neither tells a copy from a stranger. What
does is the fine detail, which agrees only once the two pictures are laid exactly over each other.
"""

from functools import cache

import numpy as np
from PIL import Image

SIDE = 64
"""Pictures are uint8 (SIDE, SIDE)."""

_WAVES = 12
SKETCH = _WAVES**2
EVEN = SKETCH // 2
"""A mirror leaves a sketch's first ``EVEN`` values as they are, and negates the rest."""

_CENTRES = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE
# Cosines, faded towards the border, which a crop changes most.
_BASIS = np.cos(np.pi * np.outer(range(_WAVES), _CENTRES)) * np.sin(np.pi * _CENTRES) ** 0.5
_LOPSIDED = 1.5  # what differs between a tongue's two halves is more its own than what they share
_STEPS = 12
_RIM, _MIDDLE = np.s_[2:-2, 2:-2], np.s_[SIDE // 4 : -SIDE // 4, SIDE // 4 : -SIDE // 4]


def sketch(picture: np.ndarray) -> np.ndarray:
    """A unit vector (SKETCH,) of coarse shapes. Copies have an inner product near 1."""
    waves = _BASIS @ _detail(picture, 1, 4, 8) @ _BASIS.T
    values = np.concatenate([waves[:, ::2].ravel(), _LOPSIDED * waves[:, 1::2].ravel()])
    return (values / (np.linalg.norm(values) + 1)).astype(np.float32)


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The correlation of fine detail after alignment: near 1 for copies, and low for strangers.

    The middle must agree by itself too, or any two cut-outs would match by their outlines.
    """
    first, second = first.astype(np.float32), second.astype(np.float32)
    moved = _warped(Image.fromarray(second), _alignment(first, second))
    outside = np.isnan(moved)
    shared = _blurred(outside, 1) < 0.03
    a, b = (shared * _detail(p, 0.7, 1.5, 2) for p in (first, np.where(outside, first, moved)))
    return min(_correlation(a[part], b[part]) for part in (_RIM, _MIDDLE))


def difference(first: np.ndarray, second: np.ndarray) -> float:
    """How far the pixels differ as they lie, at equal brightness, as a share of that brightness."""
    a, b = (picture / (np.linalg.norm(picture) + 1) for picture in (first, second))
    return float(np.linalg.norm(a - b))


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    """Falls to 0 where there is next to no detail, since two blanks prove nothing."""
    return float((a * b).sum() / max(np.sqrt((a * a).sum() * (b * b).sum()), 0.2 * a.size))


def _detail(picture: np.ndarray, finest: float, coarsest: float, around: float) -> np.ndarray:
    """A band of detail at even contrast, so that brightness and strong edges count for little."""
    band = _blurred(picture, finest) - _blurred(picture, coarsest)
    return band / np.sqrt(_blurred(band * band, around) + 0.1)


def _blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    return _gaussian(sigma) @ picture @ _gaussian(sigma).T


@cache
def _gaussian(sigma: float) -> np.ndarray:
    distances = (_CENTRES[:, None] - _CENTRES) * SIDE / sigma
    weights = np.where(abs(distances) < 4, np.exp(-(distances**2) / 2), 0)
    return weights / weights.sum(1, keepdims=True)


def _alignment(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The affine map (3, 3) from ``first`` to ``second``, each spanning -1 to 1.

    Inverse compositional Lucas-Kanade, on coarse detail at half size.
    """
    target, source = (_detail(picture, 1.5, 5, 8)[::2, ::2] for picture in (first, second))
    places = np.linspace(-1, 1, len(target), dtype=np.float32)
    down, across = np.gradient(target, places[1] - places[0])
    slopes = np.array([g * p for g in (across, down) for p in (places, places[:, None], 1)])
    slopes = slopes.reshape(6, -1)
    solver = np.linalg.inv(slopes @ slopes.T + np.eye(6, dtype=np.float32)) @ slopes
    image, affine = Image.fromarray(source), np.eye(3)
    for _ in range(_STEPS):
        error = (_warped(image, affine) - target).ravel()
        step = np.append(solver @ np.where(np.isnan(error), 0, error), [0, 0, 0]).reshape(3, 3)
        affine = affine @ np.linalg.inv(np.eye(3) + (1.2 * step).clip(-0.2, 0.2))
        if abs(step).max() < 0.003:
            break
    return affine


def _warped(image: Image.Image, affine: np.ndarray) -> np.ndarray:
    """NaN where the map leads outside ``image``."""
    (a, b, x), (c, d, y) = affine[:2].tolist()
    half = image.width / 2
    in_pixels = a, b, half * (x + 1 - a - b), c, d, half * (y + 1 - c - d)
    method, bilinear = Image.Transform.AFFINE, Image.Resampling.BILINEAR
    return np.asarray(image.transform(image.size, method, in_pixels, bilinear, fillcolor=np.nan))
