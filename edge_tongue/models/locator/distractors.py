"""Drawn props for the locator's training scenes: heads to set a mouth in, and look-alikes."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from edge_tongue.models.locator.sources import Source

_SIDE = 128
HEAD_LEVEL = 200
"""The grey of a head's skin, before it is tinted."""
HEAD_MOUTH = (0.5, 0.74)


def _box(x: float, y: float, half_width: float, half_height: float) -> list[float]:
    return [_SIDE * v for v in (x - half_width, y - half_height, x + half_width, y + half_height)]


def mottled(rng: np.random.Generator, colour: np.ndarray, strength: float) -> Image.Image:
    """One colour, with shading and grain of about ``strength`` of it."""
    light = np.ones((_SIDE, _SIDE), np.float32)
    for cells in (3, 12, 64):
        noise = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
        noise = noise.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
        light += strength * rng.uniform() * (3 / cells) ** 0.3 * np.asarray(noise)
    return Image.fromarray((light[..., None] * colour).clip(0, 255).astype(np.uint8))


def feathered() -> Image.Image:
    """An alpha that fades out towards a picture's edges and corners."""
    steps = np.abs(np.linspace(-1, 1, _SIDE)) ** 6
    distance = (steps + steps[:, None]) ** (1 / 6)
    return Image.fromarray((255 * np.clip((1 - distance) / 0.16, 0, 1)).astype(np.uint8))


def head(rng: np.random.Generator) -> Source:
    """A grey head with hair, eyes and nostrils but no mouth, to be tinted to a photo's skin."""
    image = mottled(rng, np.full(3, HEAD_LEVEL), 0.12)
    draw, dark = ImageDraw.Draw(image), (int(rng.uniform(15, 80)),) * 3
    draw.ellipse(_box(0.5, 0, 0.7, rng.uniform(0.08, 0.22)), dark)
    eyes = rng.uniform(0.33, 0.4)
    for side in (-1, 1):
        draw.ellipse(_box(0.5 + 0.2 * side, eyes - 0.07, 0.11, 0.012), dark)
        draw.ellipse(_box(0.5 + 0.2 * side, eyes, 0.09, 0.02), (245,) * 3)
        draw.ellipse(_box(0.5 + 0.2 * side, eyes, 0.04, 0.024), dark)
        draw.ellipse(_box(0.5 + 0.06 * side, 0.54, 0.035, 0.014), dark)
    alpha = Image.new("L", image.size)
    ImageDraw.Draw(alpha).ellipse(_box(0.5, 0.5, 0.5, 0.5), 255)
    return Source(image.filter(ImageFilter.GaussianBlur(1)), alpha=alpha)


def flesh_colour(rng: np.random.Generator) -> np.ndarray:
    """Some red, pink or skin colour."""
    green = rng.uniform(0.15, 0.8)
    return rng.uniform(150, 250) * np.array([1, green, green + rng.uniform(-0.15, 0.2)])


def blob(rng: np.random.Generator) -> Source:
    """A tongue's colour and roughly its shape, and nothing else of one."""
    image = mottled(rng, flesh_colour(rng), rng.choice([0, 0.08, 0.25]))
    alpha = Image.new("L", image.size)
    draw = ImageDraw.Draw(alpha)
    outline = _box(0.5, 0.5, *rng.uniform(0.33, 0.48, 2))
    if rng.random() < 0.6:
        draw.ellipse(outline, 255)
    else:
        draw.rounded_rectangle(outline, int(rng.uniform(0, 0.3) * _SIDE), 255)
    return Source(image, alpha=alpha.filter(ImageFilter.GaussianBlur(rng.uniform(0, 2))))


def emptied(source: Source, rng: np.random.Generator) -> Source:
    """An open mouth: the photo, dark where its tongue was."""
    assert source.label
    hole = source.label.filter(ImageFilter.BoxBlur(3))
    hole = ImageChops.add(hole, hole)  # widened, so that no rim of the tongue is left
    image = source.image.copy()
    image.paste(tuple(int(c) for c in flesh_colour(rng) * rng.uniform(0.05, 0.2)), mask=hole)
    return Source(image)
