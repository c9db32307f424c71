"""False and missed near duplicates, on real photos and on drawn tongues.

    python -m benchmarks.duplicates DATA

DATA holds tonguexpert/, mackenzie/, biohit/ and gastritis/. Altered copies of evenly spaced photos
are hidden in each set, which is then searched as `check` would search it.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from benchmarks.results import save
from edge_tongue.data.audit.duplicates import compared, copies_among
from edge_tongue.data.audit.fingerprints import Fingerprints
from edge_tongue.data.cache.store import PLACE
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.synthetic.dataset import draw_dataset
from edge_tongue.runtime.image.files import find_photos

EACH = 25


def cropped(photo: Image.Image, *shares: float) -> Image.Image:
    return photo.crop(tuple(np.round(np.multiply(shares, photo.size * 2))))


EDITS = {
    "JPEG at quality 40": lambda photo: photo,
    "Half the size": lambda photo: photo.reduce(2),
    "20% brighter": lambda photo: ImageEnhance.Brightness(photo).enhance(1.2),
    "Mirrored": ImageOps.mirror,
    "On its side": lambda photo: photo.transpose(Image.Transpose.ROTATE_90),
    "5% cut from every side": lambda photo: cropped(photo, 0.05, 0.05, 0.95, 0.95),
    "10% cut from two sides": lambda photo: cropped(photo, 0.1, 0, 1, 0.9),
    "Tilted by 5°": lambda photo: photo.rotate(5, Image.Resampling.BICUBIC),
}


def measure(photos: list[Path], folder: Path) -> dict[str, str]:
    fingerprints = Fingerprints(photos)
    pairs = list(compared(fingerprints, photos))
    for pair in pairs:
        if pair.copies:
            print(f"To be looked at: {pair.first} {pair.second} {pair.agreement:.2f}")
    rest = [pair.agreement for pair in pairs if pair.agreement and not pair.copies]
    column = {
        "Photos": f"{len(photos):,}",
        "Pairs found with no copy added": str(sum(pair.copies for pair in pairs)),
        "Highest agreement of the rest": f"{max(rest):.2f}" if rest else "–",
    }
    # Each photo gets one copy at most, so that none is found by way of another.
    chosen = np.linspace(0, len(photos) - 1, EACH * len(EDITS)).astype(int)
    copies = {}
    for number, index in enumerate(chosen):
        name = list(EDITS)[number % len(EDITS)]
        path = folder / f"{number}.jpg"
        edited = EDITS[name](Image.open(photos[index]).convert("RGB"))
        edited.save(path, quality=40 if "JPEG" in name else 85)
        copies[path] = name, photos[index]
    sets = copies_among(Fingerprints([*photos, *copies]))
    twins = {photo: members for members in sets for photo in members}
    for name in EDITS:
        found = (original in twins.get(c, ()) for c, (n, original) in copies.items() if n == name)
        column[name] = str(sum(found))
    return column


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.setdefault(PLACE, name)
        draw_dataset(scratch / "drawn", {"train": 104})
        shape9 = read_examples(data / "tonguexpert" / "shape9.csv")
        sets = {
            "tonguexpert": [example.path for example in shape9 if example.split == "train"],
            "mackenzie": find_photos([data / "mackenzie" / "images"]),
            "biohit": find_photos([data / "biohit" / "images"]),
            "drawn": find_photos([scratch / "drawn"]),
            "gastritis": find_photos([data / "gastritis"]),
        }
        columns = [measure(photos, scratch) for photos in sets.values()]
    by_set = dict(zip(sets, columns, strict=True))
    save("duplicates", ({"": row} | {n: c[row] for n, c in by_set.items()} for row in columns[0]))


if __name__ == "__main__":
    main()
