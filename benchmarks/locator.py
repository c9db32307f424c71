"""The locator's figures in docs/locator.md, on photos that its training never used.

python benchmarks/locator.py [DATA] [--locator RUN] [--sets biohit ...] [--split val --pictures DIR]
"""

from __future__ import annotations

import argparse
import io
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from edge_tongue.models.locator.dataset import Marked, box_of, read_mask, read_set, read_splits
from edge_tongue.models.locator.file import read_locator
from edge_tongue.models.locator.scores import LocatorScores, score, try_photo
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import PhotoError
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.image.resample import Box
from edge_tongue.runtime.locate import as_box, locate
from edge_tongue.runtime.outcomes import Outcome

SETS = ("tonguexpert", "mackenzie", "biohit", "mouths")
SCENES = 300  # at least, for each set: a small set's photos are each placed several times
CROPS = 1000
SPOILED = 25  # photos of each set

Case = tuple[Image.Image, Box | None]


def sample_pictures() -> dict[str, Image.Image]:
    """The colour photos that scikit-learn and scikit-image install."""
    import skimage.data
    from sklearn.datasets import load_sample_image

    pictures = {name: load_sample_image(f"{name}.jpg") for name in ("china", "flower")}
    for name in ("astronaut", "chelsea", "coffee", "rocket", "retina", "immunohistochemistry"):
        pictures[name] = getattr(skimage.data, name)()
    pictures["motorcycle"] = skimage.data.stereo_motorcycle()[0]
    return {name: Image.fromarray(pixels) for name, pixels in pictures.items()}


def held_out_pictures(folder: Path) -> dict[str, Image.Image]:
    """For tuning, which the sample pictures must stay out of."""
    pictures = {}
    for photo in read_set(folder, {}).photos:
        if photo.split != "train":
            with suppress(PhotoError):
                pictures[photo.path.stem] = Image.fromarray(decode(photo.path, 600).pixels)
    return pictures


def cases(photos: list[Marked]) -> Iterator[Case]:
    for marked in photos:
        try:
            image = Image.fromarray(decode(marked.path).pixels)
            yield image, box_of(read_mask(marked.mask, image.size)) if marked.mask else marked.box
        except PhotoError:
            continue  # reported with the set's scores


def shrunk_onto(case: Case, picture: Image.Image, rng: np.random.Generator) -> Case:
    """The photo at a third of its size, somewhere on ``picture`` at the photo's full size."""
    image, box = case
    scene, small = picture.resize(image.size), image.reduce(3)
    corner = rng.integers(np.subtract(scene.size, small.size) + 1)
    scene.paste(small, tuple(corner))
    return scene, box and as_box((np.array(box) / 3 + np.tile(corner, 2)).round())


def jpeg(image: Image.Image, quality: int = 90) -> bytes:
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=quality)
    return saved.getvalue()


def tilted_selfie(marked: Marked, picture: Image.Image, rng: np.random.Generator) -> Case:
    """The tongue a fifth of an upright frame's width, tilted up to 30°, under a warm lamp."""
    assert marked.mask
    image = Image.fromarray(decode(marked.path).pixels)
    mask = Image.fromarray(read_mask(marked.mask, image.size))
    x0, _, x1, _ = mask.getbbox() or (0, 0, image.width, 0)
    scene, truth = picture.resize((720, 960)), Image.new("1", (720, 960))
    size = tuple(round(side * scene.width / 5 / (x1 - x0)) for side in image.size)
    angle = rng.uniform(-30, 30)
    face = image.convert("RGBA").resize(size).rotate(angle, Image.Resampling.BICUBIC, expand=True)
    corner = tuple(rng.integers(np.subtract(scene.size, face.size).clip(1)))
    scene.paste(face, corner, face)
    truth.paste(mask.resize(size).rotate(angle, expand=True), corner)
    lit = np.asarray(scene) * [1, 0.88, 0.7] + rng.normal(0, 3, (960, 720, 1))
    return Image.fromarray(lit.clip(0, 255).astype(np.uint8)), truth.getbbox()


def random_crop(picture: Image.Image, rng: np.random.Generator) -> Image.Image:
    sides = (min(picture.size) * rng.uniform(0.2, 1) * rng.uniform(0.75, 1, 2)).astype(int)
    corner = rng.integers(picture.size - sides + 1)
    return picture.crop(as_box(np.concatenate([corner, corner + sides])))


def _blurred(image: Image.Image, box: Box) -> Image.Image:
    soft = np.asarray(image.filter(ImageFilter.GaussianBlur(0.03 * (box[2] - box[0]))))
    noise = np.random.default_rng(0).normal(0, 2, soft.shape)
    return Image.fromarray((soft + noise).clip(0, 255).astype(np.uint8))


