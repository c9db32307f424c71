"""A labelled photo, and the options that say where a table keeps each part of one."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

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
    label: str
    split: str | None = None
    """One of ``SPLITS``, or None while no split is given."""
    subject: str | None = None
    sha256: str | None = field(default=None, compare=False)
    """Of its file when it was last read. A run keeps it, since a path can come to hold another."""

    @property
    def person(self) -> str | None:
        """The subject, however it was typed: ``李 明`` is ``李明``, and ``017`` is ``17.0``."""
        if not self.subject:
            return None
        return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", "".join(fold(self.subject).split()))


@dataclass(frozen=True)
class Columns:
    """The user's answers about a label table. What is None is worked out from the table."""

    image: str | None = None
    label: str | None = None
    """One column, or one-hot columns with commas between them."""
    subject: str | None = None
    """``none`` says that no column names the person."""
    photos: Path | None = None
    """The folder that the photos are under; by default, the table's own."""
    split: str | None = None
    """``none`` ignores any column of splits."""
    encoding: str | None = None
    """Of a text table, such as ``big5`` or ``cp1252``. UTF-8, UTF-16 and GBK need no name."""


def split_named(name: str) -> str | None:
    """The one of ``SPLITS`` that a cell or a folder's name stands for, if any."""
    return _SPLIT_NAMES.get(plain(name))


def split_flagged(header: str) -> str | None:
    """The split that a yes-or-no column such as ``is_test`` marks, if any."""
    return _SPLIT_NAMES.get(re.sub("^(is|in|use|for|是否)", "", plain(header)))
