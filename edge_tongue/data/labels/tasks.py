"""Finds the tasks of labelled photos, each with its classes in order and its attribute matrix."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from os import PathLike, fspath
from pathlib import Path

import numpy as np

from edge_tongue.data.example import Example
from edge_tongue.data.labels.attribute_table import read_attribute_table
from edge_tongue.data.labels.class_names import class_key
from edge_tongue.data.labels.constitutions import (
    ATTRIBUTES,
    CHINESE,
    CLASSES,
    SIGNS,
    SPELLINGS,
    constitution,
)
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.image.files import natural_key
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.predictions import NO_CLASS
from edge_tongue.runtime.task import Task
from edge_tongue.runtime.text import listing, plain


def attribute_tables(given: str | PathLike[str] | Sequence[str] | None) -> list[str]:
    return [fspath(given)] if isinstance(given, str | PathLike) else list(map(fspath, given or ()))


def find_tasks(
    examples: Sequence[Example], tables: Sequence[str] = (), encoding: str | None = None
) -> list[Task]:
    """``tables`` are attribute tables: ``FILE`` for the only task, or else ``TASK=FILE``."""
    names = task_names(examples)
    by_task: dict[str, Path] = {}
    for table in tables:
        name, _, file = table.partition("=")
        if name not in names and len(names) > 1:
            raise InputError(f"Give --attributes as TASK=FILE. The tasks are {listing(names)}.")
        by_task |= {name: Path(file)} if name in names else {names[0]: Path(table)}
    labels = (labels_of(examples, name) for name in names)
    return [
        _task(name, of, by_task.get(name), encoding) for name, of in zip(names, labels, strict=True)
    ]


def with_known_matrices(tasks: Sequence[Task], known: Sequence[Task]) -> list[Task]:
    """Each task as a trained model has it, with its matrix, if the classes are the same."""

    def keys(task: Task) -> tuple[str, frozenset[str]]:
        return task.name * (len(known) > 1), frozenset(map(class_key, task.classes))

    by_keys = {keys(task): task for task in known}
    return [replace(by_keys.get(keys(task), task), name=task.name) for task in tasks]


def chinese_names(tasks: Sequence[Task], given: Mapping[str, str] | None) -> dict[str, str]:
    """The user's translations, and the built-in ones for a task of constitutions."""
    names = {name for task in tasks for name in (task.name, *task.classes, *task.attributes)}
    if bad := [name for name, chinese in (given or {}).items() if name not in names or not chinese]:
        raise InputError(
            f"Write --chinese as NAME=中文, where NAME is one of {listing(sorted(names), 30)}. "
            f"This does not fit: {listing(bad)}."
        )
    own = (task for task in tasks if set(task.classes) <= set(CLASSES))
    built_in = {n: CHINESE[n] for t in own for n in (*t.classes, *t.attributes) if n in CHINESE}
    return built_in | dict(given or {})


def task_names(examples: Iterable[Example]) -> list[str]:
    return list(dict.fromkeys(name for example in examples for name in example.labels))


def labels_of(examples: Iterable[Example], task: str) -> list[str]:
    return [label for example in examples if (label := example.labels.get(task))]


def _task(name: str, labels: list[str], table: Path | None, encoding: str | None) -> Task:
    """The matrix is the user's table, else the constitutions' if they fit, else the identity."""
    counts = Counter(labels)
    classes = sorted(counts, key=natural_key)
    if table is not None:
        attributes, rows = read_attribute_table(table, classes, encoding)
        task = Task(name, list(rows), attributes, list(rows.values()))
    elif all(map(constitution, classes)):
        classes.sort(key=lambda label: CLASSES.index(class_key(label)))
        signs = [[float(a in SIGNS[class_key(label)]) for a in ATTRIBUTES] for label in classes]
        task = Task(name, classes, list(ATTRIBUTES), signs)
    else:
        _refuse_strays(counts)
        return Task(name, classes, list(classes), np.eye(len(classes)).tolist())
    _refuse_ties(task, table or "the constitutions' matrix")
    return task


def label_indices(examples: Sequence[Example], tasks: Sequence[Task]) -> np.ndarray:
    """(photos, tasks): each label as an index into a model's classes, as in ``Predictions``."""
    indices = np.full((len(examples), len(tasks)), NO_CLASS)
    for column, task in enumerate(tasks):
        labels = [example.labels.get(task.name) for example in examples]
        known = {class_key(name): index for index, name in enumerate(task.classes)}
        found = {label: known.get(class_key(label)) for label in dict.fromkeys(labels) if label}
        if unknown := [label for label, index in found.items() if index is None]:
            raise InputError(
                f"The model has no class {listing(unknown)}. Its classes are "
                f"{listing(task.classes, 30)}."
            )
        indices[:, column] = [found[label] if label else NO_CLASS for label in labels]
    return indices


def _refuse_strays(counts: Counter[str]) -> None:
    """One slip among constitutions must not quietly cost every class its attributes."""
    strays = [label for label in counts if not constitution(label)]
    known = len(counts) - len(strays)
    mostly = known >= len(strays) or 2 * sum(counts[label] for label in strays) < counts.total()
    misspelt = any(get_close_matches(plain(label), SPELLINGS, cutoff=0.9) for label in strays)
    # One constitution against "the rest" is a task of its own.
    if (known > 1 and mostly) or (known and misspelt):
        raise InputError(
            Message(
                "The other labels are constitutions, but not {labels}. The nine are {nine}. "
                "Correct the label, or give a matrix for your own classes with --attributes.",
                labels=listing(strays),
                nine=", ".join(CLASSES),
            )
        )


def _refuse_ties(task: Task, source: object) -> None:
    """Given a class's own row as its attributes, that class alone must score highest."""
    if len(task.matrix) < 2:
        return
    scores = np.inner(task.matrix, task.matrix)
    ties = np.argwhere(scores >= scores.diagonal()[:, None] - 1e-9)
    if pairs := sorted({(min(i, j), max(i, j)) for i, j in ties if i != j}):
        named = "; ".join(f'"{task.classes[i]}" and "{task.classes[j]}"' for i, j in pairs[:8])
        raise InputError(
            f"In {source}, these rows cannot be told apart, because one equals or is contained in "
            f"the other: {named}. Give each of the two an attribute that the other lacks."
        )
