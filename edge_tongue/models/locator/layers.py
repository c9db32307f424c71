"""Renders a stack of pictures through a window, point-sampled as ``resample.view`` does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageChops

_OPAQUE, TRANSPARENT = Image.new("L", (1, 1), 255), Image.new("L", (1, 1), 0)
_CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])

Colours = tuple[float, ...]
"""A colour matrix, as ``Image.convert`` takes it."""


@dataclass(frozen=True)
class Layer:
    image: Image.Image
    """RGB."""
    placement: np.ndarray
    """(3, 3): from the picture, as the unit square, to the scene."""
    alpha: Image.Image | None = None
    """Stretched over the picture, as ``label`` is. A labelled pixel is always opaque."""
    label: Image.Image | None = None
    colours: Colours | None = None
    smooth: bool = False
    """Whether to interpolate the picture's pixels."""

    def moved(self, transform: np.ndarray) -> Layer:
        return replace(self, placement=transform @ self.placement)


def onto(box: Sequence[float] | np.ndarray) -> np.ndarray:
    """The transform from the unit square to ``box`` (x0, y0, x1, y1)."""
    x0, y0, x1, y1 = box
    return np.array([[x1 - x0, 0, x0], [0, y1 - y0, y0], [0, 0, 1]], float)


def onto_view(window: Sequence[float] | np.ndarray) -> np.ndarray:
    """The transform from ``window`` to the unit square."""
    return np.linalg.inv(onto(window))


def rotation(angle: float) -> np.ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def around(centre: np.ndarray, sides: np.ndarray) -> np.ndarray:
    return np.concatenate([centre - sides / 2, centre + sides / 2])


def bounds(transform: np.ndarray, points: np.ndarray = _CORNERS[:2]) -> np.ndarray:
    """The box of ``points`` (2, K) after ``transform``; by default, of the unit square."""
    moved = transform[:2, :2] @ points + transform[:2, 2:]
    return np.concatenate([moved.min(1), moved.max(1)])


def colour_matrix(matrix: np.ndarray, offset: np.ndarray | None = None) -> Colours:
    return tuple(np.column_stack([matrix, np.zeros(3) if offset is None else offset]).flat)


def render(layers: Sequence[Layer], size: tuple[int, int]) -> tuple[Image.Image, Image.Image]:
    """The unit square of the scene at ``size`` (width, height), and its labels."""
    view, labels = Image.new("RGB", size), Image.new("L", size)
    to_pixels = np.diag([*size, 1])
    for layer in layers:
        _paste(layer, to_pixels @ layer.placement, view, labels)
    return view, labels


def _paste(layer: Layer, placement: np.ndarray, view: Image.Image, labels: Image.Image) -> None:
    left, top, right, bottom = bounds(placement).tolist()
    x0, y0 = max(int(left), 0), max(int(top), 0)
    x1, y1 = min(int(right) + 1, view.width), min(int(bottom) + 1, view.height)
    if x0 >= x1 or y0 >= y1:
        return
    across, down, _ = (np.linalg.inv(placement) @ [[1, 0, x0], [0, 1, y0], [0, 0, 1]]).tolist()

    def warp(image: Image.Image, smooth: bool = False) -> Image.Image:
        matrix = [image.width * v for v in across] + [image.height * v for v in down]
        resample = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
        return image.transform((x1 - x0, y1 - y0), Image.Transform.AFFINE, matrix, resample)

    picture, alpha = warp(layer.image, layer.smooth), warp(layer.alpha or _OPAQUE)
    if layer.colours:
        picture = picture.convert("RGB", layer.colours)
    if layer.label:
        label = warp(layer.label)
        alpha = ImageChops.lighter(alpha, label)
        labels.paste(ImageChops.lighter(label, labels.crop((x0, y0, x1, y1))), (x0, y0))
    view.paste(picture, (x0, y0), alpha)
