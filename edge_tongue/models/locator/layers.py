"""A scene is a stack of pictures, which can be viewed through any window, as a photo can."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

WHOLE = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Layer:
    image: Image.Image
    """RGB."""
    placement: np.ndarray
    """(3, 3): from the picture to the scene, each being the unit square."""
    alpha: Image.Image | None = None
    """Stretched over the picture, as ``label`` is. By default the picture is opaque."""
    label: Image.Image | None = None
    colours: tuple[float, ...] | None = None
    """A colour matrix, as ``Image.convert`` takes it."""
    smooth: bool = False
    """Interpolate, as a photo of few pixels does; otherwise sample points, as a large one does."""


def onto_view(window: Sequence[float] | np.ndarray) -> np.ndarray:
    """The placement that stretches ``window`` (x0, y0, x1, y1) over the unit square."""
    x0, y0, x1, y1 = window
    return np.linalg.inv(np.array([[x1 - x0, 0, x0], [0, y1 - y0, y0], [0, 0, 1]]))


def rotation(angle: float) -> np.ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def placed(centre: np.ndarray, sides: np.ndarray, angle: float = 0.0) -> np.ndarray:
    """The placement of a picture's middle at ``centre``, turned by ``angle`` radians."""
    placement = rotation(angle) * [*sides, 1]
    placement[:2, 2] = centre - placement[:2, :2].sum(1) / 2
    return placement


def render(
    layers: Sequence[Layer], size: int, window: Sequence[float] = WHOLE
) -> tuple[Image.Image, Image.Image]:
    """The view of ``window``, and the labels under it."""
    view, labels = Image.new("RGB", (size, size)), Image.new("L", (size, size))
    to_pixels = np.diag([size, size, 1]) @ onto_view(window)
    for layer in layers:
        _paste(layer, to_pixels @ layer.placement, view, labels)
    return view, labels


def _paste(layer: Layer, placement: np.ndarray, view: Image.Image, labels: Image.Image) -> None:
    corners = placement[:2] @ [[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]]
    x0, y0 = (max(int(low), 0) for low in corners.min(1))
    x1, y1 = (min(int(high) + 1, view.width) for high in corners.max(1))
    if x0 >= x1 or y0 >= y1:
        return
    inverse = (np.linalg.inv(placement) @ [[1, 0, x0], [0, 1, y0], [0, 0, 1]])[:2]

    def warp(image: Image.Image, smooth: bool = False) -> Image.Image:
        matrix = (inverse * [[image.width], [image.height]]).ravel().tolist()
        resample = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
        return image.transform((x1 - x0, y1 - y0), Image.Transform.AFFINE, matrix, resample)

    picture = warp(layer.image, layer.smooth)
    if layer.colours:
        picture = picture.convert("RGB", layer.colours)
    view.paste(picture, (x0, y0), warp(layer.alpha or Image.new("L", (1, 1), 255)))
    if layer.label:
        labels.paste(warp(layer.label), (x0, y0))
