"""Simulates taking a photo again. No public set has labelled repeat shots.

These changes are applied to the whole photo, before locating, and only to measure and calibrate.
Training has its own augmentation, which has none of the ``UNSEEN`` kinds of change.
"""

import io
import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from edge_tongue.runtime.image import resample
from edge_tongue.runtime.image.colour import linear_levels
from edge_tongue.runtime.image.resample import Box

_TONGUE_SIDE = (
    320  # pixels: a larger photo is reduced first, so that the changes are not finer than a crop
)
_SMALLEST = 96  # a smaller image was reduced from a photo, and the retake is of that photo
_BICUBIC = Image.Resampling.BICUBIC


class Retake(NamedTuple):
    kind: str
    """A key of ``CHANGES``."""
    draw: int = 0
    """Another number gives another random retake of the same photo."""

    def of(self, pixels: np.ndarray, tongue: Box | None) -> np.ndarray:
        """From upright sRGB pixels (H, W, 3), and the tongue's box in them if it is known."""
        photo = _surroundings(pixels, tongue or resample.whole(pixels))
        rng = np.random.default_rng(
            [zlib.crc32(photo.tobytes()), zlib.crc32(self.kind.encode()), self.draw]
        )
        if max(photo.size) >= _SMALLEST or self.kind == "mirror":
            return np.asarray(CHANGES[self.kind](photo, rng))
        enlarged = photo.resize((8 * photo.width, 8 * photo.height), Image.Resampling.LANCZOS)
        return np.asarray(CHANGES[self.kind](enlarged, rng).resize(photo.size, _BICUBIC))


def _surroundings(pixels: np.ndarray, tongue: Box) -> Image.Image:
    x0, y0, x1, y1 = resample.widened(pixels, tongue, 100)
    photo = Image.fromarray(pixels[y0:y1, x0:x1])
    scale = _TONGUE_SIDE / max(tongue[2] - tongue[0], tongue[3] - tongue[1])
    return ImageOps.scale(photo, scale, Image.Resampling.LANCZOS) if scale < 1 else photo


def _saved(photo: Image.Image, format: str, quality: int) -> Image.Image:
    photo.save(file := io.BytesIO(), format, quality=quality, method=0)
    return Image.open(file).convert("RGB")


def _warped(photo: Image.Image, warp: Callable[[Image.Image], Image.Image]) -> Image.Image:
    """What moves into the frame repeats the photo's edge."""
    pad = max(photo.size) // 8
    padded = np.pad(np.asarray(photo), ((pad, pad), (pad, pad), (0, 0)), "edge")
    return ImageOps.crop(warp(Image.fromarray(padded)), pad)


def _same_booth(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Mirrored half the time, a tilt within 8°, a shift within 3%, 4/5 of the size, and JPEG."""
    photo = ImageOps.mirror(photo) if rng.random() < 0.5 else photo
    tilt, shift = rng.uniform(-8, 8), tuple(rng.uniform(-0.03, 0.03, 2) * photo.size)
    moved = _warped(photo, lambda padded: padded.rotate(tilt, _BICUBIC, translate=shift))
    return _saved(ImageOps.scale(moved, 0.8), "JPEG", 75)


def _other_phone(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Exposure within half a stop, a white-balance error of 4.5°, and other camera processing."""
    direction = rng.standard_normal(3)
    direction -= direction.mean()  # at right angles to grey
    error = np.sqrt(3) * np.tan(np.radians(4.5)) * direction / np.linalg.norm(direction)
    linear = (linear_levels() * (1 + error[:, None]) * 2 ** rng.uniform(-0.5, 0.5)).clip(0, 1)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    changed = photo.point((255 * encoded).round().astype(int).ravel().tolist())
    for enhancer in (ImageEnhance.Color, ImageEnhance.Contrast):
        changed = enhancer(changed).enhance(rng.uniform(0.85, 1.15))
    sharpen = ImageFilter.UnsharpMask(1.5, int(rng.uniform(30, 100)), 0)
    changed = changed.filter(
        sharpen if rng.random() < 0.5 else ImageFilter.GaussianBlur(rng.uniform(0.3, 0.8))
    )
    # The black around a tongue that was cut out is not part of the scene.
    changed.paste(0, mask=Image.fromarray(~np.asarray(photo).any(2)))
    return _same_booth(changed, rng)


def _viewing_angle(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Seen from above, below or one side: each corner moves by up to 7% of the photo."""

    def warp(padded: Image.Image) -> Image.Image:
        corners = np.array([[0, 0], [0, 1], [1, 1], [1, 0]]) + rng.uniform(-0.07, 0.07, (4, 2))
        return padded.transform(
            padded.size, Image.Transform.QUAD, (corners * padded.size).ravel().tolist(), _BICUBIC
        )

    return _warped(photo, warp)


def _noise_reduction(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    """A phone's smoothing of skin, which keeps edges, and then a chat app's WebP."""
    smoothed = Image.blend(photo, photo.filter(ImageFilter.MedianFilter(3)), rng.uniform(0.5, 1))
    return _saved(smoothed, "WEBP", int(rng.integers(60, 90)))


def _local_tone_mapping(photo: Image.Image, rng: np.random.Generator) -> Image.Image:
    """A phone's HDR: shadows are lifted and bright areas lowered, and local contrast is kept."""
    light = (
        np.asarray(photo.convert("L").filter(ImageFilter.GaussianBlur(max(photo.size) / 16))) + 8.0
    )
    gain = (light.mean() / light) ** rng.uniform(0.3, 0.7)
    return Image.fromarray((np.asarray(photo) * gain[..., None]).clip(0, 255).astype(np.uint8))


UNSEEN = {"angle": _viewing_angle, "denoising": _noise_reduction, "hdr": _local_tone_mapping}
CHANGES: dict[str, Callable[[Image.Image, np.random.Generator], Image.Image]] = {
    "mirror": lambda photo, rng: ImageOps.mirror(photo),
    "booth": _same_booth,
    "phone": _other_phone,
    **UNSEEN,
}
BY_CAMERA = {"any": "phone", "fixed": "booth"}
"""The kind of retake that a model in each camera mode will meet."""
