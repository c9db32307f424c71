"""Labelled photos, from class folders or a label table."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from edge_tongue.data.example import NONE, Columns, Example
from edge_tongue.data.labels.class_names import class_names
from edge_tongue.data.labels.folders import read_folders
from edge_tongue.data.labels.label_table import MissingPhotos, read_label_table
from edge_tongue.data.labels.photo_names import has_photo_ending
from edge_tongue.data.labels.tasks import task_names
from edge_tongue.runtime.errors import InputError


def read_examples(
    data: Path, columns: Columns | None = None, by_subject: bool = False
) -> list[Example]:
    """A table's examples in its order, or a folder's in natural order. No photo is opened.

    ``by_subject`` says that they will be split, so a column that may name people must be settled.
    """
    columns = columns or Columns()
    if isinstance(columns.label, str):
        columns = replace(columns, label=[columns.label])
    if not data.exists():
        raise InputError(f"{data} does not exist. Give a folder of class folders or a label table.")
    if data.is_dir():
        if columns not in (Columns(), Columns(subject=NONE)):
            raise InputError(f"{data} is a folder: --photos and the column options need a table.")
        examples = _name_classes(read_folders(data))
        return [replace(e, subject=None) for e in examples] if columns.subject else examples
    if has_photo_ending(data.name):
        raise InputError(f"{data} is one photo. Give a folder of class folders or a label table.")
    try:
        return _name_classes(read_label_table(data, columns, by_subject))
    except MissingPhotos as missing:
        missing.examples = _name_classes(missing.examples)
        raise


def _name_classes(examples: list[Example]) -> list[Example]:
    names = {
        task: class_names(e.labels[task] for e in examples if task in e.labels)
        for task in task_names(examples)
    }
    return [
        replace(e, labels={task: names[task][label] for task, label in e.labels.items()})
        for e in examples
    ]
