"""The time to locate, with all passes and their glue, for benchmarks/locator.py.

The locators take turns at every call, on one thread. A figure is the mean, over the photos, of each
photo's median time.
"""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import onnx
from onnx import TensorProto, helper
from PIL import Image

from benchmarks.locator_cases import Case, saved_as_jpeg
from edge_tongue.compiler.targets.web_runtime import runtime_files
from edge_tongue.compiler.whole.builder import Builder
from edge_tongue.compiler.whole.locating import locate_in
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.image.resample import Box
from edge_tongue.runtime.locate import locate
from edge_tongue.runtime.tools.timing import WARM_UP, interleaved

_ROUNDS = 15
_NO_WINDOW = (0, 0, 0, 0)

Frame = tuple[np.ndarray, Box]
"""Pixels, and the starting window."""


def locating_graph(locator: bytes) -> bytes:
    """The part of ``model.onnx`` that locates, with the starting window as a second input."""
    g = Builder()
    found = locate_in(
        g, onnx.load_from_string(locator), g("Gather", g("Shape", "image"), [1, 0]), "start"
    )
    value = helper.make_tensor_value_info
    inputs = [
        value("image", TensorProto.UINT8, ["h", "w", 3]),
        value("start", TensorProto.INT64, [4]),
    ]
    outputs = [
        (value("status", TensorProto.INT64, [1]), found.status),
        (value("box", TensorProto.INT64, [4]), found.box),
    ]
    return g.model(inputs, outputs).SerializeToString()


def camera_frame(case: Case, picture: Image.Image, shift: int = 0) -> np.ndarray:
    """640×480, with a tongue that is 160 px wide."""
    face = case.image.resize(tuple(side * 160 // case.width for side in case.image.size))
    scene = picture.resize((640, 480))
    scene.paste(face, ((640 - face.width) // 2 + shift, (480 - face.height) // 2 + shift))
    return np.asarray(saved_as_jpeg(scene))


def speeds(
    graphs: dict[str, bytes], cases: list[Case], pictures: list[Image.Image]
) -> Iterator[tuple[str, dict]]:
    """``graphs`` holds the old locator and then the new one."""
    engines = {label: OrtEngine(graph, threads=1) for label, graph in graphs.items()}
    joined = {label: locating_graph(graph) for label, graph in graphs.items()}
    sessions = {label: OrtEngine(graph, threads=1) for label, graph in joined.items()}
    pairs = [(case, pictures[index % len(pictures)]) for index, case in enumerate(cases)]
    newest = list(engines.values())[-1]
    windows = [locate(newest, camera_frame(*pair)).next_window or _NO_WINDOW for pair in pairs]
    kinds = {
        "640×480 frame": [(camera_frame(*pair), _NO_WINDOW) for pair in pairs],
        "640×480 frame, tracked after a move of 8 px": [
            (camera_frame(*pair, 8), window) for pair, window in zip(pairs, windows, strict=True)
        ],
        "640×480 frame with no tongue": [
            (np.asarray(picture.resize((640, 480))), _NO_WINDOW) for picture in pictures
        ],
        "phone photo, cut to the mouth": [(np.asarray(case.image), _NO_WINDOW) for case in cases],
    }

    def in_python(label: str, pixels: np.ndarray, start: Box) -> None:
        locate(engines[label], pixels, start)

    def in_graph(label: str, pixels: np.ndarray, start: Box) -> None:
        sessions[label].run({"image": pixels, "start": np.array(start)})

    for kind, frames in kinds.items():
        passes = {label: _passes(engine, frames) for label, engine in engines.items()}
        yield f"{kind}: passes", passes
        timings = {
            "Python": _native(in_python, list(graphs), frames),
            "one graph": _native(in_graph, list(graphs), frames),
            "WebAssembly": _webassembly(list(joined.values()), frames),
        }
        for runtime, times in timings.items():
            old, new = np.median(times, 2).mean(1).tolist()
            row = dict(zip(graphs, (round(old, 3), round(new, 3)), strict=True))
            yield f"{kind}: {runtime}, ms", row | {"ratio": round(old / new, 2)}


def _passes(engine: OrtEngine, frames: list[Frame]) -> float:
    calls = []

    def run(inputs: dict) -> dict:
        calls.append(inputs)
        return engine.run(inputs)

    for frame in frames:
        locate(SimpleNamespace(input_shapes=engine.input_shapes, run=run), *frame)
    return round(len(calls) / len(frames), 2)


def _native(call: Callable, labels: list[str], frames: list[Frame]) -> list:
    """Milliseconds, by locator, frame and round."""
    calls = {
        (label, index): partial(call, label, *frame)
        for index, frame in enumerate(frames)
        for label in labels
    }
    times = interleaved(calls, _ROUNDS)
    return [[times[label, index].samples for index in range(len(frames))] for label in labels]


def _webassembly(graphs: list[bytes], frames: list[Frame]) -> list:
    """As ``_native``, in Node, with the runtime that a web bundle carries."""
    files = {name.replace(".js", ".mjs"): content for name, content in runtime_files().items()}
    files |= {f"{index}.onnx": graph for index, graph in enumerate(graphs)}
    files |= {f"{index}.rgb": pixels.tobytes() for index, (pixels, _) in enumerate(frames)}
    job = {
        "graphs": [name for name in files if name.endswith(".onnx")],
        "pictures": [
            {"file": f"{index}.rgb", "shape": pixels.shape, "start": start}
            for index, (pixels, start) in enumerate(frames)
        ],
        "warmUp": WARM_UP,
        "rounds": _ROUNDS,
    }
    with TemporaryDirectory() as folder:
        for name, content in (files | {"job.json": json.dumps(job).encode()}).items():
            Path(folder, name).write_bytes(content)
        command = ["node", Path(__file__).with_suffix(".mjs"), folder]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
