"""Data problems that stop training. ``check`` reports them in advance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from edge_tongue.data.example import Example, classes_of
from edge_tongue.data.labels.tasks import labels_of, task_names
from edge_tongue.runtime.text import listing


def training_problem(
    examples: Sequence[Example], refused: Mapping[Path, str], locate: bool
) -> str | None:
    """``refused`` says why each photo that gives no crop gives none.

    An example with no split yet is taken to serve both training and validation.
    """
    for task in task_names(examples):
        if len(found := set(labels_of(examples, task))) < 2:
            return f"Training needs two classes or more, and {task} has only {listing(found)}."
    classes = {name for example in examples for name in classes_of(example)}
    needed = [example for example in examples if example.split != "test"]
    usable = [example for example in needed if example.path not in refused]
    if 2 * len(usable) < len(needed):
        fault = f"Only {len(usable)} of {len(needed)} training and validation photos can be used."
    elif all(example.split == "train" for example in usable):
        fault = "No validation photo can be used."
    elif untaught := classes - {c for e in usable if e.split != "val" for c in classes_of(e)}:
        fault = f"No usable training photo is labelled {listing(sorted(untaught))}."
    else:
        return None
    reasons = Counter(refused[example.path] for example in needed if example.path in refused)
    if not reasons:
        return fault
    hint = " If the images are cut out already, pass --no-locate." * locate
    return f'{fault} The commonest reason for a refusal: "{reasons.most_common(1)[0][0]}"{hint}'
