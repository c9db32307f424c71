"""A stream on shaky sequences, each made from one photo, and played one after another.

    python -m benchmarks.shaky MODEL PHOTOS [--frames 25] [--shake 1] [--seed 0] [--each]

MODEL is a bundle or a run. A run takes models/tracker.py as it is now, with no export.
"""

import argparse
import copy
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from benchmarks.results import save
from edge_tongue import Predictor
from edge_tongue.runtime.image.decode import decode, find_photos
from edge_tongue.runtime.predictor import FramePrediction, Stream

IN_TIME, AGREEING = 10, 3  # frames
# Of a hand, as standard deviations: shift across and down (share of the frame), tilt (degrees),
# zoom and exposure (logarithms). Each frame keeps `_MEMORY` of the last one's.
_SPREAD, _MEMORY = np.array([0.025, 0.025, 2.0, 0.025, 0.04]), 0.8
_SHUTTER = np.linspace(0, 0.4, 4)  # the share of the move since the last frame that blurs this one
_NOISE = 2.5  # levels


def shaken(
    photo: Path, count: int, shake: float = 1, seed: int = 0, size: tuple[int, int] = (480, 640)
) -> Iterator[np.ndarray]:
    """RGB frames of a hand-held camera that looks at the photo: moved, blurred and noisy."""
    pixels = decode(photo).pixels
    rng = np.random.default_rng([zlib.crc32(pixels.tobytes()), seed])
    scene = _scene(Image.fromarray(pixels), size)
    pose = shake * _SPREAD * rng.standard_normal(len(_SPREAD))
    for _ in range(count):
        step = shake * _SPREAD * np.sqrt(1 - _MEMORY**2) * rng.standard_normal(len(_SPREAD))
        before, pose = pose, _MEMORY * pose + step
        frame = np.mean([_view(scene, size, pose + t * (before - pose)) for t in _SHUTTER], axis=0)
        noise = _NOISE * rng.standard_normal(frame.shape, np.float32)
        yield (frame + noise).round().clip(0, 255).astype(np.uint8)


def _scene(photo: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Twice the frame's size, with the photo in its middle and the photo's blurred edge around."""
    photo = ImageOps.contain(photo, (round(0.9 * size[0]), round(0.9 * size[1])), Image.LANCZOS)
    left, top = size[0] - photo.width // 2, size[1] - photo.height // 2
    around = np.pad(np.asarray(photo), ((top, top), (left, left), (0, 0)), "edge")
    scene = Image.fromarray(around).filter(ImageFilter.BoxBlur(size[0] // 16))
    scene.paste(photo, (left, top))
    return scene


def _view(scene: Image.Image, size: tuple[int, int], pose: np.ndarray) -> np.ndarray:
    across, down, tilt, zoom, exposure = pose
    cos, sin = np.exp(zoom) * np.cos(np.radians(tilt)), np.exp(zoom) * np.sin(np.radians(tilt))
    turn = np.array([[cos, sin], [-sin, cos]])
    origin = np.multiply(size, (1 + across, 1 + down)) - turn @ size / 2
    matrix = np.column_stack([turn, origin]).ravel().tolist()
    view = scene.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return np.asarray(view, np.float32) * np.float32(np.exp(exposure))


def answer(result: FramePrediction) -> object:
    return [(task.label, task.sure) for task in result.tasks.values()]


def inherits(results: Iterable[FramePrediction]) -> bool:
    """Whether it is steady before this tongue has had enough good frames of its own."""
    good = 0
    for result in results:
        good += result.status == "ok"
        if result.steady or good == AGREEING:
            return good < AGREEING
    return False


def judged(results: Sequence[FramePrediction]) -> dict[str, bool]:
    first = next((index for index, result in enumerate(results) if result.steady), len(results))
    in_time, later = first < IN_TIME, results[first:]
    one = in_time and all(answer(r) == answer(later[0]) for r in later if r.status == "ok")
    return {
        f"Steady within {IN_TIME} frames": in_time,
        "And then keeps one answer": one,
        "And is steady in every later frame": one and all(result.steady for result in later),
        "Inherits the answer before it": inherits(results),
    }


def every_change(ends: dict[Path, Stream], starts: dict[Path, list[np.ndarray]]) -> list[str]:
    """Each steady stream is given the first frames of every other sequence. Those that inherit."""
    inherited = []
    for before, end in ends.items():
        for after in starts.keys() - {before}:
            stream = copy.copy(end)
            first_good = next(
                (r for r in map(stream.push, starts[after]) if r.status == "ok"), None
            )
            if first_good and first_good.steady:
                inherited.append(f"{before.name} to {after.name}")
    return inherited


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--frames", type=int, default=25, help="of each sequence")
    parser.add_argument("--shake", type=float, default=1, help="multiplies the hand's movement")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", action="store_true", help="print every sequence's frames")
    parser.add_argument("--quick", action="store_true", help="leave out the test of every pair")
    o = parser.parse_args()
    predictor = Predictor(o.model, threads=1)
    stream, verdicts, answered, ends, starts, restarts = predictor.stream(), {}, [], {}, {}, 0
    for photo in find_photos([o.photos]):
        frames = list(shaken(photo, o.frames, o.shake, o.seed))
        results = [stream.push(frame) for frame in frames]
        verdicts[photo], starts[photo] = judged(results), frames[:AGREEING]
        restarts += sum(
            a.steady and b.status == "ok" and not b.steady for a, b in pairwise(results)
        )
        answered += [photo] * (predictor.predict(photo).status == "ok")
        if results[-1].steady:
            ends[photo] = copy.copy(stream)
        if o.each:  # S is steady, o a good frame, p one of poor quality, and n one with no tongue
            marks = "".join("S" if result.steady else result.status[0] for result in results)
            labels = dict.fromkeys(str(answer(result)) for result in results if result.steady)
            print(photo.name, marks, f"{len(labels)} steady answers", flush=True)

    def row(title: str, photos: Sequence[Path]) -> dict[str, object]:
        counts = {key: sum(verdicts[p][key] for p in photos) for key in verdicts[photo]}
        return {"Sequences": f"{title}: {len(photos)}", **counts}

    rows = [row("All", list(verdicts)), row("Of photos that get an answer", answered)]
    if not o.quick:
        inherited, pairs = every_change(ends, starts), len(ends) * (len(starts) - 1)
        title = f"Each steady one, followed by each other: {pairs}"
        rows.append({"Sequences": title, "Inherits the answer before it": len(inherited)})
        print(*inherited, sep="\n")
    print(f"A steady stream started again on the same tongue {restarts} times.")
    save("shaky", rows)


if __name__ == "__main__":
    main()
