"""Finds the test photos that training has seen."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from edge_tongue.data.audit.duplicates import copies_among
from edge_tongue.data.audit.fingerprints import Fingerprints
from edge_tongue.data.example import Example
from edge_tongue.data.labels.class_names import class_key

_USED = ("train", "val")


@dataclass(frozen=True)
class Overlap:
    """Numbers of photos. Each counts once, under the first of the first three that fits it."""

    train: int = 0
    val: int = 0
    same_subject: int = 0
    """Other photos, of a subject that train or val has too."""
    by_name: int = 0
    """Of ``train`` and ``val``, those known only by the name and label of a photo that is gone."""
    unchecked: int = 0
    """The run's train and val photos that are gone or changed: an altered copy would pass."""
    no_subject: int = 0
    """Those whose person could not be checked, as they or the run's photos have no subject."""


def marked_overlap(examples: Sequence[Example]) -> Overlap:
    """Going by the splits that the photos came with, which is all there is for a bundle."""
    splits = Counter(example.split for example in examples)
    return Overlap(splits["train"], splits["val"])


def overlap(examples: Sequence[Example], own: Sequence[Example]) -> tuple[Overlap, list[Example]]:
    """Of ``examples`` with a run's ``own``: the same file, or a copy, exact or altered.

    Also returns the examples that training has not seen, and whose subject it has not seen.
    """
    # With all the run's photos, as training looked for copies, so that the two agree.
    fingerprints = Fingerprints(example.path for example in (*examples, *own))
    contents = {path: fingerprints.content(path) for path in fingerprints.found}
    # The bytes outrank the path: photos get renumbered, and sorted into new folders.
    by_content = {example.sha256: example.split for example in own}
    split_of = {example.path: example.split for example in own}
    split_of |= {path: by_content[sha] for path, sha in contents.items() if sha in by_content}
    at_hand = set(contents.values())
    # A run of format 1 has only paths.
    gone = {e for e in own if not (e.sha256 in at_hand if e.sha256 else e.path in contents)}
    used = [example for example in own if example.split in _USED]
    subjects = {example.person for example in used if example.subject}
    moved = _MovedPhotos(gone)
    copied: dict[Path, frozenset[str | None]] = {}
    for copies in copies_among(fingerprints):
        copied |= dict.fromkeys(copies, frozenset(map(split_of.get, copies)))

    counts: Counter[str] = Counter()
    unseen = []
    for example in examples:
        splits = {split_of.get(example.path), *copied.get(example.path, ())}
        if splits == {None} and (split := moved.split_of(example)) in _USED:
            splits.add(split)
            counts["by_name"] += 1
        if met := [split for split in _USED if split in splits]:
            counts[met[0]] += 1
        elif example.person in subjects:
            counts["same_subject"] += 1
        else:
            unseen.append(example)
    counts["no_subject"] = sum(not (example.subject and subjects) for example in examples)
    counts["unchecked"] = sum(example.split in _USED for example in gone)
    return Overlap(*(counts[field.name] for field in fields(Overlap))), unseen


class _MovedPhotos:
    """Knows photos that have been moved, by their label and as much of their path as is left."""

    def __init__(self, gone: set[Example]) -> None:
        self._splits = defaultdict(set)
        for example in gone:
            for ending in self._endings(example):
                self._splits[ending].add(example.split)

    def split_of(self, example: Example) -> str | None:
        """None if there is no such photo, or if several splits had one."""
        matches = (self._splits[end] for end in self._endings(example) if end in self._splits)
        splits = next(matches, set())
        return next(iter(splits)) if len(splits) == 1 else None

    @staticmethod
    def _endings(example: Example) -> Iterator[tuple[str, ...]]:
        """The longest first."""
        label, parts = class_key(example.label), example.path.parts
        return ((label, *parts[start:]) for start in range(len(parts)))
