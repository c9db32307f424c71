"""Tells the files that edge-tongue wrote from the user's, which no command may remove."""

from __future__ import annotations

import csv
import os
from pathlib import Path
from typing import Collection, Iterator

from .bundle import MANIFEST, MANIFEST_CHECKSUM, Bundle
from .errors import EdgeTongueError
from .outcomes import NOTICE

SOFTWARE = "edge-tongue"
"""The value of the ``Software`` text chunk in every PNG that a command writes."""

CSV_COLUMNS = ("path", "status", "label", "message", "x0", "y0", "x1", "y1")
LOCATION_COLUMNS = ("path", "status", "message", "x0", "y0", "x1", "y1")
_OTHER_COLUMNS = ("sure", "coating_share", "length_to_width")
_MISTAKES = ["path", "task", "label", "predicted", "probability"]
_CSV_PREFIXES = ("probability:", "attribute:", "label:", "sure:", "L:", "a:", "b:")
_GENERATOR = f'<meta name="generator" content="{SOFTWARE} '.encode()
_OS_FILES = {".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__"}
_END = 1 << 16  # bytes read from each end of a file


def is_own_file(path: Path) -> bool:
    """Whether ``path`` is a report, a picture or a table of results, with no column added."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_END)
        file.seek(max(path.stat().st_size - _END, 0))
        end = file.read()
    if start.startswith(b"\x89PNG"):
        return f"tEXtSoftware\0{SOFTWARE}".encode() in start
    if start.startswith(b"<!doctype html>"):
        # A page of 0.2.0 or earlier has only the notice.
        return _GENERATOR in start or f"<footer>{NOTICE}".encode() in end
    line = start.decode("utf-8-sig", "replace").replace("\0", "").splitlines()[:1]
    header = next(csv.reader(line), [])
    known = (
        name in CSV_COLUMNS + _OTHER_COLUMNS or name.startswith(_CSV_PREFIXES) for name in header
    )
    return header == _MISTAKES or (header[:2] == ["path", "status"] and all(known))


def is_bundle(folder: Path) -> bool:
    # Other programs write a manifest.json too.
    return os.path.lexists(folder / MANIFEST_CHECKSUM)


def files_in(folder: Path) -> Iterator[Path]:
    """Every file and link below ``folder``, except those that the operating system adds."""
    for path in sorted(folder.iterdir()):
        if path.name in _OS_FILES or path.name.startswith("._"):
            continue
        yield from files_in(path) if path.is_dir() and not path.is_symlink() else [path]


def foreign_files(folder: Path, patterns: Collection[str] = ()) -> list[str]:
    """The files below ``folder`` that edge-tongue did not write, as relative paths.

    ``patterns`` are globs for its other files there. A bundle's file that was edited is foreign.
    """
    own = {path for pattern in patterns for path in folder.glob(pattern)}
    files = list(files_in(folder))
    for path in files:
        if path.name == MANIFEST_CHECKSUM:
            own.update(_unchanged_files(path.parent))
    # Pictures and tables that another command wrote here are the user's results.
    own.update(path for path in files if path.match("*report*.html") and is_own_file(path))
    foreign = (path for path in files if path not in own)
    return [path.relative_to(folder).as_posix() for path in foreign]


def _unchanged_files(folder: Path) -> list[Path]:
    try:
        bundle = Bundle(folder)
    except EdgeTongueError:
        return []
    intact = filter(bundle.is_intact, bundle.manifest.checksums)
    return [folder / name for name in (MANIFEST, MANIFEST_CHECKSUM, *intact)]
