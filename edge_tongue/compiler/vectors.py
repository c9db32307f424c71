"""Makes the self-test vectors that ``runtime/selftest.py`` describes. They are drawn.

Their answers always come from ONNX Runtime, and never from an engine that they will test.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import ONNXRUNTIME, TENSORRT, open_pipeline
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.selftest import CASES, expectation
from edge_tongue.runtime.stage_test import STAGES, stage_outputs

_BOX_TOLERANCE = 2  # pixels
TONGUES = [
    ((640, 480), ["pale-red", "thin coating", "white coating"]),
    ((200, 256), ["red", "yellow coating", "greasy coating"]),
    ((160, 160), ["pale", "plump", "tooth marks"]),
]
"""Each picture's size and signs, the largest first."""


def self_test_files(
    folder: Path,
    tolerance: Mapping[str, float],
    tongues: Sequence[tuple[tuple[int, int], list[str]]] = TONGUES,
) -> dict[str, bytes]:
    rng = np.random.default_rng(0)
    pictures = [draw_tongue(signs, rng, size)[0] for size, signs in tongues]
    pictures.append(np.full((96, 128, 3), (70, 110, 160), np.uint8))  # no tongue

    bundle = Bundle(folder)
    pipelines = {p: open_pipeline(bundle, p, None, ONNXRUNTIME) for p in bundle.manifest.precisions}
    files = {f"selftest/{index}.rgb": picture for index, picture in enumerate(pictures)}
    cases = [
        {
            "file": name,
            "width": picture.shape[1],
            "height": picture.shape[0],
            "expected": {p: expectation(pipeline(picture)) for p, pipeline in pipelines.items()},
        }
        for name, picture in files.items()
    ]
    limits = {"box": _BOX_TOLERANCE, **{p: tolerance[p] for p in pipelines}}
    document = json.dumps({"tolerance": limits, "cases": cases}, indent=1).encode()
    written = {CASES: document, **{name: picture.tobytes() for name, picture in files.items()}}
    if any(graph.form == TENSORRT for graph in bundle.manifest.graphs):
        written[STAGES] = _stage_vectors(bundle, dict(list(files.items())[:-1]), tolerance)
    return written


def _stage_vectors(
    bundle: Bundle, tongues: Mapping[str, np.ndarray], tolerance: Mapping[str, float]
) -> bytes:
    """For ``runtime/stage_test.py``, which tests each engine that is built on the device."""
    expected = {}
    for file in dict.fromkeys(graph.file for graph in bundle.manifest.graphs):
        engine = OrtEngine(bundle.read(file))
        expected[file] = [stage_outputs(engine, picture) for picture in tongues.values()]
    pictures = [{"file": f, "width": p.shape[1], "height": p.shape[0]} for f, p in tongues.items()]
    limits = {"box": _BOX_TOLERANCE, **tolerance}
    return json.dumps({"tolerance": limits, "pictures": pictures, "expected": expected}).encode()
