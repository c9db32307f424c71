"""Divides examples into train, val and test, so that nothing held out has been seen."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from edge_tongue.runtime.errors import InputError

from .example import SPLITS, Example
from .groups import Groups
from .wording import listing

SHARES = {"train": 0.70, "val": 0.15, "test": 0.15}


class TooFewPhotos(InputError):
    """Some classes cannot reach every split that they must."""

    def __init__(self, message: str, labels: Iterable[str]) -> None:
        super().__init__(message)
        self.labels = sorted(labels)


def assign_splits(
    examples: Sequence[Example], seed: int, together: Iterable[Iterable[Path]] = ()
) -> list[Example]:
    """The examples, in order, each with a split. Their order does not affect which.

    Given ``val`` and ``test`` photos never move. Whichever of those two is not given is drawn,
    class by class, from the rest, and what remains is ``train``. A draw never parts one subject's
    photos, or a set of photos in ``together``, such as copies.
    """
    given = {example.split for example in examples}
    if given == set(SPLITS):
        return _checked(list(examples))
    splits = [example.split or "train" for example in examples]
    free = []
    for group in inseparable(examples, together):
        held_out = [splits[i] for i in group if splits[i] != "train"]
        if not held_out:
            free.append(group)
            continue
        for i in group:
            splits[i] = examples[i].split or held_out[0]

    if lacking := [split for split in ("val", "test") if split not in given]:
        random.Random(seed).shuffle(free)
        contents = [Counter(examples[i].label for i in group) for group in free]
        for group, split in zip(free, _deal(contents, ["train", *lacking]), strict=True):
            for i in group:
                splits[i] = split
    return _checked([replace(e, split=split) for e, split in zip(examples, splits, strict=True)])


def split_without(
    examples: Sequence[Example],
    left_out: Container[Example],
    seed: int,
    together: Iterable[Iterable[Path]],
) -> list[Example]:
    """``assign_splits`` of the rest. What is left out still links its subject to its copies."""
    linked = [[examples[i].path for i in group] for group in inseparable(examples, together)]
    return assign_splits([e for e in examples if e not in left_out], seed, linked)


def leaks(examples: Sequence[Example], together: Iterable[Iterable[Path]]) -> list[list[Example]]:
    """The groups of examples that must share a split, and are given several."""
    groups = ([examples[i] for i in group] for group in inseparable(examples, together))
    return [group for group in groups if len({e.split for e in group} - {None}) > 1]


def leaking(
    examples: Sequence[Example], together: Iterable[Iterable[Path]]
) -> dict[Example, Example]:
    """The examples to leave out so that no leak remains, each with one that it would give away.

    Of each leak, those held furthest out stay: test, or else val.
    """
    out: dict[Example, Example] = {}
    for leak in leaks(examples, together):
        given = [example for example in leak if example.split]
        kept = max(given, key=lambda example: SPLITS.index(str(example.split)))
        out |= {example: kept for example in given if example.split != kept.split}
    trained = {e.label for e in examples if e.split in (None, "train") and e not in out}
    if lost := [e for e in out if e.split == "train" and e.label not in trained]:
        labels = sorted({example.label for example in lost})
        raise TooFewPhotos(
            f"Every training photo labelled {listing(labels)} shares its subject with a held-out "
            f"photo, or is a copy of one, such as {lost[0].path} and {out[lost[0]].path}. Correct "
            "the splits or the subjects, or give no splits.",
            labels,
        )
    return out


def _checked(examples: list[Example]) -> list[Example]:
    trained = {example.label for example in examples if example.split == "train"}
    if untrained := sorted({example.label for example in examples} - trained):
        raise TooFewPhotos(
            f"No training photo has the label {listing(untrained)}. Put some in train, or "
            "correct the label.",
            untrained,
        )
    return examples


def inseparable(examples: Sequence[Example], together: Iterable[Iterable[Path]]) -> list[list[int]]:
    """The indices of examples that must share a split, in the order of their paths."""
    groups = Groups()
    subjects = ((e.path, e.person) for e in examples if e.person)
    for linked in (*subjects, *together):
        groups.join(*linked)
    order = sorted(range(len(examples)), key=lambda i: examples[i].path.parts)
    return [[order[i] for i in group] for group in groups.divide(examples[i].path for i in order)]


def _deal(groups: list[Counter[str]], splits: list[str]) -> list[str]:
    """A split for each group of photos, given as its count of each class."""
    holders = defaultdict(list)
    totals: Counter[str] = Counter()
    for index, group in enumerate(groups):
        totals.update(group)
        for label in group:
            holders[label].append(index)
    dealt: dict[int, str] = {}
    counts: dict[str, Counter[str]] = {split: Counter() for split in splits}

    def give(index: int, split: str) -> None:
        dealt[index] = split
        counts[split].update(groups[index])

    def fullness(index: int, split: str) -> float:
        """Sainte-Laguë's quotient: always giving to the least full keeps the shares in step."""
        return sum(
            n * (counts[split][label] + n / 2) / (totals[label] * SHARES[split])
            for label, n in groups[index].items()
        )

    # First each class gets into each split, rarest first. The least group that will do is spent
    # on that, so that a subject with many photos does not fill a small split.
    too_small = {}
    for label in sorted(holders, key=lambda label: (len(holders[label]), label)):
        for split in reversed(splits):
            if counts[split][label]:
                continue
            if spare := [index for index in holders[label] if index not in dealt]:
                give(min(spare, key=lambda i: (len(groups[i]), groups[i].total())), split)
            else:
                too_small[label] = (
                    f'"{label}" ({totals[label]} photos, {len(holders[label])} apart)'
                )
    if too_small:
        raise TooFewPhotos(
            f"Too few photos to divide among {', '.join(splits)}: {', '.join(too_small.values())}. "
            f"A class needs {len(splits)} that can be kept apart, which one subject's photos and "
            "a photo's copies cannot. Add photos, or merge or remove the class.",
            too_small,
        )
    for index in sorted(range(len(groups)), key=lambda index: -groups[index].total()):
        if index not in dealt:
            give(index, min(splits, key=lambda split: fullness(index, split)))
    return [dealt[index] for index in range(len(groups))]
