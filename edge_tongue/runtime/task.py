"""What a model answers: one or more tasks, each with its own classes."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import accumulate
from typing import Iterable, Sequence

DEFAULT_TASK = "label"
"""The name of a task that no column's header names."""


@dataclass(frozen=True)
class Task:
    name: str
    classes: list[str]
    attributes: list[str] = field(default_factory=list)
    matrix: list[list[float]] = field(default_factory=list)
    """One row for each class, and one column for each attribute. Empty with no attributes."""


def class_slices(tasks: Sequence[Task]) -> list[slice]:
    """Each task's part of a graph's ``probabilities``, which holds them one after another."""
    return _slices(len(task.classes) for task in tasks)


def attribute_slices(tasks: Sequence[Task]) -> list[slice]:
    """Each task's part of a graph's ``attributes``."""
    return _slices(len(task.attributes) for task in tasks)


def _slices(lengths: Iterable[int]) -> list[slice]:
    ends = [0, *accumulate(lengths)]
    return list(map(slice, ends, ends[1:]))
