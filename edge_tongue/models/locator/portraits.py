"""Drawn heads and shoulders, in which a photo of a mouth is set to make a selfie."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from edge_tongue.models.locator.distractors import SIDE, mottled, oval
from edge_tongue.models.locator.draws import chance
from edge_tongue.models.locator.sources import Source

SKIN_LEVEL = 200
"""The grey of a head's skin, before it is tinted."""
HEAD_BOX = np.array([-1.6, -3.2, 1.6, 2.2])
BODY_BOX = np.array([-4.5, -3.8, 4.5, 7.0])
JAW_BOX = np.array([-2.0, -2.0, 2.0, 2.0])
"""Where each picture lies, in widths of the tongue from its centre."""


def head(rng: Generator) -> Source:
    """A grey head and neck with no mouth, to be tinted to a photo's skin."""
    image = mottled(rng, np.full(3, SKIN_LEVEL), 0.12)
    alpha = Image.new("L", image.size)
    face = oval(0.5, 0.38, rng.uniform(0.4, 0.5), rng.uniform(0.3, 0.43))
    neck = oval(0.5, 0.75, rng.uniform(0.22, 0.32), rng.uniform(0.12, 0.25))
    ImageDraw.Draw(alpha).ellipse(face, 255)
    image = Image.composite(
        image, ImageEnhance.Brightness(image).enhance(rng.uniform(0.5, 0.9)), alpha
    )
    ImageDraw.Draw(alpha).ellipse(neck, 255)

    draw, dark = ImageDraw.Draw(image), (int(rng.uniform(15, 80)),) * 3
    draw.ellipse(oval(0.5, 0, 0.7, rng.uniform(0.06, 0.18)), dark)
    eyes, nose = rng.uniform(0.22, 0.28), rng.uniform(0.37, 0.41)
    glasses = chance(rng, 0.3)
    for side in (-1, 1):
        draw.ellipse(oval(0.5 + 0.19 * side, eyes - 0.05, 0.1, 0.008), dark)
        draw.ellipse(oval(0.5 + 0.19 * side, eyes, 0.08, 0.015), (245,) * 3)
        draw.ellipse(oval(0.5 + 0.19 * side, eyes, 0.035, 0.018), dark)
        draw.ellipse(oval(0.5 + 0.06 * side, nose, 0.035, 0.012), dark)
        if glasses:
            draw.ellipse(oval(0.5 + 0.19 * side, eyes, 0.15, 0.055), outline=dark, width=3)
    return Source(image.filter(ImageFilter.GaussianBlur(1.5)), alpha=alpha)


def body(rng: Generator) -> Source:
    """Hair and clothed shoulders, which go behind a head."""
    image = mottled(rng, rng.uniform(10, 240) + rng.normal(0, 40, 3), rng.uniform(0.1, 0.6))
    alpha, hair = Image.new("L", image.size), Image.new("L", image.size)
    ImageDraw.Draw(alpha).ellipse(oval(0.5, 1, rng.uniform(0.4, 0.5), rng.uniform(0.5, 0.58)), 255)
    length = rng.uniform(0.14, 0.36)
    ImageDraw.Draw(hair).ellipse(oval(0.5, length, rng.uniform(0.18, 0.25), length), 255)
    colour = rng.uniform(15, 130) * rng.uniform() * np.array([1.2, 1, 0.85]) + 10
    image.paste(mottled(rng, colour, 0.5), mask=hair)
    alpha.paste(255, mask=hair)
    return Source(image, alpha=alpha)


def beyond_jaw(rng: Generator) -> Image.Image:
    """An alpha over ``JAW_BOX`` for what lies beside and below a chin, which a tongue may pass."""
    steps = np.linspace(JAW_BOX[0], JAW_BOX[2], SIDE)
    across = np.abs(steps - rng.normal(0, 0.12)) / rng.uniform(0.7, 1.2)
    jaw = rng.uniform(0.3, 0.95) - across ** rng.uniform(1.6, 3)
    outside = (steps[:, None] - jaw) / rng.uniform(0.02, 0.15)
    return Image.fromarray((255 * outside.clip(0, 1)).astype(np.uint8))


def feathered() -> Image.Image:
    """An alpha that fades out towards a picture's edges and corners."""
    steps = np.abs(np.linspace(-1, 1, SIDE)) ** 6
    distance = (steps + steps[:, None]) ** (1 / 6)
    return Image.fromarray((255 * np.clip((1 - distance) / 0.16, 0, 1)).astype(np.uint8))
