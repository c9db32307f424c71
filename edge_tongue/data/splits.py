"""Divides examples into train, val and test, or into folds, so that nothing held out is seen."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge_tongue.data.example import SPLITS, Example, classes_of
from edge_tongue.data.groups import Groups
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.text import first_few, listing

SHARES = {"train": 0.70, "val": 0.15, "test": 0.15}
_CENTRES = {"test": 0.0, "train": 0.5, "val": 1.0}
_MOST_NAMED = 8


class TooFewPhotos(InputError):
    """Some classes cannot reach every split that they must."""

    def __init__(self, message: str, labels: Iterable[str]) -> None:
        super().__init__(message)
        self.labels = sorted(labels)


def assign_splits(
    examples: Sequence[Example], seed: int, together: Iterable[Iterable[Path]] = ()
) -> list[Example]:
    """The examples, in order, each with a split. Their order does not affect which.

    Given ``val`` and ``test`` photos never move. Whichever of those two is not given is drawn from
    the rest, and what remains is ``train``. A draw never parts one subject's photos, or a set of
    photos in ``together``, such as copies. It depends on that group and the seed, so adding photos
    or correcting labels moves hardly any other photo.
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
        positions = [position(_identity([examples[i] for i in group]), seed) for group in free]
        contents = [Counter(c for i in group for c in classes_of(examples[i])) for group in free]
        for group, split in zip(free, _draw(contents, positions, lacking), strict=True):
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


def keeping_splits(
    examples: Sequence[Example],
    earlier: Sequence[Example],
    seed: int,
    together: Sequence[Sequence[Path]],
) -> list[Example]:
    """The examples, with each photo of an ``earlier`` run in the split that it had there.

    A new photo goes where its subject or its copy is, and otherwise where it would in a new run.
    Earlier photos that now turn out to be of one subject come together.
    """
    by_photo = {key: e.split for e in earlier for key in (e.path, e.sha256) if key}
    by_person = {e.person: e.split for e in earlier if e.person}
    old = [by_photo.get(e.sha256 or e.path) or by_photo.get(e.path) for e in examples]
    drawn = assign_splits(examples, seed, together)
    for group in inseparable(examples, together):
        known = (old[i] or by_person.get(examples[i].person or "") for i in group)
        # Train first: the earlier weights have seen that subject, which can never be held out.
        if split := min(filter(None, known), key=SPLITS.index, default=None):
            for i in group:
                drawn[i] = replace(drawn[i], split=split)
    return drawn


def leaks(examples: Sequence[Example], together: Iterable[Iterable[Path]]) -> list[list[Example]]:
    """The groups of examples that must share a split, and are given several."""
    groups = ([examples[i] for i in group] for group in inseparable(examples, together))
    return [group for group in groups if len({e.split for e in group} - {None}) > 1]


def leaking(
    examples: Sequence[Example], together: Iterable[Iterable[Path]]
) -> dict[Example, Example]:
    """The examples to leave out so that no leak remains, each with a held-out one of its group.

    Of each leak, those held furthest out stay: test, or else val.
    """
    out: dict[Example, Example] = {}
    for leak in leaks(examples, together):
        given = [example for example in leak if example.split]
        kept = max(given, key=lambda example: SPLITS.index(str(example.split)))
        out |= {example: kept for example in given if example.split != kept.split}
    usable = (e for e in examples if e.split in (None, "train") and e not in out)
    trained = {name for example in usable for name in classes_of(example)}
    if lost := [e for e in out if e.split == "train" and not trained.issuperset(classes_of(e))]:
        labels = sorted({name for example in lost for name in classes_of(example)} - trained)
        raise TooFewPhotos(
            Message(
                "Every training photo labelled {labels} shares its subject with a held-out "
                "photo, or is a copy of one, such as {photo} and {other}. Correct "
                "the splits or the subjects, or give no splits.",
                labels=listing(labels),
                photo=lost[0].path,
                other=out[lost[0]].path,
            ),
            labels,
        )
    return out


