"""The photos that benchmarks/locator.py tries: real ones, and changed copies of them."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter

from edge_tongue.data.retakes import CHANGES as RETAKES
from edge_tongue.models.locator.dataset import Marked, box_of, full_mask, read_mask
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.errors import PhotoError
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.image.resample import Box
from edge_tongue.runtime.locate import as_box, locate
from edge_tongue.runtime.outcomes import Outcome


class Case(NamedTuple):
    image: Image.Image
    box: Box | None = None
    mask: Image.Image | None = None

    @property
    def width(self) -> int:
        """The tongue's, in pixels."""
        return self.box[2] - self.box[0]


def marked_cases(photos: Iterable[Marked]) -> Iterator[Case]:
    for marked in photos:
        try:
            image = Image.fromarray(decode(marked.path).pixels)
            mask = read_mask(marked.mask, image.size) if marked.mask else None
        except PhotoError:
            continue  # three of BioHit's masks are inverted
        yield Case(image, marked.box) if mask is None else _outlined(image, mask)


def model_labelled(paths: Iterable[Path], locators: Collection[Engine]) -> Iterator[Case]:
    """Photos that have no labels, outlined by the first of ``locators`` that finds a tongue."""
    for photo in map(decode, paths):
        masks = (full_mask(photo, locate(locator, photo.pixels)) for locator in locators)
        image, mask = Image.fromarray(photo.pixels), next(filter(np.any, masks), None)
        yield Case(image) if mask is None else _outlined(image, mask)


def _outlined(image: Image.Image, mask: np.ndarray) -> Case:
    return Case(image, box_of(mask), Image.fromarray(mask))


def sample_pictures() -> list[Image.Image]:
    """The colour photos that scikit-learn and scikit-image install. No tuning has used them."""
    import skimage.data
    from sklearn.datasets import load_sample_image

    names = ("astronaut", "chelsea", "coffee", "rocket", "retina", "immunohistochemistry")
    pictures = [
        *(load_sample_image(f"{name}.jpg") for name in ("china", "flower")),
        *(getattr(skimage.data, name)() for name in names),
        skimage.data.stereo_motorcycle()[0],
    ]
    return [Image.fromarray(pixels) for pixels in pictures]


def saved_as_jpeg(image: Image.Image, quality: int = 90) -> Image.Image:
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=quality)
    return Image.open(saved).convert("RGB")


def tinted(image: Image.Image, *gains: float) -> Image.Image:
    return image.point([min(round(level * gain), 255) for gain in gains for level in range(256)])


def shrunk_onto(case: Case, picture: Image.Image, rng: Generator) -> Case:
    """The photo at a third of its size, somewhere on ``picture`` at the photo's full size."""
    scene, small = picture.resize(case.image.size), case.image.reduce(3)
    corner = rng.integers(np.subtract(scene.size, small.size) + 1)
    scene.paste(small, tuple(corner))
    box = case.box and as_box((np.array(case.box) / 3 + np.tile(corner, 2)).round())
    return Case(saved_as_jpeg(scene), box)


def selfie(case: Case, picture: Image.Image, rng: Generator, share: float) -> Case:
    """The tongue as ``share`` of an upright frame's width, tilted up to 30°, under a warm lamp."""
    scene, truth = picture.resize((720, 960)), Image.new("1", (720, 960))
    size = tuple(round(side * scene.width * share / case.width) for side in case.image.size)
    angle = rng.uniform(-30, 30)
    face = case.image.convert("RGBA").resize(size)
    face = face.rotate(angle, Image.Resampling.BICUBIC, expand=True)
    corner = tuple(rng.integers(np.subtract(scene.size, face.size).clip(1)))
    scene.paste(face, corner, face)
    truth.paste(case.mask.resize(size).rotate(angle, expand=True), corner)
    return Case(saved_as_jpeg(_noisy(tinted(scene, 1, 0.88, 0.7), 3, rng)), truth.getbbox())


def random_crop(picture: Image.Image, rng: Generator, least: float = 0.2) -> Case:
    sides = (min(picture.size) * rng.uniform(least, 1) * rng.uniform(0.75, 1, 2)).astype(int)
    corner = rng.integers(picture.size - sides + 1)
    return Case(picture.crop(as_box(np.concatenate([corner, corner + sides]))))


def flower_on(flower: Image.Image, picture: Image.Image, rng: Generator) -> Case:
    """A crop of a cut-out flower, turned and set on ``picture``."""
    flower = flower.convert("RGBA").resize((400, 400))
    flower = flower.rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC)
    scene = picture.resize(flower.size)
    scene.paste(flower, mask=flower)
    return random_crop(scene, rng, 0.5)


def _noisy(image: Image.Image, level: float, rng: Generator) -> Image.Image:
    noise = rng.normal(0, level, (image.height, image.width, 1))
    return Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))


def _blurred(case: Case, share: float) -> Image.Image:
    return case.image.filter(ImageFilter.GaussianBlur(share * case.width))


