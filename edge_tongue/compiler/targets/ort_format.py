"""``model.ort``, ``stream.ort`` and their operators, for a reduced build of ONNX Runtime."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from edge_tongue.compiler.targets.app_files import MODEL, STREAM
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import CheckFailed
from edge_tongue.runtime.pipeline import SingleGraph
from edge_tongue.runtime.selftest import self_test

_FLAGS = ["--optimization_style=Fixed", "--target_platform=arm", "--enable_type_reduction"]


class _FirstFrame(OrtEngine):
    """Gives a stream's graph a state of zeros, as the kits do for a photo."""

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        shapes = {name: shape for name, shape in self.input_shapes.items() if name == "state"}
        return super().run({**inputs, **{n: np.zeros(s, np.float32) for n, s in shapes.items()}})


def ort_files(bundle: Bundle) -> dict[str, bytes]:
    """Converted for ARM CPUs. Raises ``CheckFailed`` if the result fails the self-test."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        for file in (MODEL, STREAM):
            (folder / file).write_bytes(bundle.read(file))
        # In a process of its own, because it prints, and sets up logging for whoever imports it.
        converter = [sys.executable, "-m", "onnxruntime.tools.convert_onnx_models_to_ort"]
        command = [*converter, *_FLAGS, name]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            reason = done.stderr.strip().rpartition("\n")[2]
            raise CheckFailed(f"ONNX Runtime made no .ort file: {reason}\nExport without --ort.")
        model, stream = ((folder / f).with_suffix(".ort").read_bytes() for f in (MODEL, STREAM))
        lines = next(folder.glob("*.config")).read_bytes().splitlines(keepends=True)
    for graph in (model, stream):
        self_test(bundle, SingleGraph(_FirstFrame(graph)), bundle.manifest.precision)
    # The converter's comments hold this machine's paths.
    operators = b"".join(line for line in lines if not line.startswith(b"#"))
    return {"model.ort": model, "stream.ort": stream, "model.operators.config": operators}
