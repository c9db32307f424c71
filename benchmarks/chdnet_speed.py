"""CHDNet's exported graph: its time beside an INT8 RWA's, and its answers beside PyTorch's.

    python -m benchmarks.chdnet_speed CHDNET_RUN CHDNET_BUNDLE RWA_BUNDLE

The two are timed interleaved, on one thread. Run it on a quiet machine.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.results import save
from edge_tongue.runs.folder import load_run
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import open_engine
from edge_tongue.runtime.predictions import classify, shifts
from edge_tongue.runtime.tools.timing import interleaved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("run", "bundle", "rwa_bundle"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    bundles = [Bundle(arguments.bundle), Bundle(arguments.rwa_bundle)]
    engines = [open_engine(bundle, "classify", threads=1) for bundle in bundles]

    run = load_run(arguments.run)
    crops = list(run.crops(run.examples))
    expected, got = (o["probabilities"] for o in (run.outputs(crops), classify(engines[0], crops)))
    same = np.count_nonzero(expected.argmax(1) == got.argmax(1))
    moved = shifts(expected, got)

    calls = {}
    for bundle, engine in zip(bundles, engines, strict=True):
        crop = np.resize(crops[0], engine.input_shapes["crop"])
        name = f"{bundle.manifest.model}, {bundle.manifest.precision.upper()}, {len(crop[0])} px"
        calls[name] = partial(engine.run, {"crop": crop})
    medians = {name: latency.p50 for name, latency in interleaved(calls, runs=300).items()}
    chdnet, rwa = medians.values()
    row = {
        "Images with PyTorch's label": f"{same} of {len(crops)}",
        "Probabilities that move by over 0.0001": int(np.count_nonzero(moved > 1e-4)),
        "The largest move": round(float(moved.max()), 4),
        "Time ÷ INT8 RWA's": round(chdnet / rwa, 3),
    }
    save("chdnet-speed", [row])


if __name__ == "__main__":
    main()
