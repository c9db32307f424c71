"""The time to locate, with all passes and their glue, for benchmarks/locator.py.

The locators take turns of a few calls, on one thread. A turn's first call finds the processor's
caches filled by the other locator, and its last call does not, so both are reported. A figure is
the mean, over the photos, of each photo's median. It is processor time: on a busy machine the time
on the clock would favour the faster locator, whose calls are less often interrupted.
"""

import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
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

_WARM_UP, _ROUNDS, _TURN = 2, 5, 4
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
    graphs: Sequence[bytes], cases: list[Case], pictures: list[Image.Image]
) -> Iterator[dict[str, object]]:
    """``graphs`` holds the locator of 0.2.0, and then the current one."""
    joined = [locating_graph(graph) for graph in graphs]
    engines, sessions = ([OrtEngine(g, threads=1) for g in part] for part in (graphs, joined))
    pairs = [(case, pictures[index % len(pictures)]) for index, case in enumerate(cases)]
    windows = [locate(engines[1], camera_frame(*pair)).next_window or _NO_WINDOW for pair in pairs]
    kinds = {
        "640×480 frame": [(camera_frame(*pair), _NO_WINDOW) for pair in pairs],
        "640×480 frame, tracked after a move of 8 px": [
            (camera_frame(*pair, 8), window) for pair, window in zip(pairs, windows, strict=True)
        ],
        "phone photo, cut to the mouth": [(np.asarray(case.image), _NO_WINDOW) for case in cases],
        "640×480 frame with no tongue": [
            (np.asarray(picture.resize((640, 480))), _NO_WINDOW) for picture in pictures
        ],
    }

    def in_graph(session: OrtEngine, pixels: np.ndarray, start: Box) -> None:
        session.run({"image": pixels, "start": np.array(start)})

    for kind, frames in kinds.items():
        old_passes, passes = (_passes(engine, frames) for engine in engines)
        timings = {
            "native, from Python": _native(locate, engines, frames),
            "native, as one graph": _native(in_graph, sessions, frames),
            "WebAssembly": _webassembly(joined, frames),
        }
        for runtime, times in timings.items():
            old, new = np.median(times[_WARM_UP:], 0).mean(0)
            yield {
                "Photo": kind,
                "Passes": f"{passes:g} ({old_passes:g})",
                "Runtime": runtime,
                "ms": f"{new[-1]:.2f} ({old[-1]:.2f})",
                "Times as fast": f"{old[-1] / new[-1]:.1f}",
                "Times as fast, first call": f"{old[0] / new[0]:.1f}",
            }


def _passes(engine: OrtEngine, frames: list[Frame]) -> float:
    calls = []

    def run(inputs: dict) -> dict:
        calls.append(inputs)
        return engine.run(inputs)

    for frame in frames:
        locate(SimpleNamespace(input_shapes=engine.input_shapes, run=run), *frame)
    return round(len(calls) / len(frames), 1)


def _native(call: Callable, engines: list[OrtEngine], frames: list[Frame]) -> np.ndarray:
    """Milliseconds, by round, frame, locator and call."""
    times = np.empty((_WARM_UP + _ROUNDS, len(frames), len(engines), _TURN))
    for index in np.ndindex(times.shape):
        _, frame, engine, _ = index
        started = time.thread_time()
        call(engines[engine], *frames[frame])
        times[index] = 1000 * (time.thread_time() - started)
    return times


def _webassembly(graphs: list[bytes], frames: list[Frame]) -> np.ndarray:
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
        "rounds": _WARM_UP + _ROUNDS,
        "turn": _TURN,
    }
    with TemporaryDirectory() as folder:
        for name, content in (files | {"job.json": json.dumps(job).encode()}).items():
            Path(folder, name).write_bytes(content)
        command = ["node", Path(__file__).with_suffix(".mjs"), folder]
        times = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return np.reshape(times, (-1, len(frames), len(graphs), _TURN))
