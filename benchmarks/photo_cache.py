"""What the photo cache and the search for duplicates cost with many photos.

    python -m benchmarks.photo_cache [--photos 47000] [--size 64]

The photos are small noise and no locator runs, so that the time is the cache's own.
"""

import argparse
import os
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.results import save
from edge_tongue.data.audit.duplicates import candidates
from edge_tongue.data.audit.similarity import SKETCH
from edge_tongue.data.cache.crops import Crops
from edge_tongue.data.cache.store import PLACE
from edge_tongue.data.example import Example
from edge_tongue.runtime.pipeline import Preprocessing

ROWS = []


@contextmanager
def measured(step: str) -> Iterator[None]:
    started = time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    seconds = round(time.process_time() - started)
    ROWS.append({"": step, "CPU seconds": seconds, "Peak memory so far, MB": round(peak)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=47_000)
    parser.add_argument("--size", type=int, default=64, help="the side of a crop")
    arguments = parser.parse_args()
    rng, preprocessing = np.random.default_rng(0), Preprocessing(arguments.size, locate=False)
    with tempfile.TemporaryDirectory() as folder:
        os.environ[PLACE] = folder
        examples = [Example(Path(folder, f"{n}.bmp")) for n in range(arguments.photos)]
        for example in examples:
            Image.fromarray(rng.integers(0, 256, (16, 16, 3), np.uint8)).save(example.path)
        for state in ("Filling the cache", "Opening it again"):
            with measured(state):
                crops = Crops(examples, preprocessing, None)
        with measured("Reading every crop"):
            assert sum(1 for _ in crops) == len(examples)
    sketches = rng.standard_normal((arguments.photos, SKETCH), np.float32) / SKETCH**0.5
    with measured("Finding each sketch's nearest"):
        candidates(sketches)
    save("photo-cache", ROWS)


if __name__ == "__main__":
    main()
