"""The class-by-attribute matrix, which also fixes the order of a model's classes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from edge_tongue.data.example import Example
from edge_tongue.data.labels.attribute_table import read_attribute_table
from edge_tongue.data.labels.class_names import class_key
from edge_tongue.data.labels.constitutions import (
    ATTRIBUTES,
    CLASSES,
    SIGNS,
    SPELLINGS,
    constitution,
)
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.image.files import natural_key
from edge_tongue.runtime.text import listing, plain


@dataclass(frozen=True)
class AttributeMatrix:
    classes: list[str]
    attributes: list[str]
    rows: list[list[float]]
    """A row a class, a column an attribute."""


def attribute_matrix(
    labels: Iterable[str], table: Path | None = None, encoding: str | None = None
) -> AttributeMatrix:
    """For the classes among ``labels``: the user's table, else the constitutions' matrix if that
    is what they are, else the identity."""
    counts = Counter(labels)
    classes = sorted(counts, key=natural_key)
    if table is not None:
        attributes, rows = read_attribute_table(table, classes, encoding)
        matrix = AttributeMatrix(list(rows), attributes, list(rows.values()))
    elif all(map(constitution, classes)):
        classes.sort(key=lambda label: CLASSES.index(class_key(label)))
        signs = [[float(a in SIGNS[class_key(label)]) for a in ATTRIBUTES] for label in classes]
        matrix = AttributeMatrix(classes, list(ATTRIBUTES), signs)
    else:
        _refuse_strays(counts)
        return AttributeMatrix(classes, list(classes), np.eye(len(classes)).tolist())
    _refuse_ties(matrix, table or "the constitutions' matrix")
    return matrix


def match_labels(examples: Iterable[Example], classes: Sequence[str]) -> list[int]:
    """Each example's class, as an index into a trained model's ``classes``."""
    labels = [example.label for example in examples]
    known = {class_key(name): index for index, name in enumerate(classes)}
    keys = {label: class_key(label) for label in dict.fromkeys(labels)}
    if unknown := [label for label, key in keys.items() if key not in known]:
        raise InputError(
            f"The model has no class {listing(unknown)}. Its classes are {listing(classes, 30)}."
        )
    return [known[keys[label]] for label in labels]


def _refuse_strays(counts: Counter[str]) -> None:
    """One slip among constitutions must not quietly cost every class its attributes."""
    strays = [label for label in counts if not constitution(label)]
    known = len(counts) - len(strays)
    mostly = known >= len(strays) or 2 * sum(counts[label] for label in strays) < counts.total()
    misspelt = any(get_close_matches(plain(label), SPELLINGS, cutoff=0.9) for label in strays)
    # One constitution against "the rest" is a task of its own.
    if (known > 1 and mostly) or (known and misspelt):
        raise InputError(
            f"The other labels are constitutions, but not {listing(strays)}. The nine are "
            f"{', '.join(CLASSES)}. Correct the label, or give a matrix for your own classes "
            "with --attributes."
        )


def _refuse_ties(matrix: AttributeMatrix, source: object) -> None:
    """Given a class's own row as its attributes, that class alone must score highest."""
    if len(matrix.rows) < 2:
        return
    scores = np.inner(matrix.rows, matrix.rows)
    ties = np.argwhere(scores >= scores.diagonal()[:, None] - 1e-9)
    if pairs := sorted({(min(i, j), max(i, j)) for i, j in ties if i != j}):
        named = "; ".join(f'"{matrix.classes[i]}" and "{matrix.classes[j]}"' for i, j in pairs[:8])
        raise InputError(
            f"In {source}, these rows cannot be told apart, because one equals or is contained in "
            f"the other: {named}. Give each of the two an attribute that the other lacks."
        )
