"""edge-tongue beside its peers, on a run's test split: the tables of docs/benchmarks.md.

    python -m benchmarks.compare RUN BUNDLE --students BUNDLE... --mobilenets BUNDLE... \\
        --scenes FOLDER... --work FOLDER

BUNDLE is RUN's mobile export. Give a student and a MobileNet for each seed. Each folder of scenes
holds photos for the timing from pixels to answer. The peers' models are built once, into --work.
It needs `pip install openvino nncf`, Linux, and a quiet machine.
"""

import argparse
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.engines import Model
from benchmarks.markdown import print_header, print_row
from benchmarks.peers import build_peers
from edge_tongue import Predictor
from edge_tongue.data.labels.tasks import match_labels
from edge_tongue.evaluation.metrics import REFUSED
from edge_tongue.runs.folder import load_run
from edge_tongue.runs.run import Run
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import open_locator
from edge_tongue.runtime.image.files import find_photos
from edge_tongue.runtime.intervals import Z95, Estimate, proportion
from edge_tongue.runtime.pipeline import Staged
from edge_tongue.runtime.tools.timing import hardware, interleaved

OURS, STUDENT, MOBILENET = "edge-tongue, INT8", "edge-tongue, compressed", "Plain MobileNet"
PEER = "The fastest peer"
TURNS, CALLS_A_TURN = 25, 8


