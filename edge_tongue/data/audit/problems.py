"""What makes labelled photos unfit to train on. Training stops at it, and a check foretells it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from edge_tongue.data.example import Example
from edge_tongue.runtime.text import listing


def obstacle(examples: Sequence[Example], refused: Mapping[Path, str], locate: bool) -> str | None:
    """``refused`` says why each photo that gives no crop gives none.

    An example with no split yet is taken to serve both training and validation.
    """
    classes = {example.label for example in examples}
    if len(classes) < 2:
        return f"Training needs two classes or more, and there is only {listing(classes) or 0}."
    needed = [example for example in examples if example.split != "test"]
    usable = [example for example in needed if example.path not in refused]
    if 2 * len(usable) < len(needed):
        fault = f"Only {len(usable)} of {len(needed)} training and validation photos can be used."
    elif all(example.split == "train" for example in usable):
        fault = "No validation photo can be used."
    elif untaught := classes - {example.label for example in usable if example.split != "val"}:
        fault = f"No usable training photo is labelled {listing(sorted(untaught))}."
    else:
        return None
    reasons = Counter(refused[example.path] for example in needed if example.path in refused)
    if not reasons:
        return fault
    hint = " If the images are cut out already, pass --no-locate." * locate
    return f'{fault} The commonest reason for a refusal: "{reasons.most_common(1)[0][0]}"{hint}'
