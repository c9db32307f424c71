"""The pictures that ``locate`` writes of a photo, and where each goes."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, PngImagePlugin

from edge_tongue.runtime.image.resample import Box
from edge_tongue.runtime.output import write_file
from edge_tongue.runtime.own_files import SOFTWARE
from edge_tongue.runtime.text import fold

KINDS = ("masks", "crops", "overlays")
_OVERLAY_SIDE = 1024
_OUTLINE, _BOX = (0, 255, 128), (255, 220, 0)


def file_names(photos: Sequence[Path]) -> list[Path]:
    """``STEM.png`` for each relative path, or ``STEM-2.png`` and so on where that is taken.

    Names that differ only in case are one file on most disks, so they count as the same.
    """

    def key(name: Path) -> str:
        return fold(name.as_posix())

    wanted = [photo.with_suffix(".png") for photo in photos]
    taken = {key(folder) for name in wanted for folder in name.parents}
    reserved = taken | set(map(key, wanted))  # so a-2.jpg keeps its name, whatever comes before it
    copies: Counter[str] = Counter()
    names = []
    for first in wanted:
        name = first
        while key(name) in taken or (name != first and key(name) in reserved):
            copies[key(first)] += 1
            name = first.with_name(f"{first.stem}-{copies[key(first)] + 1}.png")
        taken.add(key(name))
        names.append(name)
    return names


def save_cutouts(
    pixels: np.ndarray, mask: np.ndarray, box: Box, out: Path, name: Path, force: bool
) -> None:
    """``pixels`` (H, W, 3), ``mask`` (H, W) and ``box`` are at one scale."""
    photo, white = Image.fromarray(pixels), Image.fromarray(mask).convert("L")
    pictures = white, photo.crop(box), overlay(photo, white, box)
    info = PngImagePlugin.PngInfo()
    info.add_text("Software", SOFTWARE)
    for kind, picture in zip(KINDS, pictures, strict=True):
        # Photos barely shrink at higher levels, which take three times as long.
        picture.save(png := io.BytesIO(), "PNG", compress_level=1, pnginfo=info)
        write_file(out / kind / name, png.getvalue(), force=force, private=True)


def overlay(photo: Image.Image, mask: Image.Image, box: Box) -> Image.Image:
    factor = -(-max(photo.size) // _OVERLAY_SIDE)
    drawn, mask = photo.reduce(factor), mask.reduce(factor)
    drawn.paste(_OUTLINE, mask=ImageChops.subtract(mask.filter(ImageFilter.MaxFilter(5)), mask))
    ImageDraw.Draw(drawn).rectangle([side / factor for side in box], outline=_BOX)
    return drawn
