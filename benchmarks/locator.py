"""The locator's figures in docs/benchmarks-locator.md, beside those of release 0.2.0's locator.

python -m benchmarks.locator DATA NEGATIVES [--locator RUN] [--split val] [--only TABLE...]

NEGATIVES comes from locator_negatives.sh. The default split, test, is of photos that neither
training nor tuning used, except for the rows that are marked "first half". The tables are
saved only for the shipped locator on that split; otherwise their rows are printed.
"""

import argparse
import tarfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks import locator_cases as make
from benchmarks.locator_cases import Case
from benchmarks.locator_speed import speeds
from benchmarks.locator_splits import CLINIC_SETS, by_checksum, by_halves, clinic_splits
from benchmarks.results import ROOT, save
from edge_tongue.data.synthetic.tongue import SIGNS, draw_tongue
from edge_tongue.models.locator.dataset import read_set
from edge_tongue.models.locator.file import read_locator
from edge_tongue.models.locator.scores import LocatorScores, Trial, try_photo
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import PhotoError
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.locate import locate
from edge_tongue.runtime.outcomes import Outcome

SCENES = 300  # at least, for each set: a small set's photos are each placed several times
CROPS = 1000
CHANGED = 25  # photos of each clinic set
REPEATS = 4  # of each phone photo, for a change that is drawn at random

TIMED = 10  # phone photos

Locators = Sequence[Engine]
"""That of 0.2.0, and then the current one."""
Rows = Iterator[dict[str, object]]


def released_locator() -> bytes:
    with tarfile.open(ROOT / "tests" / "released" / "format-2.tar.xz") as archive:
        return archive.extractfile("run/locator.onnx").read()


class Photos:
    """The photos of one split. Those of phone/ are outlined by a locator, for making cases."""

    def __init__(self, data: Path, negatives: Path, split: str, locators: Locators) -> None:
        self.data, self.split, splits = data, split, clinic_splits(data)
        self.marked = {name: read_set(data / name, splits).split(split) for name in CLINIC_SETS}
        self.clinic = {name: list(make.marked_cases(part)) for name, part in self.marked.items()}
        self.tongues = {
            "clinic": [case for part in self.clinic.values() for case in _tongues(part)[:CHANGED]],
        }
        for name, paths in self.halves("phone"):
            self.tongues[name] = _tongues(make.model_labelled(paths, locators))
        self.phone = name
        """The key in ``tongues`` of this split's half."""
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


def _trials(locators: Locators, cases: Iterable[Case]) -> list[tuple[Trial, ...]]:
    """By locator, and then by case."""
    tried = [[try_photo(locator, case.image, case.box) for locator in locators] for case in cases]
    return list(zip(*tried, strict=True))


def _accepted(trials: Iterable[Trial]) -> int:
    return sum(trial.outcome == Outcome.OK for trial in trials)


def _other_than(expected: Outcome, trials: Iterable[Trial]) -> str | None:
    counts = Counter(trial.outcome.name.lower() for trial in trials if trial.outcome != expected)
    return ", ".join(f"{count} `{name}`" for name, count in counts.most_common()) or None


