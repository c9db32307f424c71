"""Finds the file that a table's cell names."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from edge_tongue.runtime.image.files import SUFFIXES, walk_photos
from edge_tongue.runtime.text import fold

_SAME_FORMAT = {".jpeg": ".jpg", ".tiff": ".tif", ".heif": ".heic"}


def _stem_and_ending(name: str) -> tuple[str, str]:
    """Folded. Only a photo's ending counts as one: ``visit.2`` is all stem."""
    stem, dot, ending = fold(name).rpartition(".")
    ending = dot + ending
    return (stem, _SAME_FORMAT.get(ending, ending)) if ending in SUFFIXES else (fold(name), "")


def has_photo_ending(name: str) -> bool:
    return bool(_stem_and_ending(name)[1])


def _unpadded(stem: str) -> str:
    """A spreadsheet turns the name 007 into the number 7."""
    return stem.lstrip("0") if stem.isdecimal() else stem


class PhotoFolder:
    """The photos under a folder. It is walked only if some name is not an exact path."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def find(self, name: str) -> list[Path]:
        """Every photo that ``name`` could mean: none if it is missing, several if it is unclear."""
        name = name.replace("\\", "/")
        exact = os.path.normpath(self.root / name)
        if os.path.isfile(exact):  # noqa: PTH113 (Path.is_file raises on a very long name)
            return [Path(exact)]
        *folders, file = [fold(part) for part in name.split("/") if part not in ("", ".")] or [""]
        stem, ending = _stem_and_ending(file)
        # A path from another machine starts with folders that are not here. What follows them
        # must then be the whole path from the root, or a missing patient7/1.jpg would be taken
        # from patient8/.
        foreign = [i for i, folder in enumerate(folders) if folder not in self._folder_names]
        tail = tuple(folders[foreign[-1] + 1 :] if foreign else folders)
        found = [
            path
            for path in self._by_tail.get((*tail, _unpadded(stem)), ())
            if ending in ("", _stem_and_ending(path.name)[1])
            and not (foreign and len(self.folders_of(path)) != len(tail))
        ]
        return [path for path in found if _stem_and_ending(path.name)[0] == stem] or found

    def folders_of(self, path: Path) -> tuple[str, ...]:
        """Those between the root and a photo; all of them for a photo that is elsewhere."""
        depth = len(self.root.parts)
        return path.parts[depth if path.parts[:depth] == self.root.parts else 0 : -1]

    @cached_property
    def _by_tail(self) -> dict[tuple[str, ...], list[Path]]:
        """``a/b/c.jpg`` is listed under (c), (b, c) and (a, b, c)."""
        index = defaultdict(list)
        for path in walk_photos(self.root):
            parts = (*map(fold, self.folders_of(path)), _unpadded(_stem_and_ending(path.name)[0]))
            for start in range(len(parts)):
                index[parts[start:]].append(path)
        return dict(index)

    @cached_property
    def _folder_names(self) -> set[str]:
        return {folder for tail in self._by_tail for folder in tail[:-1]}
