"""Data problems that stop training. ``check`` reports them in advance."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from edge_tongue.data.example import Example, classes_of
from edge_tongue.data.labels.tasks import labels_of, task_names
from edge_tongue.runtime.messages import SPACE, Message, joined
from edge_tongue.runtime.text import listing


def training_problem(
    examples: Sequence[Example], refused: Mapping[Path, str], locate: bool
) -> str | None:
    """``refused`` says why each photo that gives no crop gives none.

    An example with no split yet is taken to serve both training and validation.
    """
    for task in task_names(examples):
        if len(found := set(labels_of(examples, task))) < 2:
            return Message(
                "Training needs two classes or more, and {task} has only {found}.",
                task=task,
                found=listing(found),
            )
    classes = {name for example in examples for name in classes_of(example)}
    needed = [example for example in examples if example.split != "test"]
    usable = [example for example in needed if example.path not in refused]
    if 2 * len(usable) < len(needed):
        fault = Message(
            "Only {usable} of {needed} training and validation photos can be used.",
            usable=len(usable),
            needed=len(needed),
        )
    elif all(example.split == "train" for example in usable):
        fault = Message("No validation photo can be used.")
    elif untaught := classes - {c for e in usable if e.split != "val" for c in classes_of(e)}:
        fault = Message(
            "No usable training photo is labelled {labels}.", labels=listing(sorted(untaught))
        )
    else:
        return None
    reasons = Counter(refused[example.path] for example in needed if example.path in refused)
    if not reasons:
        return fault
    reason = Message(
        'The commonest reason for a refusal: "{reason}"', reason=reasons.most_common(1)[0][0]
    )
    hint = Message("If the images are cut out already, pass --no-locate.")
    return joined(SPACE, [fault, reason, hint] if locate else [fault, reason])
