"""Times classifier graphs on one thread, in turns, in the runtime that a target ships in."""

import json
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx

from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.tools.timing import interleaved

Timer = Callable[[Sequence[onnx.ModelProto]], list[float]]
"""Gives each graph's median milliseconds."""
_SCRIPT = Path(__file__).with_name("latency.mjs")


def in_onnx_runtime(graphs: Sequence[onnx.ModelProto], runs: int = 100) -> list[float]:
    engines = [OrtEngine(graph.SerializeToString(), threads=1) for graph in graphs]
    calls = {
        str(n): partial(engine.run, {"crop": np.zeros(engine.input_shapes["crop"], np.uint8)})
        for n, engine in enumerate(engines)
    }
    return [latency.p50 for latency in interleaved(calls, runs).values()]


def in_webassembly(
    runtime: Mapping[str, bytes], graphs: Sequence[onnx.ModelProto], runs: int = 20
) -> list[float]:
    """``runtime`` holds onnxruntime-web's files. Node runs them with the engine of Chromium."""
    if not (node := shutil.which("node")):
        raise InputError("Timing in WebAssembly needs Node.js. Install it, or use --target mobile.")
    with TemporaryDirectory() as folder:
        files = {**runtime, "ort.mjs": runtime["ort.js"]}
        files |= {f"{n}.onnx": graph.SerializeToString() for n, graph in enumerate(graphs)}
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        command = [node, str(_SCRIPT), folder, str(len(graphs)), str(runs)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(f"Node.js could not run onnxruntime-web: {done.stderr.strip()[-300:]}")
    return json.loads(done.stdout)
