"""Drawn pictures that resemble a tongue and show none: blobs, flowers, lips and teeth."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from edge_tongue.models.locator.draws import chance
from edge_tongue.models.locator.sources import Source

SIDE = 192
_STEPS = np.linspace(-1, 1, SIDE, dtype=np.float32)
_X, _Y = _STEPS[None], _STEPS[:, None]


def oval(x: float, y: float, half_width: float, half_height: float) -> list[float]:
    """The box of an oval, given in shares of the picture."""
    return [SIDE * v for v in (x - half_width, y - half_height, x + half_width, y + half_height)]


def _noise(rng: Generator, columns: int, rows: int) -> np.ndarray:
    coarse = Image.fromarray(rng.standard_normal((rows, columns), np.float32))
    return np.asarray(coarse.resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def _picture(levels: np.ndarray) -> Image.Image:
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def _painted(under: np.ndarray, colour: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return under + (colour - under) * cover.clip(0, 1)[..., None]


def mottled(rng: Generator, colour: np.ndarray, strength: float) -> Image.Image:
    """One colour, with shading and grain of about ``strength`` of it."""
    light = np.ones((SIDE, SIDE), np.float32)
    for cells in (3, 12, 96):
        light += strength * rng.uniform() * (3 / cells) ** 0.3 * _noise(rng, cells, cells)
    return _picture(light[..., None] * colour)


def flesh_colour(rng: Generator) -> np.ndarray:
    """Some red, pink or skin colour."""
    green = rng.uniform(0.15, 0.85)
    return rng.uniform(150, 250) * np.array([1, green, green + rng.uniform(-0.15, 0.2)])


def blob(rng: Generator) -> Source:
    """A tongue's colour and roughly its shape, and nothing else of one."""
    image = mottled(rng, flesh_colour(rng), rng.choice([0, 0.08, 0.25]))
    alpha = Image.new("L", image.size)
    draw = ImageDraw.Draw(alpha)
    outline = oval(0.5, 0.5, *rng.uniform(0.33, 0.48, 2))
    if chance(rng, 0.6):
        draw.ellipse(outline, 255)
    else:
        draw.rounded_rectangle(outline, int(rng.uniform(0, 0.3) * SIDE), 255)
    return Source(image, alpha=alpha.filter(ImageFilter.GaussianBlur(rng.uniform(0, 2))))


def flower(rng: Generator) -> Source:
    """Pink petals that overlap, each shaded and veined."""
    tip, base = flesh_colour(rng), rng.uniform((150, 30, 0), (255, 240, 200))
    levels, cover = np.zeros((SIDE, SIDE, 3)), np.zeros((SIDE, SIDE))
    count, width, veins = rng.integers(3, 8), rng.uniform(0.2, 0.4), rng.uniform(0, 0.05)
    grain = 1 + 0.05 * _noise(rng, 8, 8) + 0.02 * rng.uniform() * _noise(rng, 96, 96)
    for angle in (np.arange(count) + rng.normal(0, 0.12, count)) * 2 * np.pi / count:
        along = _X * np.cos(angle) + _Y * np.sin(angle)
        across = (_Y * np.cos(angle) - _X * np.sin(angle)) / width
        distance = np.hypot((along - 0.5) / 0.48, across)
        shade = 1 - rng.uniform(0, 0.3) * distance**4 + rng.normal(0, 0.1) * across
        shade = shade * grain + veins * np.sin(14 * across / (along.clip(0) + 0.3))
        petal = _painted(base, tip, along * rng.uniform(1.2, 3)) * shade[..., None]
        levels = _painted(levels, petal, 40 * (1 - distance) + 2)
        cover = np.maximum(cover, 40 * (1 - distance))
    return Source(_picture(levels), alpha=_picture(255 * cover))


def mouth(rng: Generator) -> Source:
    """Full lips, closed or parted over rows of teeth and gums."""
    skin = rng.uniform(120, 240) * np.array([1, rng.uniform(0.68, 0.85), rng.uniform(0.55, 0.75)])
    levels = np.asarray(mottled(rng, skin, 0.1), np.float32)
    arch = (1 - (_X / rng.uniform(0.75, 1.1)) ** 2).clip(1e-3) ** rng.uniform(0.5, 0.9)
    down = (_Y + rng.uniform(-0.1, 0.3) * _X**2 + 0.1) / arch
    gap = rng.uniform(0.1, 0.6) if chance(rng, 0.65) else 0.015
    depth = (np.abs(down) - gap) / np.where(
        down < 0, rng.uniform(0.12, 0.35), rng.uniform(0.25, 0.7)
    )
    creases = rng.uniform(0, 0.08) * _noise(rng, 60, 6) + 0.03 * _noise(rng, 90, 90)
    shade = 0.7 + 0.35 * np.sin(2.4 * depth.clip(0, 1)) + creases
    lips = _painted(flesh_colour(rng) * shade[..., None], np.full(3, 245), 8 * (shade - 1.08))
    levels = _painted(levels, lips, rng.uniform(3, 15) * (1 - depth))

    gums = np.asarray(mottled(rng, flesh_colour(rng), 0.12), np.float32)
    bulge = np.abs(np.sin(rng.uniform(7, 15) * np.arcsin(0.9 * _X))) ** 0.3
    bite, crown = rng.uniform(0.01, 0.6 * gap + 0.02), rng.uniform(0.15, 0.35)
    enamel = rng.uniform(180, 250) * np.array([1, rng.uniform(0.85, 1), rng.uniform(0.6, 0.95)])
    inside = _painted(gums, enamel * bulge[..., None], 30 * (bite + crown * bulge - np.abs(down)))
    inside = _painted(inside, np.array([45, 15, 20]), 40 * (bite - np.abs(down)))
    inside = inside * (1 - 0.5 * _X**2)[..., None]
    return Source(_picture(_painted(levels, inside, -25 * depth)))


def emptied(source: Source, rng: Generator) -> Source:
    """An open mouth: the photo, dark where its tongue was."""
    assert source.label
    hole = source.label.filter(ImageFilter.BoxBlur(3))
    hole = ImageChops.add(hole, hole)  # widened, so that no rim of the tongue is left
    image = source.image.copy()
    image.paste(tuple(int(c) for c in flesh_colour(rng) * rng.uniform(0.05, 0.2)), mask=hole)
    return Source(image)
