"""The self-test of one stage alone, which an engine must pass before it is used.

``selftest.py`` tests the whole pipeline. This feeds one graph the same drawn pictures, so the
classifier is tested whatever the locator makes of them, and a box that moves by one pixel cannot
fail it. ``selftest/stages.json`` holds ``tolerance``, the ``pictures`` (``file``, ``width``,
``height``) and, by graph file, what ONNX Runtime gave for each at export.
"""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from .bundle import Bundle
from .engines.engine import Engine
from .errors import CheckFailed
from .image import resample
from .manifest import Graph
from .selftest import difference, read_picture, within

STAGES = "selftest/stages.json"
_COMPARED = (
    "status",
    "box",
    "zoom",
    "mask",
    "probabilities",
    "attributes",
    "mean_scores",
    "steady",
)
_MASK_CELLS = 4  # a side


def stage_outputs(engine: Engine, pixels: np.ndarray) -> dict[str, Any]:
    """Point sampling gives the stage the same bytes whatever the version of Pillow."""
    window = resample.whole(pixels)
    geometry = {"window": np.array(window, np.float32), "frame": np.array(window[2:], np.float32)}
    for name, shape in engine.input_shapes.items():  # the tracker's: a first frame, with a tongue
        if name in ("status", "scores", "state"):
            geometry[name] = np.linspace(0, name == "scores", shape[0], dtype=np.float32)
    outputs = engine.run(
        {
            name: geometry[name]
            if name in geometry
            else resample.view(pixels, window, shape[1])[None]
            for name, shape in engine.input_shapes.items()
        }
    )
    if "mask" in outputs:
        outputs["mask"] = _cell_means(outputs["mask"])
    return {name: outputs[name].tolist() for name in _COMPARED if name in outputs}


def _cell_means(mask: np.ndarray) -> np.ndarray:
    """Shows a mask that is empty or misplaced, and lets a few pixels fall on either side."""
    bands = np.array_split(mask, _MASK_CELLS)
    return np.array([cell.mean() for band in bands for cell in np.array_split(band.T, _MASK_CELLS)])


def stage_test(bundle: Bundle, graph: Graph, engine: Engine) -> None:
    """Raises ``CheckFailed`` at the first output that differs."""
    document = json.loads(bundle.read(STAGES))
    tolerance = document["tolerance"]
    limits = {"status": 0, "box": tolerance["box"], "zoom": tolerance["box"]}
    for picture, expected in zip(document["pictures"], document["expected"][graph.file]):
        outputs = stage_outputs(engine, read_picture(bundle, picture))
        for name, values in expected.items():
            got = outputs.get(name, [])
            if not within(limits.get(name, tolerance[graph.precision]), got, values):
                raise CheckFailed(
                    f"{graph.file} fails its self-test in {engine.name}, and will not be used: "
                    f"{difference(picture['file'], name, got, values)}."
                )