def _checked(examples: list[Example]) -> list[Example]:
    trained = {name for e in examples if e.split == "train" for name in classes_of(e)}
    if untrained := sorted({name for e in examples for name in classes_of(e)} - trained):
        raise TooFewPhotos(
            Message(
                "No training photo has the label {labels}. Put some in train, or "
                "correct the label.",
                labels=listing(untrained),
            ),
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


def group_numbers(examples: Sequence[Example], together: Iterable[Iterable[Path]]) -> np.ndarray:
    """A number for each photo, which one subject's photos and a photo's copies share."""
    numbers = np.empty(len(examples), int)
    for number, members in enumerate(inseparable(examples, together)):
        numbers[members] = number
    return numbers


def assign_folds(
    classes: Sequence[Collection[str]], groups: np.ndarray, count: int, seed: int | None
) -> np.ndarray:
    """Each photo's fold, from its ``classes`` and its group. Every fold gets every class.

    With no seed the folds are contiguous: each class is cut into runs in the photos' order, so that
    consecutive shots of one person mostly stay together even where no subject is given.
    """
    sizes = Counter(name for names in classes for name in names)
    held: dict[int, set[str]] = defaultdict(set)
    for group, names in zip(groups.tolist(), classes, strict=True):
        held[group].update(names)
    strata = defaultdict(list)
    for group, names in held.items():  # a group is stratified by its rarest class
        strata[min(names, key=lambda name: (sizes[name], name))].append(group)
    fold_of: dict[int, int] = {}
    for _, members in sorted(strata.items()):
        if seed is not None:
            members.sort(key=lambda group: position(str(group), seed))
        # Continuing from the last class's final fold spreads the remainders evenly.
        folds = np.sort((len(fold_of) + np.arange(len(members))) % count)
        fold_of.update(zip(members, folds.tolist(), strict=True))
    for name in sizes:
        if (reached := len({fold_of[g] for g, names in held.items() if name in names})) < count:
            raise InputError(
                f'The photos labelled "{name}" fill only {reached} of {count} folds, since one '
                "subject's photos and a photo's copies stay together. Add photos, merge or remove "
                "the class, or use fewer folds."
            )
    return np.array([fold_of[group] for group in groups.tolist()])


def split_at(position: float, shares: Mapping[str, float]) -> str:
    """The lowest positions are test and the highest val, each with its share."""
    held_out = (split for split in shares if split != "train")
    return next((s for s in held_out if abs(position - _CENTRES[s]) < shares[s]), "train")


def position(identity: str, seed: int) -> float:
    """A number from 0 to 1 that is as good as random, and depends on nothing else."""
    digest = hashlib.sha256(f"{seed} {identity}".encode(errors="surrogateescape")).digest()
    return int.from_bytes(digest[:6]) / 2**48


def _identity(group: list[Example]) -> str:
    """What stays the same when photos are added, renamed, or moved to another class's folder."""
    people = [example.person for example in group if example.person]
    return min(people or [example.sha256 or example.path.name for example in group])


def _draw(groups: list[Counter[str]], positions: list[float], drawn: list[str]) -> list[str]:
    """A split for each group of photos, which is given as its count of each class.

    Where the positions leave a class with under half of its share of a split, or with nothing, the
    groups that lie nearest are moved there.
    """
    total = SHARES["train"] + sum(SHARES[split] for split in drawn)
    shares = {split: SHARES[split] / total for split in (*reversed(drawn), "train")}
    splits = [split_at(at, shares) for at in positions]
    holders = defaultdict(list)
    for index, group in enumerate(groups):
        for label in group:
            holders[label].append(index)
    counts = Counter((label, splits[i]) for label, members in holders.items() for i in members)

    def least(label: str, split: str) -> int:
        return max(int(len(holders[label]) * shares[split] / 2), 1)

    too_small = {}
    settled: set[str] = set()
    for label in sorted(holders, key=lambda label: (len(holders[label]), label)):
        settled.add(label)
        for split in shares:
            for index in sorted(holders[label], key=lambda i: abs(positions[i] - _CENTRES[split])):
                if counts[label, split] >= least(label, split):
                    break
                source = splits[index]
                if source != split and all(
                    counts[other, source] > (least(other, source) if other == label else 1)
                    for other in settled.intersection(groups[index])
                ):
                    splits[index] = split
                    counts.subtract((other, source) for other in groups[index])
                    counts.update((other, split) for other in groups[index])
            if not counts[label, split]:
                photos = sum(groups[index][label] for index in holders[label])
                too_small[label] = Message(
                    "{label} ({photos} photos, {groups} apart)",
                    label=listing([label]),
                    photos=photos,
                    groups=len(holders[label]),
                )
    if too_small:
        raise TooFewPhotos(
            Message(
                "Too few photos to divide among train, {splits}: {classes}. A class needs {least} "
                "that can be kept apart, which one subject's photos and a photo's copies cannot. "
                "Add photos, or merge or remove the class.",
                splits=", ".join(drawn),
                classes=first_few(list(too_small.values()), _MOST_NAMED),
                least=len(shares),
            ),
            too_small,
        )
    return splits