def in_turns(calls: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Median ms. A turn starts with a pause and a call that is not counted, so that no model pays
    for the cache that another filled, or for threads that another left spinning."""
    samples = {name: [] for name in calls}
    for _ in range(TURNS):
        for name, call in calls.items():
            time.sleep(0.03)
            call()
            for _ in range(CALLS_A_TURN):
                started = time.perf_counter()
                call()
                samples[name].append(1000 * (time.perf_counter() - started))
    return {name: float(np.median(times)) for name, times in samples.items()}


def over(function: Callable, inputs: Sequence) -> Callable[[], object]:
    turns = cycle(inputs)
    return lambda: function(next(turns))


class TestSplit:
    def __init__(self, run: Run) -> None:
        self.run, self.examples = run, run.split("test")
        self.truth = np.array(match_labels(self.examples, run.matrix.classes))

    def crops(self, size: int):
        preprocessing = replace(self.run.preprocessing, size=size)
        return replace(self.run, preprocessing=preprocessing).crops(self.examples)

    def answers(self, model: Model) -> np.ndarray:
        crops, engine = self.crops(model.size), model.open(threads=2)
        numbers = [self.run.matrix.classes.index(name) for name in model.classes]
        given = {
            example: numbers[engine.run({"crop": crop[None]})["probabilities"].argmax()]
            for example, crop in zip(crops.examples, crops, strict=True)
        }
        return np.array([given.get(example, REFUSED) for example in self.examples])

    def call(self, model: Model, threads: int) -> Callable[[], object]:
        inputs = [{"crop": crop[None]} for crop in islice(self.crops(model.size), CALLS_A_TURN)]
        return over(model.open(threads).run, inputs)


def paired(gains: np.ndarray) -> Estimate:
    """From each photo's gain, averaged over the seeds. It covers the choice of photos only."""
    mean, arm = gains.mean(), Z95 * gains.std(ddof=1) / np.sqrt(len(gains))
    return Estimate(mean, mean - arm, mean + arm)


def classifier_of(folder: Path) -> Model:
    manifest, file = Bundle(folder).manifest, folder / "classifier.onnx"
    return Model("edge-tongue", file, manifest.preprocessing.size, tuple(manifest.classes))


def as_shipped(folder: Path) -> str:
    """The gate may have sent a model back to float, and its row must not pass for INT8."""
    manifest = Bundle(folder).manifest
    spared = len(manifest.parity[manifest.precision]["float_layers"])
    return manifest.precision.upper() + f", float layers: {spared}" * bool(spared)


def pixels_to_answer(peer: Model, bundles: Mapping[str, Path], scenes: Sequence[Path]) -> None:
    """The peer's classifier stands behind the same locator, and Pillow makes its crop."""
    predictors = {name: Predictor(folder, threads=1) for name, folder in bundles.items()}
    bundle = predictors[OURS].bundle
    pipelines = {PEER: Staged(peer.open(), open_locator(bundle, 1), bundle.manifest.preprocessing)}
    pipelines |= {name: predictor.predict for name, predictor in predictors.items()}
    columns = []
    for folder in scenes:
        files = islice(find_photos([folder]), 3 * CALLS_A_TURN)
        photos = [np.asarray(Image.open(f).convert("RGB").resize((640, 480))) for f in files]
        photos = [photo for photo in photos if predictors[OURS].predict(photo).status == "ok"]
        columns.append(in_turns({name: over(call, photos) for name, call in pipelines.items()}))
    print_header(
        "640×480 pixels to the answer", *(f"{folder}, ms (times as fast)" for folder in scenes)
    )
    for name in pipelines:
        print_row(name, *(f"{ms[name]:.2f} ({ms[PEER] / ms[name]:.2f})" for ms in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("bundle", type=Path)
    for name in ("--students", "--mobilenets", "--scenes"):
        parser.add_argument(name, type=Path, nargs="+", required=True)
    parser.add_argument("--others", type=Path, nargs="+", default=[], help="bundles for a row only")
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_args()

    test, peers = TestSplit(load_run(arguments.run)), build_peers(arguments.run, arguments.work)
    seeds = {
        STUDENT: arguments.students,
        MOBILENET: arguments.mobilenets,
        "Other": arguments.others,
    }
    groups = {
        title: {f"{title}, {as_shipped(f)} ({f})": classifier_of(f) for f in folders}
        for title, folders in seeds.items()
    }
    models = peers | {OURS: classifier_of(arguments.bundle)}
    models |= {name: model for group in groups.values() for name, model in group.items()}
    one, two = (in_turns({n: test.call(m, t) for n, m in models.items()}) for t in (1, 2))
    fastest = min(peers, key=one.__getitem__)
    answers = {name: test.answers(model) for name, model in models.items()}
    right = {name: given == test.truth for name, given in answers.items()}
    fp32, photos = next(iter(peers)), len(test.truth)

    print(hardware(), f"| {photos} test photos | the fastest peer is {fastest}")
    print_header(
        *("", "ms, 1 thread", "ms, 2 threads", "Times as fast as the fastest peer"),
        *("Accuracy", "Same answer as FP32", "File, MB", "Peak memory, MB"),
    )
    for name, model in models.items():
        print_row(
            *(name, f"{one[name]:.2f}", f"{two[name]:.2f}", f"{one[fastest] / one[name]:.2f}"),
            f"{proportion(right[name].sum(), photos)}",
            f"{(answers[name] == answers[fp32]).mean():.1%}",
            *(f"{model.megabytes:.1f}", f"{model.peak_megabytes():.0f}"),
        )

    mean = {t: np.mean([right[name] for name in groups[t]], 0) for t in (STUDENT, MOBILENET)}
    print_header("Mean accuracy beside", "Students", "The other", "Share", "Paired difference")
    for name, other in {fp32: right[fp32], MOBILENET: mean[MOBILENET]}.items():
        ours, theirs = mean[STUDENT].mean(), other.mean()
        difference = paired(mean[STUDENT] - other)
        print_row(
            name, f"{ours:.1%}", f"{theirs:.1%}", f"{ours / theirs:.1%}", f"{difference:+.1%}"
        )

    print_header("Call by call, in turn with the fastest peer", "Its ms", "Our ms", "Times as fast")
    for name in (OURS, *groups[STUDENT]):
        calls = {n: test.call(models[n], 1) for n in (fastest, name)}
        theirs, ours = (latency.p50 for latency in interleaved(calls, runs=200).values())
        print_row(name, f"{theirs:.2f}", f"{ours:.2f}", f"{theirs / ours:.2f}")

    students = dict(zip(groups[STUDENT], arguments.students, strict=True))
    pixels_to_answer(peers[fastest], {OURS: arguments.bundle} | students, arguments.scenes)


if __name__ == "__main__":
    main()
