"""Stores the built-in model's gated graphs in the package, and gives them back for a target.

The folder is a bundle, so ``predict`` runs it as it is. Reading it needs no PyTorch and no photos.
"""

import json
import lzma
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import onnx

from edge_tongue.assets import BUILT_IN
from edge_tongue.compiler.bundle_writer import REFERENCE, add_files
from edge_tongue.compiler.passes.outputs import with_outputs
from edge_tongue.compiler.target import Stages, Target
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.compiler.vectors import TONGUES, self_test_files
from edge_tongue.quantization.half_weights import with_full_weights, with_half_weights
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.manifest import Graph, Manifest

_CLASSIFIER = Graph("signs/classifier.onnx", "classify", "int8")
_REFERENCE = replace(REFERENCE, file="signs/reference.onnx")
_TRACKER = Graph("signs/tracker.onnx", "track", "fp32")
_LOCATOR = Graph("locator.onnx", "locate", "fp32")
_FOR_TENSORRT = "signs/classifier.tensorrt.onnx.xz"
_RECORDS = "signs/parity.json"


class Gated(NamedTuple):
    stages: Stages
    manifest: Manifest


def store(folder: Path, gated: dict[tuple[str, str], Gated]) -> None:
    """``gated`` has what the gate gave for ``mobile`` and ``jetson``, in ``int8`` and ``fp32``."""
    stages, manifest = gated["mobile", "int8"]
    records: dict[str, dict[str, Any]] = {"mobile": {}, "jetson": {}}
    for (target, _), each in gated.items():
        records[target] |= each.manifest.parity
    graphs = {
        _CLASSIFIER: stages.classifiers["int8"],
        _REFERENCE: with_half_weights(stages.reference),  # which saves 2 MB
        _TRACKER: stages.tracker,
    }
    files = {graph.file: model.SerializeToString() for graph, model in graphs.items()}
    for_tensorrt = gated["jetson", "int8"].stages.classifiers["int8"].SerializeToString()
    files[_FOR_TENSORRT] = lzma.compress(for_tensorrt, preset=9 | lzma.PRESET_EXTREME)
    files[_RECORDS] = json.dumps(records, indent=1).encode()
    files[_LOCATOR.file] = (folder / _LOCATOR.file).read_bytes()
    manifest = replace(manifest, target=BUILT_IN, graphs=[*graphs, _LOCATOR])
    manifest = add_files(folder, manifest, files)
    small = TONGUES[1:]  # the largest picture would add 0.9 MB to the package
    add_files(folder, manifest, self_test_files(folder, TARGETS["mobile"].tolerance, small))


def load(folder: Path, target: Target, precision: str) -> Gated:
    bundle, for_tensorrt = Bundle(folder), target is TARGETS["jetson"]
    records = json.loads(bundle.read(_RECORDS))["jetson" if for_tensorrt else "mobile"]
    if precision not in ("auto", *records):
        raise InputError(
            f"{BUILT_IN} was gated in {' and '.join(records)}, and not in {precision}."
        )

    def stored(graph: Graph) -> onnx.ModelProto:
        return onnx.load_from_string(bundle.read(graph.file))

    locator, tracker = stored(_LOCATOR), target.lower(stored(_TRACKER))
    reference = target.lower(with_full_weights(stored(_REFERENCE)))
    fp32 = with_outputs(reference, {"probabilities", "attributes", "sure", "novelty"})
    int8 = (
        lzma.decompress(bundle.read(_FOR_TENSORRT))
        if for_tensorrt
        else bundle.read(_CLASSIFIER.file)
    )
    graphs = {"int8": onnx.load_from_string(int8), "fp32": fp32}
    chosen = [precision] if precision != "auto" else [*graphs] if target.keeps_all else ["int8"]
    classifiers = {name: graphs[name] for name in chosen}
    parity = {name: records[name] for name in chosen}
    return Gated(
        Stages(locator, classifiers, fp32, reference, tracker),
        replace(bundle.manifest, precision=chosen[0], parity=parity, checksums={}),
    )