def _shrunk(photos: Photos, name: str, with_tongue: bool) -> Iterator[Case]:
    rng, cases = np.random.default_rng(0), photos.clinic[name]
    for case in cases * -(-SCENES // len(cases)):
        if bool(case.box) == with_tongue:
            yield make.shrunk_onto(case, photos.picture(rng), rng)


def found(locators: Locators, photos: Photos) -> Rows:
    def row(scene: str, name: str, trials: Sequence[Sequence[Trial]]) -> dict[str, object]:
        tongues = [[trial for trial in part if trial.box_iou is not None] for part in trials]
        old, new = map(LocatorScores.of, tongues)
        return {
            "Scene": scene,
            "Photos": name,
            "Tongues": new.tongues,
            "Found": new.found,
            "Found by 0.2.0": old.found,
            "Mean mask IoU": new.mean_iou and f"{new.mean_iou:.4f}",
            "Mean mask IoU of 0.2.0": old.mean_iou and f"{old.mean_iou:.4f}",
            "Refusals": _other_than(Outcome.OK, tongues[1]),
        }

    for name, part in photos.marked.items():
        tried = []
        for marked in part:
            with suppress(PhotoError):
                tried.append([try_photo(e, marked.path, marked.box, marked.mask) for e in locators])
        yield row("as taken", name, list(zip(*tried, strict=True)))
    for name in photos.clinic:
        yield row("shrunk to a third", name, _trials(locators, _shrunk(photos, name, True)))
    rng = np.random.default_rng(0)
    sets = photos.clinic | {photos.phone: photos.tongues[photos.phone] * REPEATS}
    for share, words in (0.2, "a fifth"), (0.1, "a tenth"):
        for name, cases in sets.items():
            if masked := [case for case in _tongues(cases) if case.mask][:100]:
                selfies = (make.selfie(case, photos.picture(rng), rng, share) for case in masked)
                yield row(f"{words} of the frame", name, _trials(locators, selfies))


def _whole_sets(photos: Photos) -> Iterator[tuple[str, bool, Iterable[Case]]]:
    """Each set's name, whether it should be accepted, and its photos."""
    rng = np.random.default_rng(0)
    for folder in ("phone", "rated/good"):
        yield from ((name, True, _opened(paths)) for name, paths in photos.halves(folder))
    sizes = [(128, 128), (160, 160), (200, 256), (320, 320), (640, 480)] * 20
    drawn = (draw_tongue(set(rng.choice(SIGNS, 3)), rng, size)[0] for size in sizes)
    yield "drawn tongues", True, (Case(Image.fromarray(pixels)) for pixels in drawn)
    yield from ((name, False, _opened(paths)) for name, paths in photos.halves("rated/bad"))
    yield "closed mouths", False, (case for case in photos.clinic["mouths"] if not case.box)
    yield "closed mouths, shrunk to a third", False, _shrunk(photos, "mouths", False)
    *_, (name, lips) = photos.halves("lips")
    yield name, False, _opened(lips)
    crops = (make.random_crop(case.image, rng, 0.5) for case in _opened(lips * 10))
    yield f"crops of {name}", False, crops
    flowers = photos.flowers * 25
    yield "flowers", False, (make.flower_on(flower, photos.picture(rng), rng) for flower in flowers)
    pictures = (photos.pictures[index % len(photos.pictures)] for index in range(CROPS))
    yield "crops of other pictures", False, (make.random_crop(picture, rng) for picture in pictures)


def accepted(locators: Locators, photos: Photos) -> Rows:
    for name, fit, cases in _whole_sets(photos):
        old, new = _trials(locators, cases)
        yield {
            "Photos": name,
            "Should be": "accepted" if fit else "refused",
            "Count": len(new),
            "Accepted": _accepted(new),
            "Accepted by 0.2.0": _accepted(old),
            "Refusals": _other_than(Outcome.OK, new),
        }


def changed(locators: Locators, photos: Photos) -> Rows:
    rng = np.random.default_rng(0)

    def copies(change: make.Change | None, name: str) -> Iterator[Case]:
        """With no ``change``, the photos are set side by side in pairs."""
        varies = change is None or change.varies
        cases = photos.tongues[name] * (REPEATS if varies and name != "clinic" else 1)
        if change:
            return (Case(change.apply(case, rng)) for case in cases)
        others = (cases[index] for index in rng.permutation(len(cases)))
        return (make.side_by_side(*pair, rng) for pair in zip(cases, others, strict=True))

    for kind, change in {"two tongues": None, **make.CHANGES}.items():
        expected = change.expected if change else Outcome.SEVERAL_TONGUES
        row, everything = {"Change": kind, "Should get": f"`{expected.name.lower()}`"}, []
        for name in photos.tongues:
            old, new = _trials(locators, copies(change, name))
            row[f"Accepted: {name}"] = f"{_accepted(new)} / {len(new)} ({_accepted(old)})"
            everything += new
        yield row | {"Other outcomes": _other_than(expected, everything)}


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


def _movement(measured: Iterable[tuple[dict[str, float], float]], change: str) -> dict[str, str]:
    pixels, widths = np.array([(moves[change], width) for moves, width in measured]).T
    return {
        "Within 1 px": f"{(pixels <= 1).sum()}",
        "Worst, px": f"{pixels.max():g}",
        "Mean, % of the width": f"{100 * np.mean(pixels / widths):.2f}",
    }


def stability(locators: Locators, photos: Photos) -> Rows:
    for name in ("clinic", photos.phone):
        cases = photos.tongues[name]
        measured = [[box_moves(locator, case.image) for case in cases] for locator in locators]
        for change in measured[0][0][0]:
            old, new = (_movement(part, change) for part in measured)
            cells = {header: f"{new[header]} ({old[header]})" for header in new}
            yield {"Photos": name, "Change": change, "Count": len(cases), **cells}


def main() -> None:
    tables = {
        "found": lambda: found(locators, photos),
        "accepted": lambda: accepted(locators, photos),
        "changed": lambda: changed(locators, photos),
        "stability": lambda: stability(locators, photos),
        "speed": lambda: speeds(graphs, photos.tongues[photos.phone][:TIMED], photos.pictures),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("negatives", type=Path)
    parser.add_argument("--locator", help="a run or an ONNX file; by default the one that ships")
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--only", choices=tables, nargs="+")
    options = parser.parse_args()
    graphs = released_locator(), read_locator(options.locator)
    locators = [OrtEngine(graph, threads=1) for graph in graphs]
    photos = Photos(options.data, options.negatives, options.split, locators)
    for name in options.only or tables:
        if options.split == "test" and not options.locator:
            save(f"locator_{name}", tables[name]())
        else:
            print(*tables[name](), sep="\n", flush=True)


if __name__ == "__main__":
    main()
