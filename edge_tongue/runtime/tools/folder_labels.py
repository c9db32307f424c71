"""Labels from folders' names, for a command that takes any photos and so refuses no layout."""

from __future__ import annotations

import logging
import os
import unicodedata
from pathlib import Path
from typing import Callable, Iterable, Sequence

import numpy as np

from ..image.files import find_photos
from ..predictions import NO_CLASS
from ..task import Task

log = logging.getLogger(__name__)

_MOST_NAMED = 5


def photo_folders(paths: Iterable[Path]) -> dict[Path, tuple[str, ...]]:
    """Each photo, with the names of the folders that may say its class, outermost first.

    A given folder's own name counts only if it has no sub-folders of photos: ``gastritis/`` may
    be a class, or a study that holds several.
    """
    found = {}
    for path in paths:
        below = {photo: photo.relative_to(path).parts[:-1] for photo in find_photos([path])}
        nested = any(below.values())
        for photo, folders in below.items():
            own = Path(os.path.abspath(photo)).parent.name  # noqa: PTH100 (a link keeps its name)
            found[photo] = folders if nested else (own,)
    return found


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()


def folder_labels(
    photos: Sequence[tuple[str, ...]], tasks: Sequence[Task], key: Callable[[str], str] = _caseless
) -> np.ndarray:
    """Labels (photos, tasks), from the first folder that names a class of the first task.

    Two names are the same if ``key`` makes them so.
    """
    classes = tasks[0].classes
    known = {key(name): index for index, name in enumerate(classes)}
    found = {
        folders: next((known[name] for name in map(key, folders) if name in known), None)
        for folders in dict.fromkeys(photos)
    }
    labels = [found[folders] for folders in photos]
    if strays := ["/".join(folders) or "." for folders, label in found.items() if label is None]:
        log.warning(
            "%d of %d photos are compared, but count in no accuracy: their folders (%s) are not "
            "named for a class (%s).",
            labels.count(None),
            len(labels),
            ", ".join(strays[:_MOST_NAMED]) + ("..." if strays[_MOST_NAMED:] else ""),
            ", ".join(classes),
        )
    table = np.full((len(labels), len(tasks)), NO_CLASS)
    table[:, 0] = [NO_CLASS if label is None else label for label in labels]
    return table
