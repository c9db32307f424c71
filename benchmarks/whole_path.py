"""From 640 × 480 pixels to the answer, on one thread, with the bundles alternating at every call.

    python -m benchmarks.whole_path TITLE=BUNDLE... --scenes TITLE=FOLDER...

Ratios are against the first bundle. A tracked frame is a stream's, of a tongue that it has found.
"""

import argparse
from functools import partial
from itertools import cycle

import numpy as np
from PIL import Image, ImageOps

from benchmarks.results import named, save
from edge_tongue import Predictor
from edge_tongue.runtime.image.files import find_photos
from edge_tongue.runtime.tools.timing import interleaved

PHOTOS, RUNS = 24, 480


def in_turn(calls: list):
    turns = cycle(calls)
    return lambda: next(turns)()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundles", type=named, nargs="+")
    parser.add_argument("--scenes", type=named, nargs="+", required=True)
    arguments = parser.parse_args()
    predictors = {title: Predictor(folder, threads=1) for title, folder in arguments.bundles}
    rows = {}
    for scene, folder in arguments.scenes:
        opened = (Image.open(file).convert("RGB") for file in find_photos([folder])[:PHOTOS])
        photos = [np.asarray(ImageOps.pad(photo, (640, 480), color="grey")) for photo in opened]
        photos = [p for p in photos if all(each.predict(p).label for each in predictors.values())]
        calls = {}
        for title, predictor in predictors.items():
            calls[title] = in_turn([partial(predictor.predict, photo) for photo in photos])
            if predictor.manifest.state_size:
                pushes = [partial(predictor.stream().push, photo) for photo in photos]
                calls[f"{title}, a tracked frame"] = in_turn(pushes)
        times = {title: latency.p50 for title, latency in interleaved(calls, RUNS).items()}
        for title, ms in times.items():
            ratio = next(iter(times.values())) / ms
            rows.setdefault(title, {"": title})[f"{scene}, ms (times as fast)"] = (
                f"{ms:.2f} ({ratio:.1f})"
            )
    save("whole-path", rows.values())


if __name__ == "__main__":
    main()
