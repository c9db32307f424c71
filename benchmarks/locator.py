"""The locator's figures in docs/locator.md, beside those of release 0.2.0's locator.

python -m benchmarks.locator DATA NEGATIVES [--locator RUN] [--split val] [--only speed]

NEGATIVES comes from locator_negatives.sh. The default split, test, is of photos that neither
training nor tuning used, except for the rows that are marked "first half".
"""

from __future__ import annotations

import argparse
import json
import tarfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks import locator_cases as make
from benchmarks.locator_cases import Case
from benchmarks.locator_speed import speeds
from benchmarks.locator_splits import CLINIC_SETS, by_checksum, by_halves, clinic_splits
from edge_tongue.data.synthetic.tongue import SIGNS, draw_tongue
from edge_tongue.models.locator.dataset import read_set
from edge_tongue.models.locator.file import read_locator
from edge_tongue.models.locator.scores import LocatorScores, try_photo
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import PhotoError
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.locate import locate
from edge_tongue.runtime.tools.timing import hardware

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results" / "locator.json"
OLD, NEW = "0.2.0", "current"
SCENES = 300  # at least, for each set: a small set's photos are each placed several times
CROPS = 1000
CHANGED = 25  # photos of each clinic set
REPEATS = 4  # of each phone photo, for a change that is drawn at random

Rows = Iterator[tuple[str, Iterable[Case]]]


def released_locator() -> bytes:
    with tarfile.open(ROOT / "tests" / "released" / "format-2.tar.xz") as archive:
        return archive.extractfile("run/locator.onnx").read()


class Photos:
    """The photos of one split. Those of phone/ have the old locator's boxes, for making cases."""

    def __init__(self, data: Path, negatives: Path, split: str, old: Engine) -> None:
        self.data, self.split, splits = data, split, clinic_splits(data)
        self.marked = {name: read_set(data / name, splits).split(split) for name in CLINIC_SETS}
        self.clinic = {name: list(make.marked_cases(part)) for name, part in self.marked.items()}
        self.tongues = {
            "clinic": [case for part in self.clinic.values() for case in _tongues(part)[:CHANGED]],
            **{name: list(make.model_labelled(paths, old)) for name, paths in self.halves("phone")},
        }
        flowers = by_halves(negatives / "flowers")
        self.flowers = [Image.open(path) for path in flowers if flowers[path] == split]
        self.pictures = make.sample_pictures() if split == "test" else _held_out(negatives)

    def halves(self, name: str) -> Iterator[tuple[str, list[Path]]]:
        """The first half was looked at, and that of lips/ trained on. The second was not."""
        splits = by_halves(self.data / name)
        for half, split in [("first", "val"), ("second", "test")][: 1 + (self.split == "test")]:
            yield f"{name}, {half} half", [path for path in splits if splits[path] == split]

    def picture(self, rng: np.random.Generator) -> Image.Image:
        return self.pictures[rng.integers(len(self.pictures))]


def _tongues(cases: Iterable[Case]) -> list[Case]:
    return [case for case in cases if case.box]


def _held_out(negatives: Path) -> list[Image.Image]:
    pictures = []
    for name in ("scenery", "people"):
        for path, split in by_checksum(negatives / name).items():
            if split != "train":
                with suppress(PhotoError):
                    pictures.append(Image.fromarray(decode(path, 600).pixels))
    return pictures


def _opened(paths: Iterable[Path]) -> Iterator[Case]:
    return (Case(Image.open(path).convert("RGB")) for path in paths)


