"""Times the classifier and the locator of an RWA run and its mobile bundle.

    python -m benchmarks.speed RUN BUNDLE PHOTO

Each group is timed interleaved, on one thread. Run it on a quiet machine.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from benchmarks.literal_rwa import LiteralRWA
from edge_tongue import Predictor
from edge_tongue.compiler.onnx_export import to_onnx
from edge_tongue.runtime.backends import open_engine, open_locator
from edge_tongue.runtime.locate import locate
from edge_tongue.runtime.ort_engine import OrtEngine
from edge_tongue.runtime.selftest import first_picture
from edge_tongue.runtime.timing import hardware, interleaved
from edge_tongue.training.run import Run


def compare(title: str, calls: dict, runs: int) -> None:
    """The first call is the baseline."""
    medians = {name: latency.p50 for name, latency in interleaved(calls, runs).items()}
    baseline = next(iter(medians.values()))
    print(title)
    for name, median in medians.items():
        print(f"  {name:46}{median:8.2f} ms {baseline / median:6.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("run", "bundle", "photo"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    predictor = Predictor(arguments.bundle, threads=1)
    bundle, size = predictor.bundle, predictor.manifest.preprocessing.size
    photo = Image.open(arguments.photo).convert("RGB")
    crop = {"crop": np.array(photo.resize((size, size)))[None]}
    graph = to_onnx(LiteralRWA(Run.load(arguments.run).model), {"crop": torch.tensor(crop["crop"])})
    literal = OrtEngine(graph.SerializeToString(), threads=1)
    folded, shipped = (open_engine(bundle, role, threads=1) for role in ("reference", "classify"))
    pixels = np.asarray(photo.resize((640, 480)))
    print(hardware(), "|", shipped.name)

    calls = {
        "Literal RWA, FP32": partial(literal.run, crop),
        "Folded RWA, FP32": partial(folded.run, crop),
        f"classifier.onnx, {predictor.manifest.precision.upper()}": partial(shipped.run, crop),
        "Predictor, 640x480 pixels to answer": partial(predictor.predict, pixels),
    }
    compare("Classifying", calls, runs=200)

    wide = first_picture(bundle)  # in a tight crop, the second pass is skipped
    # A group of their own: these two share the cache in use, and no 48 MB model comes between.
    calls = {
        "classifier.onnx": partial(shipped.run, crop),
        "Locating in 640x480, both passes": partial(locate, open_locator(bundle, 1), wide),
    }
    compare("Locating", calls, runs=200)


if __name__ == "__main__":
    main()
