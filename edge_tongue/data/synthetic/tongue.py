"""Drawn tongues, for the demo, the self-test vectors and the tests: pictures of nobody.

The signs are exaggerated so that a small network learns them in seconds. They are cartoons of the
attributes' names, and say nothing about what those look like in a clinic.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

SIGNS = (
    *("pale-red", "pale", "red", "dark", "red tip and sides"),
    *("plump", "tender", "tooth marks", "stasis spots"),
    *("thin coating", "white coating", "yellow coating", "greasy coating", "dry", "others"),
)
_BODY_COLOURS = {
    "pale-red": (214, 120, 128),
    "pale": (230, 182, 182),
    "red": (200, 58, 72),
    "dark": (128, 72, 108),
}
_LIGHTEST_SKIN, _DARKEST_SKIN = np.array((228, 184, 156)), np.array((134, 90, 66))


class _Canvas:
    """A picture, and coordinates in which the tongue is about 2 across and hangs down ``y``."""

    def __init__(self, size: tuple[int, int], rng: np.random.Generator) -> None:
        self.size, self.rng = size, rng
        width, height = size
        self.unit = min(size) * rng.uniform(0.22, 0.27)
        centre = np.array(size) / 2 + rng.uniform(-0.15, 0.15, 2) * self.unit
        across = ((np.arange(width) - centre[0]) / self.unit).astype(np.float32)
        down = ((np.arange(height) - centre[1]) / self.unit).astype(np.float32)[:, None]
        tilt = rng.uniform(-0.12, 0.12)
        self.x, self.y = across + tilt * down, down - tilt * across
        self.planes = np.zeros((3, height, width), np.float32)

    def noise(self, per_unit: float) -> np.ndarray:
        """Smooth noise of about unit spread, with ``per_unit`` bumps to a unit of length."""
        columns, rows = (max(2, round(side / self.unit * per_unit)) for side in self.size)
        coarse = Image.fromarray(self.rng.standard_normal((rows, columns), np.float32))
        return np.asarray(coarse.resize(self.size, Image.Resampling.BICUBIC))

    def oval(self, y: float, half_width: float, half_height: float) -> np.ndarray:
        """The distance from a point on the midline: 1 on the oval's edge."""
        return np.sqrt((self.x / half_width) ** 2 + ((self.y - y) / half_height) ** 2)

    def paint(self, colour: ArrayLike, cover: np.ndarray | float) -> None:
        self.planes += (np.asarray(colour, np.float32)[:, None, None] - self.planes) * cover


def _within(distance: np.ndarray, softness: float) -> np.ndarray:
    """1 where ``distance`` is under 1 and 0 beyond, with a ramp ``softness`` wide between."""
    return np.clip((1 - distance) / softness + 0.5, 0, 1)


def draw_tongue(
    signs: Collection[str], rng: np.random.Generator, size: tuple[int, int] = (320, 320)
) -> tuple[np.ndarray, np.ndarray]:
    """A lower face with a tongue that shows ``signs``; ``size`` is the width and the height.

    Returns the picture, uint8 RGB (H, W, 3), and the tongue's mask, bool (H, W).
    """
    if unknown := sorted(set(signs) - set(SIGNS)):
        raise ValueError(f"Cannot draw {', '.join(unknown)}. The signs are: {', '.join(SIGNS)}.")
    canvas = _Canvas(size, rng)
    half_width = rng.uniform(1.15, 1.25) if "plump" in signs else rng.uniform(0.85, 0.97)
    grain = canvas.noise(22)
    _draw_face(canvas, half_width)
    face = canvas.planes * (1 + 0.025 * grain)

    distance, cover = _outline(canvas, signs, half_width)
    face *= 1 - 0.45 * _within(distance - 0.06, 0.22)  # the tongue's shadow
    _draw_surface(canvas, signs, distance, grain)

    picture = face + (canvas.planes - face) * cover
    light = rng.uniform(0.92, 1.06) * rng.uniform(0.98, 1.02, (3, 1, 1))
    picture *= light.astype(np.float32) * (1 + rng.uniform(-0.04, 0.04) * canvas.x)
    pixels = picture.clip(0, 255).astype(np.uint8)
    return np.stack(tuple(pixels), axis=-1), cover > 0.5