def _halved(case: Case, rng: Generator) -> Image.Image:
    """The frame ends at the tongue's middle, on any of its four sides."""
    frame, side = [0, 0, *case.image.size], rng.integers(4)
    frame[side] = int(case.box[side] + case.box[side - 2]) // 2
    return case.image.crop(frame)


def _sideways(case: Case, rng: Generator) -> Image.Image:
    """Everything below the tongue's root is sheared by 45°. No real photo of this was at hand."""
    pixels, root = np.asarray(case.image), case.box[1] + (case.box[3] - case.box[1]) // 5
    reach = case.box[3] - root
    padded = np.pad(pixels, ((0, 0), (reach, reach), (0, 0)), "edge")
    rows, columns = np.indices(padded.shape[:2])
    columns = columns + rng.choice([-1, 1]) * (rows - root).clip(0)
    return Image.fromarray(padded[rows, columns.clip(0, padded.shape[1] - 1)])


def side_by_side(first: Case, second: Case, rng: Generator) -> Case:
    """Two photos, scaled so that the second tongue has 0.8 to 1.2 times the first one's width."""
    scale = rng.uniform(0.8, 1.2) * first.width / second.width
    left = first.image
    right = second.image.resize(tuple(round(side * scale) for side in second.image.size))
    scene = Image.new("RGB", (left.width + right.width, max(left.height, right.height)), "grey")
    scene.paste(left)
    scene.paste(right, (left.width, 0))
    return Case(scene)


class Change(NamedTuple):
    expected: Outcome
    apply: Callable[[Case, Generator], Image.Image]
    varies: bool = False
    """Whether it differs much from one draw to the next."""


def _turned(case: Case, rng: Generator) -> Image.Image:
    return case.image.rotate(rng.choice([90, 180, 270]), expand=True)


def _soft(case: Case, rng: Generator) -> Image.Image:
    return saved_as_jpeg(_blurred(case, rng.uniform(0.012, 0.015)))


def _scaled(case: Case, factor: float) -> Image.Image:
    size = tuple(round(side * factor) for side in case.image.size)
    return case.image.resize(size, Image.Resampling.BILINEAR)


def _cut_out(case: Case, ground: str) -> Image.Image:
    """A photo that has only a box stays as it is."""
    plain = Image.new("RGB", case.image.size, ground)
    return Image.composite(case.image, plain, case.mask) if case.mask else case.image


CHANGES = {
    "half outside the frame": Change(Outcome.INCOMPLETE, _halved, varies=True),
    "upside down or on its side": Change(Outcome.NOT_UPRIGHT, _turned, varies=True),
    "blurred by 1.2 to 1.5%": Change(Outcome.BLURRED, _soft, varies=True),
    "red and blue swapped": Change(
        Outcome.SWAPPED_CHANNELS, lambda case, rng: Image.merge("RGB", case.image.split()[::-1])
    ),
    "pointing sideways": Change(Outcome.SIDEWAYS, _sideways),
    "noise of 20 levels": Change(Outcome.NOISY, lambda case, rng: _noisy(case.image, 20, rng)),
    "tongue 32 px across": Change(
        Outcome.TOO_SMALL, lambda case, rng: _scaled(case, 32 / case.width)
    ),
    "blurred by 3%, with noise": Change(
        Outcome.BLURRED, lambda case, rng: _noisy(_blurred(case, 0.03), 2, rng)
    ),
    "shaken by 15%": Change(
        Outcome.BLURRED,
        lambda case, rng: case.image.filter(ImageFilter.BoxBlur((0.075 * case.width, 0))),
    ),
    "a fifth as bright": Change(
        Outcome.TOO_DARK, lambda case, rng: tinted(case.image, 0.2, 0.2, 0.2)
    ),
    "three times as bright": Change(
        Outcome.OVEREXPOSED, lambda case, rng: tinted(case.image, 3, 3, 3)
    ),
    "grey": Change(Outcome.GREYSCALE, lambda case, rng: case.image.convert("L").convert("RGB")),
    "cool light": Change(Outcome.OK, lambda case, rng: tinted(case.image, 0.9, 1, 1.1)),
    "warm light": Change(Outcome.OK, lambda case, rng: tinted(case.image, 1.1, 1, 0.9)),
    "other-phone retake": Change(
        Outcome.OK, lambda case, rng: RETAKES["phone"](case.image, rng), varies=True
    ),
    "cropped to the tongue's box": Change(Outcome.OK, lambda case, rng: case.image.crop(case.box)),
    "cut out on black": Change(Outcome.OK, lambda case, rng: _cut_out(case, "black")),
    "cut out on white": Change(Outcome.OK, lambda case, rng: _cut_out(case, "white")),
    "enlarged to 4,000 px": Change(
        Outcome.OK, lambda case, rng: _scaled(case, 4000 / case.image.width)
    ),
}
"""Percentages are of the tongue's width."""
