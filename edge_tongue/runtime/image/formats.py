"""Opens a photo by its content, under this package's size limit in place of Pillow's.

``Image.open`` would warn about a phone's 108-megapixel photo and refuse a 200-megapixel one, and
its limit is one global, which also protects the host program. Pillow's format classes are
therefore called directly. That also keeps stray files from its more exotic parsers.
"""

from __future__ import annotations

import re
import threading
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import BinaryIO, Callable, Iterator

from PIL import Image

from ..messages import Message

MAX_PIXELS = 250_000_000
MAX_SIDE = 65_535  # as in a JPEG. Resizing a longer sliver would take memory out of all proportion.

# The name, how a file starts, and the module and class that read it. An MPO starts with a JPEG.
_FORMATS = (
    ("JPEG", rb"\xff\xd8\xff", "PIL.JpegImagePlugin", "JpegImageFile"),
    ("PNG", rb"\x89PNG", "PIL.PngImagePlugin", "PngImageFile"),
    ("AVIF", rb"....ftyp(avi[fs]|mif1.{4,20}avif)", "PIL.AvifImagePlugin", "AvifImageFile"),
    ("HEIC", rb"....ftyp(hei|hev|mif1|msf1)", "pi_heif", "HeifImageFile"),
    ("WebP", rb"RIFF....WEBP", "PIL.WebPImagePlugin", "WebPImageFile"),
    ("BMP", rb"BM", "PIL.BmpImagePlugin", "BmpImageFile"),
    ("TIFF", rb"II[*+]\0|MM\0[*+]", "PIL.TiffImagePlugin", "TiffImageFile"),
    ("GIF", rb"GIF8", "PIL.GifImagePlugin", "GifImageFile"),
    ("PPM", rb"P[1-6]\s", "PIL.PpmImagePlugin", "PpmImageFile"),
)
_limit_lock = threading.Lock()


class Unusable(Exception):
    """What is wrong with a photo, worded to follow its name."""


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise Unusable(
            Message(
                "is {width} x {height} pixels, over the limit of {megapixels} megapixels "
                "or {side} a side. Save a smaller copy.",
                width=width,
                height=height,
                megapixels=MAX_PIXELS // 10**6,
                side=MAX_SIDE,
            )
        )
    if width * height == 0:
        raise Unusable("has no pixels.")


def open_image(file: BinaryIO) -> Image.Image:
    """Read the header alone. ``file`` must stay open until ``load``."""
    reader = _reader(file.read(40))
    try:
        file.seek(0)
        return reader(file)
    except Image.DecompressionBombError:  # the WebP class makes that check for itself
        with _pillow_limit_raised():
            file.seek(0)
            return reader(file)


def load(image: Image.Image) -> None:
    """Decode the pixels of an image whose size has been checked."""
    # Of these formats, only TIFF consults Pillow's limit as it loads.
    with _pillow_limit_raised() if _is_large_tiff(image) else nullcontext():
        image.load()


def _is_large_tiff(image: Image.Image) -> bool:
    if image.format != "TIFF":
        return False
    with _limit_lock:  # or another thread's raised limit could be taken for the host's
        return image.width * image.height > (Image.MAX_IMAGE_PIXELS or MAX_PIXELS)


@contextmanager
def _pillow_limit_raised() -> Iterator[None]:
    with _limit_lock:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _reader(start: bytes) -> Callable[[BinaryIO], Image.Image]:
    if not start:
        raise Unusable(Message("is empty. Copy it again."))
    for name, signature, module, reader in _FORMATS:
        if re.match(signature, start, re.DOTALL):
            try:
                return getattr(import_module(module), reader)
            except ImportError as error:
                package = "pillow" if module.startswith("PIL") else module.replace("_", "-")
                raise Unusable(f"is in {name} format. Run: pip install -U {package}") from error
    names = ", ".join(name for name, *_ in _FORMATS)
    raise Unusable(Message("is not a photo in a known format ({names}).", names=names))