def _draw_face(canvas: _Canvas, half_width: float) -> None:
    rng, x, y = canvas.rng, canvas.x, canvas.y
    skin = _LIGHTEST_SKIN + rng.uniform() * (_DARKEST_SKIN - _LIGHTEST_SKIN)
    jaw = canvas.oval(-1.2, rng.uniform(2.4, 2.8), rng.uniform(3.1, 3.4))
    canvas.paint(rng.uniform(50, 190) + rng.uniform(-25, 25, 3), 1.0)
    canvas.paint(skin, _within(jaw, 0.02))
    canvas.planes *= 1 - 0.3 * np.minimum(jaw, 1) ** 4 + 0.025 * canvas.noise(1.5)
    nostrils = np.sqrt(((np.abs(x) - 0.33) / 0.2) ** 2 + ((y + 2.15) / 0.1) ** 2)
    canvas.paint(skin * 0.3, _within(nostrils, 0.8))

    mouth = canvas.oval(-0.55, half_width + rng.uniform(0.12, 0.22), rng.uniform(0.78, 0.88))
    lips = 0.4 * skin + 0.6 * np.array((184, 84, 92)) * rng.uniform(0.85, 1.1)
    canvas.paint(lips, _within(mouth - rng.uniform(0.22, 0.3), 0.1))
    canvas.paint((40, 14, 18), _within(mouth, 0.08))
    teeth = _within(mouth + 0.04, 0.04) * _within(y + rng.uniform(2.14, 2.3), 0.03)
    canvas.paint((226, 216, 196), teeth * np.minimum(0.4 + 3 * np.abs(np.sin(13 * x)), 1))


def _outline(
    canvas: _Canvas, signs: Collection[str], half_width: float
) -> tuple[np.ndarray, np.ndarray]:
    """The distance from the tongue's middle (1 on its edge), and how much of a pixel it covers."""
    rng, x, y = canvas.rng, canvas.x, canvas.y
    across = np.abs(x) / half_width
    along = np.abs(y + 0.25) / np.where(y < -0.25, np.float32(0.85), rng.uniform(1.4, 1.6))
    squareness = np.where(y < -0.25, np.float32(3), rng.uniform(2.0, 2.6))
    distance = (across**squareness + along**squareness) ** (1 / squareness)
    if "tooth marks" in signs:
        bites = np.cos(rng.uniform(7, 8.5) * np.arctan2(np.abs(x), y + 0.25)) ** 2
        distance *= 1 + 0.15 * bites**2 * _within(0.6 - y, 0.3) * _within(1.6 - distance, 0.5)
    return distance, _within(distance, 1.5 / canvas.unit)


def _draw_surface(
    canvas: _Canvas, signs: Collection[str], distance: np.ndarray, grain: np.ndarray
) -> None:
    """Fill the canvas with the tongue's surface; the caller cuts it to the outline."""
    rng, x, y = canvas.rng, canvas.x, canvas.y
    named = [colour for sign, colour in _BODY_COLOURS.items() if sign in signs]
    canvas.paint(np.mean(named or [(206, 126, 130)], axis=0) + rng.uniform(-6, 6, 3), 1.0)
    mottle = canvas.noise(4)

    if "red tip and sides" in signs:
        canvas.paint((206, 36, 54), 0.9 * _within(1.72 - distance, 0.2) * _within(0.4 - y, 0.5))
    if any(sign.endswith("coating") for sign in signs):
        thickness = 0.9 if "greasy coating" in signs else 0.5 if "thin coating" in signs else 0.7
        colour = (216, 186, 78) if "yellow coating" in signs else (234, 228, 218)
        patch = _within(distance + 0.38 + 0.03 * mottle, 0.3)
        canvas.paint(colour, patch * np.clip(thickness + 0.08 * grain, 0, 1))
    if "others" in signs:  # bare patches with pale rims, as on a geographic tongue
        patches = 1.45 - canvas.noise(2.6)
        canvas.paint((240, 228, 214), 0.85 * _within(patches - 0.35, 0.2))
        canvas.paint((188, 66, 82), 0.9 * _within(patches, 0.2))
    if "stasis spots" in signs:
        canvas.paint((58, 24, 56), 0.85 * _within(2.05 - canvas.noise(7), 0.4))
    if "dry" in signs:
        cracks = np.abs(np.sin(rng.uniform(7, 9) * (y + 0.5 * np.abs(x)) + 0.6 * mottle))
        canvas.paint((96, 22, 34), 0.8 * _within(cracks * 4, 1) * _within(distance + 0.3, 0.2))

    groove = _within(np.abs(x + 0.015 * mottle) * 16, 2) * _within(np.abs(y + 0.1) * 1.2, 0.6)
    roughness = 0.025 if "tender" in signs else 0.05
    shade = 1 - 0.25 * np.minimum(distance, 1) ** 6 - 0.5 * _within(y + 1.95, 0.5)
    canvas.planes *= shade - rng.uniform(0.1, 0.25) * groove + roughness * grain + 0.015 * mottle
    if "dry" not in signs:
        wet = _within(canvas.oval(rng.uniform(0.3, 0.7), 0.6, 0.3), 1)
        gloss = 0.4 if "tender" in signs else 0.0
        canvas.paint((250, 244, 244), wet * np.clip(gloss + 0.6 * (grain - 1), 0, 0.8))
