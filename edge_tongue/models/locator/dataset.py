"""Folders of photos in which the tongue is marked: by a mask, by a box, or as absent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from edge_tongue.data.example import SPLITS
from edge_tongue.data.labels.photo_names import PhotoFolder
from edge_tongue.data.labels.tables import Row, is_missing, number, read_table, rows_under
from edge_tongue.data.splits import position, split_at
from edge_tongue.runtime.errors import InputError, PhotoError
from edge_tongue.runtime.image.decode import Photo, find_photos
from edge_tongue.runtime.image.resample import Box
from edge_tongue.runtime.locate import Located, as_box
from edge_tongue.runtime.text import fold

_CORNERS = ("x0", "y0", "x1", "y1")
_SHARES = {"val": 0.1, "test": 0.1}


@dataclass(frozen=True)
class Marked:
    """A photo. With neither a mask nor a box, it shows no tongue."""

    path: Path
    split: str
    mask: Path | None = None
    box: Box | None = None


@dataclass(frozen=True)
class MarkedSet:
    folder: Path
    photos: list[Marked]
    of_mouths: bool
    """False for plain photos, which show anything but a tongue and also serve as backgrounds."""

    def split(self, name: str) -> list[Marked]:
        return [photo for photo in self.photos if photo.split == name]


def read_set(folder: Path, splits: Mapping[Path, str]) -> MarkedSet:
    """``images/`` with ``masks/``, ``images/`` with ``boxes.csv``, or plain photos.

    A photo that ``splits`` does not list is placed by its name alone, so adding photos moves none.
    """
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")

    def split(path: Path) -> str:
        return splits.get(path.resolve()) or split_at(position(path.stem, seed=0), _SHARES)

    boxes = folder / "boxes.csv"
    has_masks, has_boxes = (folder / "masks").is_dir(), boxes.is_file()
    if has_masks:
        photos = [Marked(path, split(path), mask=mask) for path, mask in _with_masks(folder)]
    elif has_boxes:
        photos = [Marked(path, split(path), box=box) for path, box in _with_boxes(boxes)]
    elif (folder / "images").is_dir():
        raise InputError(f"{folder} has images/ but neither masks/ nor boxes.csv.")
    else:
        photos = [Marked(path, split(path)) for path in find_photos([folder])]
    if not photos:
        raise InputError(f"{folder} holds no photos.")
    return MarkedSet(folder, photos, has_masks or has_boxes)


def read_splits(table: Path) -> dict[Path, str]:
    """From the columns ``image`` and ``split``, so that a classifier's test photos stay unseen."""
    splits = {}
    for path, row in _photo_rows(table, ("split",)):
        if (split := fold(row.cells[0])) not in SPLITS:
            raise InputError(f"{table}, row {row.number}: the split must be train, val or test.")
        splits[path.resolve()] = split
    return splits


def _photo_rows(table: Path, columns: tuple[str, ...]) -> Iterator[tuple[Path, Row]]:
    """The photo that each row names, and the row's cells in ``columns``."""
    rows = read_table(table, lambda rows: True).rows
    header, wanted = [fold(cell) for cell in rows[0].cells], ("image", *columns)
    if not set(wanted) <= set(header):
        raise InputError(f"The first row of {table} must name the columns {', '.join(wanted)}.")
    photos = PhotoFolder(table.parent)
    for row in rows_under(rows[0], rows, table):
        name, *cells = (row.cell(header.index(column)) for column in wanted)
        if len(found := photos.find(name)) != 1:
            raise InputError(f"{table}, row {row.number}: {len(found)} photos are named {name}.")
        yield found[0], Row(row.number, cells)


def _with_masks(folder: Path) -> list[tuple[Path, Path]]:
    def by_name(part: str) -> list[tuple[Path, Path]]:
        root = folder / part
        return [(path.relative_to(root).with_suffix(""), path) for path in find_photos([root])]

    images, masks = by_name("images"), dict(by_name("masks"))
    if missing := [path for name, path in images if name not in masks]:
        raise InputError(
            f"{len(missing)} photos have no mask of the same name in {folder / 'masks'}, such as "
            f"{missing[0]}. For a photo with no tongue, give an all-black mask."
        )
    return [(path, masks[name]) for name, path in images]


def _with_boxes(table: Path) -> Iterator[tuple[Path, Box | None]]:
    for path, row in _photo_rows(table, _CORNERS):
        corners = [None if is_missing(cell) else number(cell) for cell in row.cells]
        if all(map(is_missing, row.cells)):
            yield path, None
        elif None in corners:
            raise InputError(
                f"{table}, row {row.number}: a box is four numbers of pixels, or four empty cells "
                "for a photo with no tongue."
            )
        else:
            yield path, as_box(np.array(corners, float).round())


def read_mask(path: Path, size: tuple[int, int]) -> np.ndarray:
    """Where the tongue is, bool (H, W), for a photo of ``size``. A faulty mask is a PhotoError."""
    try:
        with Image.open(path) as image:
            levels = np.asarray(ImageOps.exif_transpose(image).convert("L"))
    except OSError as error:
        raise PhotoError(f"The mask {path} cannot be read: {error}") from error
    if levels.shape[::-1] != size:
        raise PhotoError(
            f"The mask {path} is {levels.shape[1]}×{levels.shape[0]}, "
            f"but its photo is {size[0]}×{size[1]}."
        )
    mask = levels > levels.max() // 2  # tools write the tongue as 255, as 1, or in a colour
    # Even in the tightest crop, a tongue touches only a small part of the border.
    if np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean() > 0.6:
        raise PhotoError(f"The mask {path} is inverted: the tongue must be white on black.")
    return mask


def box_of(mask: np.ndarray) -> Box | None:
    return Image.fromarray(mask).getbbox()


def full_mask(photo: Photo, located: Located) -> np.ndarray:
    """The locator's mask over the whole upright photo at its full scale, bool (H, W)."""
    assert located.mask is not None
    x0, y0, x1, y1 = photo.at_full_scale(located.window)
    levels = Image.fromarray((255 * located.mask).round().astype(np.uint8))
    whole = Image.new("L", photo.size)
    whole.paste(levels.resize((x1 - x0, y1 - y0), Image.Resampling.BILINEAR), (x0, y0))
    return np.asarray(whole) > 127
