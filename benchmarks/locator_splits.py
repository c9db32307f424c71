"""Writes the --splits table with which the shipped locator was trained and measured.

python -m benchmarks.locator_splits DATA NEGATIVES TABLE.csv
"""

import argparse
import csv
import zlib
from pathlib import Path

from edge_tongue.models.locator.dataset import read_set, read_splits

CLINIC_SETS = ("tonguexpert", "mackenzie", "biohit", "mouths")


def by_checksum(folder: Path) -> dict[Path, str]:
    """The split of release 0.2.0, so that its locator and later ones share their test photos."""
    paths = (photo.path.resolve() for photo in read_set(folder, {}).photos)
    return {p: {0: "val", 1: "test"}.get(zlib.crc32(p.stem.encode()) % 10, "train") for p in paths}


def by_halves(folder: Path, first: str = "val") -> dict[Path, str]:
    """In the order of their names, the photos are ``first`` and ``test`` in turn."""
    paths = sorted(photo.path.resolve() for photo in read_set(folder, {}).photos)
    return {path: "test" if index % 2 else first for index, path in enumerate(paths)}


def clinic_splits(data: Path) -> dict[Path, str]:
    """TonguExpert keeps the split of shape9.csv, on whose test photos classifiers are measured."""
    splits = read_splits(data / "tonguexpert" / "shape9.csv")
    for name in CLINIC_SETS[1:]:
        splits |= by_checksum(data / name)
    return splits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "negatives", "table"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    splits = clinic_splits(options.data) | by_halves(options.data / "lips", "train")
    for name in ("scenery", "objects", "people"):
        splits |= by_checksum(options.negatives / name)
    splits |= by_halves(options.negatives / "flowers", "train")
    with options.table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("image", "split"), *splits.items()])


if __name__ == "__main__":
    main()
