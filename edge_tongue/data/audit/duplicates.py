"""Finds the photos that are copies of one another, exact or altered.

Sketches name each photo's likeliest twins, and only those few pairs are compared with care.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge_tongue.data.audit.fingerprints import TURNS, Fingerprints
from edge_tongue.data.audit.similarity import EVEN, agreement, difference
from edge_tongue.data.example import Example
from edge_tongue.data.groups import Groups
from edge_tongue.progress import track

# benchmarks/duplicates.py shows how far these lie from strangers and from copies.
_AGREEMENT = 0.7
_SMALL_AGREEMENT, _SMALL_DIFFERENCE = 0.4, 0.05
_NEAREST = 2
_LIKELY, _POSSIBLE = 0.85, 0.55  # inner products of sketches
_LONG_SHOTS = 4000
_BLOCK = 2**22  # inner products held at once


class Pair(NamedTuple):
    """Two rows of the sketches."""

    closeness: float
    later: int
    earlier: int


class Comparison(NamedTuple):
    first: Path
    second: Path
    agreement: float | None
    """None for small images that differ too much to be worth aligning."""
    copies: bool


def find_copies(photos: Iterable[Path]) -> list[list[Path]]:
    """The sets of photos that are copies of one another. Unreadable photos are in none."""
    return copies_among(Fingerprints(photos))


def copies_among(fingerprints: Fingerprints) -> list[list[Path]]:
    """Each set and all of them are sorted by path. The photos' order has no effect."""
    photos = sorted(fingerprints.found)
    groups = Groups()
    originals: dict[str, Path] = {}
    for photo in photos:
        groups.join(photo, originals.setdefault(fingerprints.content(photo), photo))
    # By content, so that renaming photos has no effect either.
    distinct = [originals[content] for content in sorted(originals)]
    for pair in compared(fingerprints, distinct):
        if pair.copies:
            groups.join(pair.first, pair.second)
    sets = groups.divide(photos)
    return [[photos[index] for index in members] for members in sets if len(members) > 1]


def differently_labelled(
    examples: Iterable[Example], copies: Iterable[list[Path]]
) -> list[list[Example]]:
    """The sets of ``copies`` whose labels disagree."""
    by_path = {example.path: example for example in examples}
    sets = ([by_path[photo] for photo in photos] for photos in copies)
    return [members for members in sets if _labels_conflict(members)]


def _labels_conflict(examples: list[Example]) -> bool:
    labels = {pair for example in examples for pair in example.labels.items() if pair[1]}
    return len(labels) > len({task for task, _ in labels})


def compared(fingerprints: Fingerprints, photos: list[Path]) -> Iterator[Comparison]:
    """The pairs of ``photos`` that could be copies, each with its verdict."""
    if len(photos) < 2:
        return
    sketches = np.array([fingerprints.found[photo].sketches for photo in photos])
    # A photo that lies on its side is tried both as it is and stood up like the rest.
    turns = _turns(sketches)
    owners = np.append(np.arange(len(photos)), np.flatnonzero(turns))
    turns = np.append(np.zeros_like(turns), turns[turns > 0])
    rows = sketches[owners, turns].astype(np.float32)

    def picture(row: int) -> np.ndarray:
        return np.rot90(fingerprints.picture(photos[owners[row]]), turns[row])

    for _, a, b in track(candidates(rows), "Comparing photos"):
        pair = photos[owners[a]], photos[owners[b]]
        if owners[a] != owners[b]:
            mirrored = rows[a, EVEN:] @ rows[b, EVEN:] < 0
            pictures = picture(a), picture(b)[:, ::-1] if mirrored else picture(b)
            small = all(fingerprints.found[photo].small for photo in pair)
            yield Comparison(*pair, *_judged(*pictures, small))


def _judged(first: np.ndarray, second: np.ndarray, small: bool) -> tuple[float | None, bool]:
    """Small images have so little detail that strangers can be made to agree, and JPEG destroys
    most of it. They are copies only if they are nearly equal before they are aligned."""
    if small and difference(first, second) > _SMALL_DIFFERENCE:
        return None, False
    measure = agreement(first, second)
    return measure, measure >= (_SMALL_AGREEMENT if small else _AGREEMENT)


def _turns(sketches: np.ndarray) -> np.ndarray:
    """How many quarter turns make each photo lie as most do. ``sketches`` is (N, TURNS, SKETCH)."""
    shapes = sketches[..., :EVEN].astype(np.float32)
    typical = shapes[0, 0]
    for _ in range(4):
        turns = (shapes @ typical).argmax(1)
        typical = shapes[np.arange(len(shapes)), turns].mean(0)
    return (turns - np.bincount(turns).argmax()) % TURNS


def candidates(rows: np.ndarray) -> list[Pair]:
    """Each row with its nearest earlier ones, which is enough to link up a set of any size."""
    even, odd = (np.ascontiguousarray(part) for part in np.hsplit(rows, [EVEN]))
    likely: list[Pair] = []
    long_shots: list[Pair] = []
    height = max(_BLOCK // len(rows), 64)
    for start in range(0, len(rows), height):
        stop = min(start + height, len(rows))
        closeness = odd[start:stop] @ odd[:stop].T
        np.abs(closeness, out=closeness)  # the better of mirrored and not
        closeness += even[start:stop] @ even[:stop].T
        closeness[:, start:] = np.tril(closeness[:, start:], -1)
        for rank in range(_NEAREST):
            for row, earlier in enumerate(closeness.argmax(1).tolist()):
                pair = Pair(float(closeness[row, earlier]), start + row, earlier)
                closeness[row, earlier] = 0
                if pair.closeness >= _LIKELY:
                    likely.append(pair)
                elif pair.closeness >= _POSSIBLE and rank == 0:
                    long_shots.append(pair)
    # In a large set every photo has a stranger this close, so only the closest are worth the time.
    return likely + sorted(long_shots, reverse=True)[:_LONG_SHOTS]
