"""``model.ort``, and the list of its operators, for a reduced build of ONNX Runtime."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from edge_tongue.compiler.targets.app_files import MODEL
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import CheckFailed
from edge_tongue.runtime.pipeline import SingleGraph
from edge_tongue.runtime.selftest import self_test

_FLAGS = ["--optimization_style=Fixed", "--target_platform=arm", "--enable_type_reduction"]


def ort_files(bundle: Bundle) -> dict[str, bytes]:
    """Converted for ARM CPUs. Raises ``CheckFailed`` if the result fails the self-test."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        # In a process of its own, because it prints, and sets up logging for whoever imports it.
        converter = [sys.executable, "-m", "onnxruntime.tools.convert_onnx_models_to_ort"]
        command = [*converter, *_FLAGS, "--output_dir", name, str(bundle.folder.resolve() / MODEL)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            reason = done.stderr.strip().rpartition("\n")[2]
            raise CheckFailed(f"ONNX Runtime made no .ort file: {reason}\nExport without --ort.")
        model = next(folder.glob("*.ort")).read_bytes()
        lines = next(folder.glob("*.config")).read_bytes().splitlines(keepends=True)
    self_test(bundle, SingleGraph(OrtEngine(model)), bundle.manifest.precision)
    # The converter's comments hold this machine's paths.
    operators = b"".join(line for line in lines if not line.startswith(b"#"))
    return {"model.ort": model, "model.operators.config": operators}
