"""How fitting CHDNet grows, from some photos to ten times as many. For Linux.

    python -m benchmarks.chdnet_scaling $EDGE_TONGUE_DATA/tonguexpert/shape9.csv

The task is DATA's largest class against the rest, on whole photos reduced to 32 × 32. Each size is
fitted in a process of its own, so that its peak memory is its own.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.results import save
from edge_tongue.data.cache.crops import Crops
from edge_tongue.data.labels.read import read_examples
from edge_tongue.models.chdnet.config import SIZE, CHDNetConfig
from edge_tongue.models.chdnet.network import CHDNet
from edge_tongue.models.classifier import Labelled
from edge_tongue.runtime.pipeline import Preprocessing
from edge_tongue.runtime.task import Task
from edge_tongue.runtime.tools.timing import proc_field


def megabytes(field: str) -> float:
    return int(proc_field("self/status", field).split()[0]) * 1024 / 1e6


def cost(crops: np.ndarray, labels: np.ndarray) -> tuple[float, float, float, float]:
    """Seconds on the clock and of CPU, the megabytes added, and those of float32 features."""
    photos = Labelled(crops, labels, np.arange(len(labels)), ["rest", "largest"])
    untrained = CHDNet(CHDNetConfig(), [Task("label", photos.classes)])
    untrained.fit(photos.take(np.arange(30)), "cpu")  # loads the libraries
    memory, wall, cpu = megabytes("VmRSS"), time.perf_counter(), time.process_time()
    model, _ = untrained.fit(photos, "cpu")
    seconds = time.perf_counter() - wall, time.process_time() - cpu
    return *seconds, megabytes("VmHWM") - memory, 4e-6 * model.extractor.width * len(labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--photos", type=int, default=315, help="the smaller size")
    arguments = parser.parse_args()
    examples = read_examples(arguments.data)
    sizes = arguments.photos, 10 * arguments.photos
    if len(examples) < sizes[1]:
        parser.error(f"{arguments.data} has {len(examples)} photos, and {sizes[1]} are needed")
    chosen = np.random.default_rng(0).choice(len(examples), sizes[1], replace=False)
    read = Crops([examples[i] for i in chosen], Preprocessing(SIZE, locate=False), None)
    codes = np.unique([example.label for example in read.examples], return_inverse=True)[1]
    crops, labels = np.stack(list(read)), (codes == np.bincount(codes).argmax()).astype(int)

    costs = []
    for size in sizes:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            costs.append(process.submit(cost, crops[:size], labels[:size]).result())
    titles = ["CPU seconds", "Memory added, MB", "The features as a float32 table, MB"]
    rows = (dict(zip(titles, np.round(row[1:], 1).tolist(), strict=True)) for row in costs)
    save("chdnet-scaling", ({"Photos": n} | row for n, row in zip(sizes, rows, strict=True)))


if __name__ == "__main__":
    main()
