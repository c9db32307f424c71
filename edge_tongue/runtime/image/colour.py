"""Brings a photo's colours into sRGB, from whichever colour space its file declares."""

from __future__ import annotations

import io
import logging
import struct
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..messages import Message
from .colour_table import ColourTable, Conversion
from .formats import Unusable

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

log = logging.getLogger(__name__)

# The x and y of red, green and blue. All three spaces have the white D65.
DISPLAY_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
BT2020 = (0.708, 0.292, 0.170, 0.797, 0.131, 0.046)
ADOBE_RGB = (0.640, 0.330, 0.210, 0.710, 0.150, 0.060)
# g, a, b, c, d of the ICC curve: (ax + b)^g from x = d up, and cx below.
SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
ADOBE_CURVE = (563 / 256, 1.0, 0.0, 0.0, 0.0)

# A HEIC may give these code points of ITU-T H.273 in place of a profile.
_CODED_PRIMARIES = {9: BT2020, 12: DISPLAY_P3}
_HDR_CURVES = {16: "PQ", 18: "HLG"}


def linear_levels() -> np.ndarray:
    """The light, from 0 to 1, of each of sRGB's 256 levels."""
    (g, a, b, c, d), x = SRGB_CURVE, np.arange(256) / 255
    return np.where(x < d, c * x, (a * x + b) ** g)


_WORTH_A_TABLE = 1_000_000  # pixels: making one costs about as much as converting these

_D65 = np.array([0.95047, 1.0, 1.08883])
_D50 = np.array([0.9642, 1.0, 0.8249])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def declared_profile(image: Image.Image) -> bytes | None:
    """The ICC profile that a photo holds, or one for the colour space that it only names."""
    coded = image.info.get("nclx_profile", {})
    hdr = _HDR_CURVES.get(coded.get("transfer_characteristics"))
    if hdr:
        raise Unusable(
            Message("is in HDR ({hdr}), which has no one sRGB form. Export it as a JPEG.", hdr=hdr)
        )
    if image.info.get("icc_profile"):
        return image.info["icc_profile"]
    if coded.get("color_primaries") in _CODED_PRIMARIES:
        return rgb_profile(_CODED_PRIMARIES[coded["color_primaries"]], SRGB_CURVE)
    return rgb_profile(ADOBE_RGB, ADOBE_CURVE) if _marked_adobe_rgb(image) else None


def _marked_adobe_rgb(image: Image.Image) -> bool:
    """A camera set to Adobe RGB embeds no profile: it writes the interoperability index R03."""
    # The entry as EXIF stores it (tag 1, text, 4 bytes), in either byte order. Pillow 7 has no
    # call that reaches this directory.
    entries = (struct.pack(order + "HHI4s", 1, 2, 4, b"R03") for order in "<>")
    return any(entry in (image.info.get("exif") or b"") for entry in entries)


@lru_cache(maxsize=None)
def rgb_profile(primaries: tuple[float, ...], curve: tuple[float, ...]) -> bytes:
    """The least ICC profile that describes an RGB space: three colorants and a tone curve."""

    def fixed(values: tuple[float, ...] | np.ndarray) -> bytes:
        return np.round(np.multiply(values, 65536)).astype(">i4").tobytes()

    x, y = np.reshape(primaries, (3, 2)).T
    to_xyz = np.array([x, y, 1 - x - y])
    to_xyz *= np.linalg.solve(to_xyz, _D65)
    gains = np.diag(_BRADFORD @ _D50 / (_BRADFORD @ _D65))
    colorants = np.linalg.solve(_BRADFORD, gains @ _BRADFORD @ to_xyz).T  # ICC's white is D50

    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(_D50)}
    for channel, colorant in zip((b"r", b"g", b"b"), colorants):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(colorant)
        tags[channel + b"TRC"] = b"para\0\0\0\0\0\3\0\0" + fixed(curve)
    table, offset = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, body in tags.items():
        table += struct.pack(">4sII", name, offset, len(body))
        offset += len(body)
    header = struct.pack(
        ">I4xB3x12s12x4s28x12s48x", offset, 4, b"mntrRGB XYZ ", b"acsp", fixed(_D50)
    )
    return header + table + b"".join(tags.values())


def to_srgb(image: Image.Image, profile: bytes | None) -> Conversion:
    """What makes any part of an RGB, RGBA or CMYK image sRGB, and black where it is transparent."""
    transform = _transform(profile, image.mode) if profile else None
    if transform and image.mode == "RGB" and image.width * image.height > _WORTH_A_TABLE:
        return _table(transform)
    return partial(_convert, transform)


def _convert(transform: ImageCmsTransform | None, image: Image.Image) -> Image.Image:
    colours = transform.apply(image) if transform else image
    if image.mode == "RGBA":
        black = Image.new("RGB", image.size)
        black.paste(colours, mask=image)
        return black
    return colours if colours.mode == "RGB" else colours.convert("RGB")


@lru_cache(maxsize=4)
def _table(transform: ImageCmsTransform) -> ColourTable:
    return ColourTable(partial(_convert, transform))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCmsTransform | None:
    """None if there is nothing to do. Threads may share the transform."""
    from PIL import ImageCms

    try:
        srgb = ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB")
    except ImageCms.PyCMSError as error:
        log.warning("A colour profile cannot be used (%s). Its photos are read as sRGB.", error)
        return None
    return None if mode != "CMYK" and _changes_nothing(transform, mode) else transform


def _changes_nothing(transform: ImageCmsTransform, mode: str) -> bool:
    """sRGB profiles come under many names, so they are known by what they do."""
    grid = np.mgrid[0:256:15, 0:256:15, 0:256:15].reshape(3, 1, -1).T
    probe = Image.fromarray(grid.astype(np.uint8)).convert(mode)
    return bool(np.abs(np.asarray(transform.apply(probe)) - grid).max() <= 1)