def scenes(photos: Photos) -> Rows:
    rng = np.random.default_rng(0)
    for name, cases in photos.clinic.items():
        repeated = cases * -(-SCENES // len(cases))
        shrunk = (make.shrunk_onto(case, photos.picture(rng), rng) for case in repeated)
        yield f"shrunk to a third: {name}", shrunk
    phone = {name: cases * REPEATS for name, cases in photos.tongues.items() if name != "clinic"}
    for share, words in (0.2, "a fifth"), (0.1, "a tenth"):
        for name, cases in (photos.clinic | phone).items():
            if masked := [case for case in _tongues(cases) if case.mask][:100]:
                selfies = (make.selfie(case, photos.picture(rng), rng, share) for case in masked)
                yield f"{words} of the frame: {name}", selfies


def whole_sets(photos: Photos) -> Rows:
    rng = np.random.default_rng(0)
    for folder in ("phone", "rated/good", "rated/bad", "lips"):
        yield from ((name, _opened(paths)) for name, paths in photos.halves(folder))
    for name, paths in photos.halves("lips"):
        crops = (make.random_crop(c.image, rng, 0.5) for c in _opened(paths * 10))
        yield f"crops of {name}", crops
    pictures = (photos.pictures[index % len(photos.pictures)] for index in range(CROPS))
    yield "crops of other pictures", (make.random_crop(picture, rng) for picture in pictures)
    flowers = photos.flowers * 25
    yield "flowers", (make.flower_on(flower, photos.picture(rng), rng) for flower in flowers)
    sizes = [(128, 128), (160, 160), (200, 256), (320, 320), (640, 480)] * 100
    drawn = (draw_tongue(set(rng.choice(SIGNS, 3)), rng, size)[0] for size in sizes)
    yield "drawn tongues", (Case(Image.fromarray(pixels)) for pixels in drawn)
    retake = make.FIT["other-phone retake"]
    retakes = (Case(retake(case, rng)) for case in photos.clinic["tonguexpert"])
    yield "other-phone retake: tonguexpert", retakes


def changed(photos: Photos) -> Rows:
    rng = np.random.default_rng(0)
    for name, cases in photos.tongues.items():
        cases, repeated = _tongues(cases), _tongues(cases) * (1 if name == "clinic" else REPEATS)
        for kind, change in (make.UNFIT | make.FIT).items():
            chosen = repeated if kind in make.RANDOM else cases
            yield f"{kind}: {name}", (Case(change(case, rng)) for case in chosen)
        others = (repeated[index] for index in rng.permutation(len(repeated)))
        pairs = zip(repeated, others, strict=True)
        yield f"two tongues: {name}", (make.side_by_side(*pair, rng) for pair in pairs)


def summary(trials: list) -> dict:
    scores = LocatorScores.of(trials)
    outcomes = Counter(trial.outcome.name.lower() for trial in trials)
    figures = {"photos": len(trials), "outcomes": dict(outcomes.most_common())}
    if scores.tongues:
        figures |= {"tongues": scores.tongues, "found": scores.found}
    if scores.tongues and scores.others:
        figures |= {"closed mouths": scores.others, "refused": scores.refused}
    return figures | ({"mean IoU": round(scores.mean_iou, 4)} if scores.mean_iou else {})


def outcomes(locators: dict[str, Engine], photos: Photos) -> Iterator[tuple[str, dict]]:
    for name, part in photos.marked.items():
        trials = {label: [] for label in locators}
        for marked in part:
            with suppress(PhotoError):
                for label, locator in locators.items():
                    trials[label].append(try_photo(locator, marked.path, marked.box, marked.mask))
        yield name, {label: summary(found) for label, found in trials.items()}
    for rows in (scenes, whole_sets, changed):
        for name, cases in rows(photos):
            found = [[try_photo(e, c.image, c.box) for e in locators.values()] for c in cases]
            yield name, dict(zip(locators, map(summary, zip(*found, strict=True)), strict=True))


def box_moves(locator: Engine, image: Image.Image) -> tuple[dict[str, float], float]:
    """By change, the most that a side of the box moves; and the box's width. All in pixels."""

    def box(picture: Image.Image, start: tuple | None = None) -> np.ndarray:
        return np.array(locate(locator, np.asarray(picture), start).box)

    first, mirrored = locate(locator, np.asarray(image)), box(ImageOps.mirror(image))
    tilted = [box(image.rotate(angle, Image.Resampling.BICUBIC)) for angle in (-2, 2)]
    boxes = {
        "JPEG": box(make.saved_as_jpeg(image)),
        "mirrored": np.abs([image.width, 0, image.width, 0] - mirrored[[2, 1, 0, 3]]),
        "tilted by 2°, both ways averaged": np.mean(tilted, 0),
        "darker and cooler": box(make.tinted(image, 0.82, 0.87, 0.92)),
        "tracked": box(image, first.next_window),
    }
    moves = {name: np.abs(moved - first.box).max() for name, moved in boxes.items()}
    return moves, first.box[2] - first.box[0]


def stability(locators: dict[str, Engine], photos: Photos) -> Iterator[tuple[str, dict]]:
    for name, cases in photos.tongues.items():
        rows: dict[str, dict] = {}
        for label, locator in locators.items():
            moves, widths = zip(*(box_moves(locator, case.image) for case in cases), strict=True)
            for change in moves[0]:
                pixels = np.array([move[change] for move in moves])
                rows.setdefault(f"{change}: {name}", {})[label] = {
                    "photos": len(cases),
                    "within 1 px": int((pixels <= 1).sum()),
                    "worst, px": float(pixels.max()),
                    "mean, % of width": round(float(np.mean(100 * pixels / widths)), 2),
                }
        yield from rows.items()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("negatives", type=Path)
    parser.add_argument("--locator", help="a run or an ONNX file; by default the one that ships")
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--only", choices=("outcomes", "stability", "speed"), nargs="+")
    parser.add_argument("--out", type=Path, help=f"for the shipped locator on test: {RESULTS.name}")
    options = parser.parse_args()
    graphs = {OLD: released_locator(), NEW: read_locator(options.locator)}
    locators = {label: OrtEngine(graph, threads=1) for label, graph in graphs.items()}
    photos = Photos(options.data, options.negatives, options.split, locators[OLD])
    parts = {
        "outcomes": lambda: outcomes(locators, photos),
        "stability": lambda: stability(locators, photos),
        "speed": lambda: speeds(
            graphs, _tongues(photos.tongues["phone, first half"]), photos.pictures
        ),
    }

    shipped = options.split == "test" and not options.locator
    out = options.out or (RESULTS if shipped else None)
    results = json.loads(out.read_bytes()) if options.only and out and out.exists() else {}
    sizes = {label: len(graph) for label, graph in graphs.items()}
    results |= {"hardware": hardware(), "split": options.split, "bytes": sizes}
    for part in options.only or parts:
        results[part] = {}
        for name, row in parts[part]():
            results[part][name] = row
            print(name, *(f"  {label}: {figures}" for label, figures in row.items()), sep="\n")
    if out:
        out.parent.mkdir(exist_ok=True)
        out.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
