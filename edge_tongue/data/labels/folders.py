"""Reads the examples in class folders, with or without train, val and test folders."""

import logging
import unicodedata
from dataclasses import replace
from pathlib import Path

from edge_tongue.data.example import SPLITS, Example, split_named
from edge_tongue.data.labels import headers, tables
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.image.files import find_photos, visible
from edge_tongue.runtime.task import DEFAULT_TASK
from edge_tongue.runtime.text import listing, plain

log = logging.getLogger(__name__)

_NOT_CLASSES = headers.IMAGE | {"mask", "masks", "annotations", "jpegimages"}


def read_folders(root: Path) -> list[Example]:
    """``CLASS/``, ``SPLIT/CLASS/`` or ``CLASS/SPLIT/``, with photos at any depth below."""
    root = root.resolve()
    places = {path: path.parts[len(root.parts) : -1] for path in find_photos([root])}
    tops = list(dict.fromkeys(folders[0] for folders in places.values() if folders))
    # An unpacked archive is often one folder inside another.
    if len(tops) == 1 and not split_named(tops[0]) and all(len(f) > 1 for f in places.values()):
        return read_folders(root / tops[0])
    _check_splits_stand_alone(root, tops)

    examples, below, loose = [], [], []
    for path, folders in places.items():
        split = next(filter(None, map(split_named, folders[:2])), None)
        names = [unicodedata.normalize("NFC", f).strip() for f in folders if not split_named(f)]
        if names:
            examples.append(Example(path, {DEFAULT_TASK: names[0]}, split))
            below.append(names[1] if len(names) > 1 else None)
        else:
            loose.append(path)
    _check_classes(root, list(dict.fromkeys(example.label for example in examples)))
    if loose:
        log.warning("Photos in no class folder are left out: %s.", listing(loose, most=3))
    if empty := [e.name for e in visible(root) if e.is_dir() and e.name not in tops]:
        log.warning("Folders of %s with no photos are left out: %s.", root, listing(empty))
    return _with_subjects(examples, below)


def _check_splits_stand_alone(root: Path, folders: list[str]) -> None:
    splits = [name for name in folders if split_named(name)]
    others = [name for name in folders if not split_named(name)]
    if splits and others:
        raise InputError(
            f"{root} has the split folders {listing(splits)}, and beside them {listing(others)}. "
            "Move those into a split, or out of the way."
        )


def _check_classes(root: Path, classes: list[str]) -> None:
    """``images/`` and ``masks/`` would train without complaint, as two classes."""
    if classes and not any(plain(name) in _NOT_CLASSES for name in classes):
        return
    found = [e.path for e in visible(root) if e.name.lower().endswith(tables.SUFFIXES)]
    raise InputError(
        f"{root} is not a folder of class folders"
        + (f": it holds {listing(classes)}. " if classes else ". ")
        + "Put each class's photos in a folder named for it, or give a label table"
        + (f": {listing(found)}." if found else ".")
    )


def _with_subjects(examples: list[Example], below: list[str | None]) -> list[Example]:
    """Many sub-folders in the classes are people or sittings. One or two each are batches."""
    folders = {(e.label, folder) for e, folder in zip(examples, below, strict=True) if folder}
    if len(folders) < len(SPLITS) * len({example.label for example in examples}):
        return examples
    log.info("Each of the %d sub-folders of the classes is taken as one subject.", len(folders))
    return [replace(e, subject=folder) for e, folder in zip(examples, below, strict=True)]