CHANGES: dict[str, Callable[[Image.Image, Box], Image.Image]] = {
    "enlarged to 4,000 px": lambda image, box: image.resize(
        (4000, 4000 * image.height // image.width), Image.Resampling.BILINEAR
    ),
    "tongue 32 px across": lambda image, box: image.resize(
        tuple(side * 32 // (box[2] - box[0]) for side in image.size)
    ),
    "blurred by 3% of the tongue, with noise": _blurred,
    "shaken by 15% of the tongue": lambda image, box: image.filter(
        ImageFilter.BoxBlur((0.075 * (box[2] - box[0]), 0))
    ),
    "a fifth as bright": lambda image, box: image.point(lambda level: level // 5),
    "three times as bright": lambda image, box: image.point(lambda level: min(3 * level, 255)),
    "grey, stored as RGB": lambda image, box: image.convert("L").convert("RGB"),
    "red and blue swapped": lambda image, box: Image.merge("RGB", image.split()[::-1]),
}


def box_drift(locator: Engine, image: Image.Image) -> int:
    """The most that a side of the box moves, in pixels, when the photo is saved again."""
    before, after = (locate(locator, decode(source).pixels).box for source in (image, jpeg(image)))
    return int(np.abs(np.subtract(before, after)).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("EDGE_TONGUE_DATA"))
    parser.add_argument("--locator", help="a run or an ONNX file; by default the one that ships")
    parser.add_argument("--sets", nargs="+", choices=SETS, help="only these sets, as they are")
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--pictures", type=Path, help="plain photos, in place of the samples")
    options = parser.parse_args()
    if not options.data:
        parser.error("give DATA, or set EDGE_TONGUE_DATA")
    locator = OrtEngine(read_locator(options.locator), threads=1)
    splits = read_splits(options.data / "tonguexpert" / "shape9.csv")
    sets = {
        n: read_set(options.data / n, splits).split(options.split) for n in options.sets or SETS
    }

    print("As they are")
    for name, photos in sets.items():
        scores, faults = score(locator, photos)
        print(f"  {name}: {scores}", *faults, sep="\n    ")
    if not options.sets:
        pictures = held_out_pictures(options.pictures) if options.pictures else sample_pictures()
        report_scenes(locator, sets, list(pictures.values()))
        report_pictures(locator, pictures)
        report_quality(locator, sets)


def report_scenes(
    locator: Engine, sets: dict[str, list[Marked]], pictures: list[Image.Image]
) -> None:
    rng = np.random.default_rng(0)

    def scored(scenes: Iterator[Case]) -> LocatorScores:
        return LocatorScores.of(try_photo(locator, jpeg(scene), box) for scene, box in scenes)

    def picture() -> Image.Image:
        return pictures[rng.integers(len(pictures))]

    print("Shrunk to a third and set on another photo")
    for name, photos in sets.items():
        rounds = range(-(-SCENES // len(photos)))
        scenes = (shrunk_onto(case, picture(), rng) for case in cases(photos) for _ in rounds)
        print(f"  {name}: {scored(scenes)}")
    print("A fifth of the frame's width, tilted, under a warm lamp")
    for name, photos in sets.items():
        if masked := [photo for photo in photos if photo.mask][:100]:
            print(f"  {name}: {scored(tilted_selfie(p, picture(), rng) for p in masked)}")


def report_pictures(locator: Engine, pictures: dict[str, Image.Image]) -> None:
    rng = np.random.default_rng(0)
    names = [list(pictures)[index % len(pictures)] for index in range(CROPS)]
    trials = [try_photo(locator, random_crop(pictures[name], rng), None) for name in names]
    print(f"Crops of photos with no tongue: {LocatorScores.of(trials)}")
    print(f"  {dict(Counter(trial.outcome.name for trial in trials))}")
    accepted = (name for name, t in zip(names, trials, strict=True) if t.outcome == Outcome.OK)
    print(f"  accepted: {dict(Counter(accepted))}")


def report_quality(locator: Engine, sets: dict[str, list[Marked]]) -> None:
    tongues = [
        (image, box)
        for photos in sets.values()
        for image, box in cases([p for p in photos if p.mask or p.box][:SPOILED])
        if box
    ]
    print(f"The outcome for {len(tongues)} tongue photos, changed")
    for name, change in CHANGES.items():
        trials = (try_photo(locator, change(image, box), None) for image, box in tongues)
        print(f"  {name}: {dict(Counter(trial.outcome.name for trial in trials))}")
    drifts = Counter(box_drift(locator, image) for image, _ in tongues)
    print(
        f"  saved again as JPEG, the box moves by (pixels: photos) {dict(sorted(drifts.items()))}"
    )


if __name__ == "__main__":
    main()
