"""Labelled photos, from class folders or a label table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from edge_tongue.data.example import NONE, Columns, Example
from edge_tongue.data.labels.class_names import class_names
from edge_tongue.data.labels.folders import read_folders
from edge_tongue.data.labels.label_table import MissingPhotos, read_label_table
from edge_tongue.data.labels.photo_names import has_photo_ending
from edge_tongue.data.labels.tasks import labels_of, task_names
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.text import listing, plain


def read_examples(
    data: Path, columns: Columns | None = None, by_subject: bool = False, tasks: Sequence[str] = ()
) -> list[Example]:
    """A table's examples in its order, or a folder's in natural order. No photo is opened.

    ``by_subject`` says that they will be split, so a column that may name people must be settled.
    ``tasks`` are those of a trained model, which the labels are then matched to.
    """
    columns = columns or Columns()
    if isinstance(columns.label, str):
        columns = replace(columns, label=[columns.label])
    if not data.exists():
        raise InputError(f"{data} does not exist. Give a folder of class folders or a label table.")
    if data.is_dir():
        if replace(columns, encoding=None) not in (Columns(), Columns(subject=NONE)):
            raise InputError(f"{data} is a folder: --photos and the column options need a table.")
        examples = with_task_names(read_folders(data), tasks)
        return [replace(e, subject=None) for e in examples] if columns.subject else examples
    if has_photo_ending(data.name):
        raise InputError(f"{data} is one photo. Give a folder of class folders or a label table.")
    try:
        return with_task_names(read_label_table(data, columns, by_subject, tasks), tasks)
    except MissingPhotos as missing:
        missing.examples = with_task_names(missing.examples, tasks)
        raise


def with_task_names(examples: list[Example], tasks: Sequence[str]) -> list[Example]:
    """With one spelling for each class, and with the model's names for the tasks."""
    found = task_names(examples)
    known = {plain(task): task for task in tasks or found}
    if len(found) == len(tasks) == 1:
        known = {plain(found[0]): tasks[0]}
    if unknown := [task for task in found if plain(task) not in known]:
        raise InputError(
            f"The model has no task {listing(unknown)}. Give a table with a column for any of its "
            f"tasks: {listing(tasks)}."
        )
    names = {task: class_names(labels_of(examples, task)) for task in found}
    renamed = {task: known[plain(task)] if tasks else task for task in found}
    return [
        replace(e, labels={renamed[t]: label and names[t][label] for t, label in e.labels.items()})
        for e in examples
    ]
