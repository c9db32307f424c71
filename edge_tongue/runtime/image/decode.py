"""The one decoder that training and inference share: any photo to upright sRGB pixels."""

from __future__ import annotations

import io
import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Union

import numpy as np
from PIL import Image

from ..errors import GreyscalePhoto, PhotoError
from ..messages import Message
from ..outcomes import Outcome
from .colour import declared_profile, to_srgb
from .colour_table import Conversion
from .files import find_photos
from .formats import Unusable, check_size, load, open_image
from .resample import Box

__all__ = ["Photo", "Source", "decode", "find_photos"]

Source = Union[str, "os.PathLike[str]", bytes, Image.Image, np.ndarray]

_STRIP = 64  # rows
_ORIENTATION = 0x0112
# By EXIF orientation, the ``Image.transpose`` method that makes a photo upright.
_TURNS = {2: 0, 3: 3, 4: 1, 5: 5, 6: 4, 7: 6, 8: 2}
_SIDEWAYS, _LAST_ROW_FIRST = {5, 6, 7, 8}, {3, 4, 7, 8}
# A caller's image may be loaded lazily, which two threads cannot do to it at once.
_IMAGE_LOCKS = [threading.Lock() for _ in range(61)]


@dataclass(frozen=True)
class Photo:
    pixels: np.ndarray
    """Upright sRGB, uint8 (H, W, 3), C-contiguous; perhaps decoded at a reduced scale."""
    size: tuple[int, int]
    """Width and height of the upright photo at full scale."""

    @property
    def reduction(self) -> float:
        """Full-scale pixels to one decoded pixel."""
        return self.size[0] / self.pixels.shape[1]

    def at_full_scale(self, box: Box) -> Box:
        """A box in ``pixels``, in the pixels of the photo as it was saved."""
        across, down = self.reduction, self.size[1] / self.pixels.shape[0]
        x0, y0, x1, y1 = box
        return round(x0 * across), round(y0 * down), round(x1 * across), round(y1 * down)


class _NoColour(Exception):
    pass


def decode(source: Source, short_side: int | None = None) -> Photo:
    """Read a photo. It may come back reduced, but never to a short side under ``short_side``.

    Every failure is a ``PhotoError`` that names the photo. ``source`` is left as it was.
    """
    name = os.fspath(source) if isinstance(source, (str, os.PathLike)) else "The photo"
    try:
        return _decode(source, short_side)
    except _NoColour:
        advice = Outcome.GREYSCALE.advice["en"]
        raise GreyscalePhoto(Message("{name}: {text}", name=name, text=advice)) from None
    except Unusable as fault:
        raise PhotoError(Message("{name} {fault}", name=name, fault=str(fault))) from fault
    except MemoryError as error:
        raise PhotoError(
            f"{name} cannot be decoded: there is not enough memory. Close other programs, or save "
            "a smaller copy."
        ) from error
    except Exception as error:  # on a damaged file, image libraries raise nearly every type
        detail = " ".join(str(error).split()) or type(error).__name__
        raise PhotoError(
            Message(
                "{name} is damaged or cut short ({detail}). Copy it again.",
                name=name,
                detail=detail,
            )
        ) from error


def _decode(source: Source, short_side: int | None) -> Photo:
    if isinstance(source, np.ndarray):
        return _from_array(source, short_side)
    if isinstance(source, Image.Image):
        _check_header(source)
        with _IMAGE_LOCKS[id(source) % len(_IMAGE_LOCKS)]:
            load(source)
            orientation = _orientation(source)
        return _develop(source, source.size, orientation, short_side)
    with _open_file(source) as file:
        image = open_image(file)
        _check_header(image)
        size = image.size
        if short_side and image.format == "JPEG":
            image.draft(image.mode, (short_side, short_side))  # libjpeg's 1/2, 1/4 or 1/8 scale
        load(image)
        if image.format != "JPEG":
            size = image.size  # TIFF and HEIC turn themselves upright as they load
        return _develop(image, size, _orientation(image), short_side)


def _open_file(source: object) -> BinaryIO:
    if isinstance(source, (bytes, bytearray, memoryview)):
        return io.BytesIO(source)
    if not isinstance(source, (str, os.PathLike)):
        kind = type(source).__name__
        raise Unusable(f"is a {kind}. Give a path, a file's bytes, a PIL image or an RGB array.")
    try:
        return Path(source).open("rb")
    except FileNotFoundError as error:
        raise Unusable(Message("does not exist.")) from error
    except OSError as error:
        raise Unusable(Message("cannot be opened: {reason}.", reason=error.strerror)) from error


def _from_array(pixels: np.ndarray, short_side: int | None) -> Photo:
    if pixels.ndim == 2 or pixels.shape[2:] == (1,):
        raise _NoColour
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
        raise Unusable(f"is a {pixels.dtype} array {pixels.shape}. Give uint8 RGB, (H, W, 3).")
    size = pixels.shape[1], pixels.shape[0]
    check_size(*size)
    if _factor(size, short_side) == 1:
        return Photo(np.ascontiguousarray(pixels), size)
    return _develop(Image.fromarray(pixels), size, 1, short_side)


def _check_header(image: Image.Image) -> None:
    check_size(*image.size)
    if image.getbands()[0] in ("1", "L", "I", "F") and image.mode != "LAB":
        raise _NoColour


def _orientation(image: Image.Image) -> int:
    if image.format == "TIFF":  # already turned, though some Pillow versions keep the tag
        return 1
    try:
        return int(image.getexif().get(_ORIENTATION, 1))
    except Exception:  # like every viewer, take a photo with damaged EXIF as it is stored
        return 1


def _factor(size: tuple[int, int], short_side: int | None) -> int:
    return max(min(size) // short_side, 1) if short_side else 1


def _develop(
    image: Image.Image, size: tuple[int, int], orientation: int, short_side: int | None
) -> Photo:
    """Reduce first, so that colour and turning are paid for on few pixels."""
    profile = declared_profile(image)
    if image.mode not in ("RGB", "RGBA", "CMYK") or "transparency" in image.info:
        image = image.convert("RGBA")
    factor = _factor(image.size, short_side)
    if factor > 1:
        image = image.reduce(factor)
    pixels = _upright(image, orientation, to_srgb(image, profile))
    return Photo(pixels, (size[1], size[0]) if orientation in _SIDEWAYS else size)


def _upright(image: Image.Image, orientation: int, convert: Conversion) -> np.ndarray:
    """By strips, which stay in the cache: fresh memory is most of the cost of a whole copy."""
    sideways = orientation in _SIDEWAYS
    width, height = image.size[::-1] if sideways else image.size
    pixels = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, _STRIP):
        rows = pixels[top : top + _STRIP]
        start = height - top - len(rows) if orientation in _LAST_ROW_FIRST else top
        stop = start + len(rows)
        strip = image.crop((start, 0, stop, width) if sideways else (0, start, width, stop))
        if orientation in _TURNS:
            strip = strip.transpose(_TURNS[orientation])  # type: ignore[arg-type]
        rows[:] = np.asarray(convert(strip))
    return pixels
