"""A labelled photo, and the options that say where a table keeps each part of one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from edge_tongue.options import option
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.text import fold, plain

SPLITS = ("train", "val", "test")

NONE = "none"
"""As the name of a column: there is none."""
_SPLIT_NAMES = {
    name: split
    for split, names in {
        "train": "train training 训练 訓練",
        "val": "val valid validation validate dev 验证 驗證",
        "test": "test testing holdout 测试 測試",
    }.items()
    for stem in names.split()
    for name in (stem, f"{stem}set", f"{stem}data", f"{stem}集")
}


@dataclass(frozen=True)
class Example:
    path: Path
    """Absolute."""
    labels: dict[str, str | None] = field(default_factory=dict, hash=False)
    """By task, the class. None where the photo is not labelled for that task."""
    split: str | None = None
    """One of ``SPLITS``, or None while no split is given."""
    subject: str | None = None
    sha256: str | None = field(default=None, compare=False)
    """Of its file when it was last read. A run keeps it, since a path can come to hold another."""

    @property
    def label(self) -> str:
        """Its labels as one text, for a message."""
        return ", ".join(classes_of(self))

    @property
    def person(self) -> str | None:
        """The subject, however it was typed: ``李 明`` is ``李明``, and ``017`` is ``17.0``."""
        if not self.subject:
            return None
        return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", "".join(fold(self.subject).split()))


@dataclass(frozen=True)
class Columns:
    """The user's answers about a label table. What is None is worked out from the table."""

    image: str | None = option(None, "The table's column of photo names.", flag="--image-column")
    label: str | Sequence[str] | None = option(
        None,
        "The table's column of labels. Repeat it for several tasks; a,b,c is one one-hot task.",
        flag="--label-column",
        type=list[str] | None,
    )
    subject: str | None = option(
        None, "The table's column that says whose photo it is, or none.", flag="--subject-column"
    )
    photos: Path | None = option(None, "The folder of the photos. By default, the table's own.")
    split: str | None = option(
        None, "The table's column of splits, or none.", flag="--split-column"
    )
    encoding: str | None = option(None, "A text table's encoding, such as big5 or cp1252.")


def split_named(name: str) -> str | None:
    """The one of ``SPLITS`` that a cell or a folder's name stands for, if any."""
    return _SPLIT_NAMES.get(plain(name))


def split_flagged(header: str) -> str | None:
    """The split that a yes-or-no column such as ``is_test`` marks, if any."""
    return _SPLIT_NAMES.get(re.sub("^(is|in|use|for|是否)", "", plain(header)))


def classes_of(example: Example) -> list[str]:
    """Its labels, each with its task's name if there are several, so that their classes differ."""
    several = len(example.labels) > 1
    return [
        f"{task}: {label}" if several else label for task, label in example.labels.items() if label
    ]


def evenly_spaced(examples: list[Example], most: int) -> list[Example]:
    count = min(len(examples), most)
    return [examples[number * len(examples) // count] for number in range(count)]


def select(examples: list[Example], split: str | None) -> tuple[str, list[Example]]:
    """A split's name and its examples. By default test, or else val, train or all."""
    present = [name for name in SPLITS if any(example.split == name for example in examples)]
    split = split or (present[-1] if present else "all")
    if split not in (offered := [*present, "all"]):
        raise InputError(f"The photos have no split {split}. --split may be: {', '.join(offered)}.")
    return split, [example for example in examples if split in ("all", example.split)]
