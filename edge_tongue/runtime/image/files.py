"""Finds the photos in a folder, among whatever else operating systems leave there."""

from __future__ import annotations

import logging
import os
import re
from pathlib import Path
from typing import Iterable, Iterator

from ..errors import InputError
from ..text import listing

log = logging.getLogger(__name__)

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".heic", ".heif", ".hif", ".avif", ".webp"}
    | {".bmp", ".tif", ".tiff", ".gif", ".ppm"}
)
# Tables, notes and the side files of cameras and editors. Nobody expects them to be read as photos.
_NOT_PHOTOS = frozenset(
    {".csv", ".tsv", ".xlsx", ".xls", ".ods", ".txt", ".md", ".json", ".xml", ".html"}
    | {".db", ".ini", ".aae", ".xmp"}
)
# These hold thumbnails and deleted files, under photos' names.
_SYSTEM_FOLDERS = {"__macosx", "@eadir", "#recycle", "$recycle.bin", "system volume information"}


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts ``2.jpg`` before ``10.jpg``, as file managers do."""
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], name


def visible(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, in natural order, less hidden and system entries."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: natural_key(entry.name))
    except OSError as error:
        raise InputError(f"Cannot list the folder {folder}: {error.strerror}.") from error
    return [e for e in entries if e.name[0] != "." and e.name.lower() not in _SYSTEM_FOLDERS]


def _walk(folder: Path, _above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files at any depth. Links are followed, except in a circle."""
    real = folder.resolve()
    if real in _above:
        return
    for entry in visible(folder):
        path = folder / entry.name
        yield from _walk(path, (*_above, real)) if entry.is_dir() else [path]


def walk_photos(folder: Path) -> Iterator[Path]:
    return (path for path in _walk(folder) if path.suffix.lower() in SUFFIXES)


def unread_files(folder: Path) -> list[Path]:
    """The files that may be photos, in a format that is not read, such as a camera's raw files."""
    known = SUFFIXES | _NOT_PHOTOS
    return [path for path in _walk(folder) if path.suffix.lower() not in known]


def find_photos(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each named file as it is, and the photos at any depth in each named folder, in order.

    A named file that is missing is kept, so that it gets its own error and the batch goes on.
    """
    found: list[Path] = []
    for path in map(Path, paths):
        # Unlike Path.is_dir, this does not raise on a name that is too long.
        if not os.path.isdir(path):  # noqa: PTH112
            found.append(path)
            continue
        photos = list(walk_photos(path))
        if skipped := unread_files(path):
            message = (
                "Files skipped because their format is not read: %d (%s). Save photos as JPEG."
            )
            log.warning(message, len(skipped), listing(skipped, most=5))
        if not photos:
            raise InputError(f"The folder {path} holds no photos (JPEG, PNG, HEIC, WebP...).")
        found += photos
    return found
