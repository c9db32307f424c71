"""What the bundles for apps, mobile and web, have in common."""

import json
from collections.abc import Iterator

import onnx

from edge_tongue.assets import KITS
from edge_tongue.compiler.passes.split import has_state
from edge_tongue.compiler.target import Stages, files_of
from edge_tongue.compiler.whole.join import describe, join
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.manifest import Graph, Manifest

MODEL = "model.onnx"
STREAM = "stream.onnx"
MODEL_INFO = "model.json"


def graphs(stages: Stages, manifest: Manifest) -> Iterator[tuple[Graph, onnx.ModelProto]]:
    precision = manifest.precision
    classifier = stages.classifiers[precision]
    yield Graph(MODEL, "whole", precision), join(stages, manifest)
    yield Graph(STREAM, "stream", precision), join(stages, manifest, stream=True)
    yield Graph("classifier.onnx", "classify", precision), classifier
    if stages.locator:
        stored_as = "int8" if has_state(stages.locator) else "fp32"
        yield Graph("locator.onnx", "locate", stored_as), stages.locator


def kit(manifest: Manifest) -> dict[str, bytes]:
    """The JavaScript module, and the graph's metadata as a file: not every runtime shows it."""
    info = json.dumps({"file": STREAM, **describe(manifest)}, indent=2, ensure_ascii=False)
    return {MODEL_INFO: f"{info}\n".encode(), **files_of(KITS / "web" / "module", "js")}


def needed(bundle: Bundle) -> dict[str, bytes]:
    """The only files of the model that an app ships. The stream's graph answers for photos too."""
    vectors = (name for name in bundle.manifest.checksums if name.startswith("selftest/"))
    return {name: bundle.read(name) for name in (STREAM, MODEL_INFO, *vectors)}
