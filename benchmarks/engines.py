"""The peers' runtimes behind edge-tongue's engine contract, each with its fastest settings.

    python -m benchmarks.engines KIND FILE SIZE

prints the peak memory of a process that loads one model and runs it. So that this counts no other
runtime, each imports its library only when it is opened.
"""

import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.tools.timing import proc_field

# OpenVINO and NNCF report their use over the network, unless this package is missing.
sys.modules["openvino_telemetry"] = None


class Eager:
    def __init__(self, run: Path, threads: int) -> None:
        import torch

        from benchmarks.literal_rwa import LiteralRWA
        from edge_tongue.runs.folder import load_run

        self.torch, self.threads = torch, threads
        self.model = LiteralRWA(load_run(run).model).to(memory_format=torch.channels_last)

    def run(self, inputs: dict) -> dict:
        self.torch.set_num_threads(self.threads)
        with self.torch.inference_mode():
            outputs = self.model(self.torch.tensor(inputs["crop"]))
        return {name: value.numpy() for name, value in outputs.items()}


class Ort:
    """With its workers left spinning between calls, which is fastest when nothing else runs."""

    def __init__(self, file: Path, threads: int) -> None:
        import onnxruntime as ort

        options = ort.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        self.session = ort.InferenceSession(file, options)
        self.names = [output.name for output in self.session.get_outputs()]

    def run(self, inputs: dict) -> dict:
        return dict(zip(self.names, self.session.run(None, inputs), strict=True))


class OpenVino:
    """By default it runs what is not quantized in bfloat16, where the processor has it."""

    def __init__(self, file: Path, threads: int, **settings: str) -> None:
        import openvino

        common = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,  # or it would pin the thread that runs the others too
        }
        self.request = openvino.compile_model(file, "CPU", common | settings).create_infer_request()

    def run(self, inputs: dict) -> dict:
        outputs = self.request.infer([inputs["crop"]], share_inputs=True)
        return dict(zip(("probabilities", "attributes"), outputs.to_tuple(), strict=True))


KINDS = {
    "eager": Eager,
    "ort": Ort,
    "openvino": OpenVino,
    "openvino-f32": partial(OpenVino, INFERENCE_PRECISION_HINT="f32"),
    "edge-tongue": lambda file, threads: OrtEngine(file.read_bytes(), threads),
}


@dataclass(frozen=True)
class Model:
    kind: str
    file: Path
    size: int
    """The side of its crop."""
    classes: tuple[str, ...] = ()
    """In the order of its answers, which depends on the attributes that it was trained with."""

    def open(self, threads: int = 1):
        return KINDS[self.kind](self.file, threads)

    @property
    def megabytes(self) -> float:
        if self.file.is_dir():  # a run
            return (self.file / "model.safetensors").stat().st_size / 1e6
        weights = self.file.with_suffix(".bin") if self.file.suffix == ".xml" else self.file
        return weights.stat().st_size / 1e6

    def peak_megabytes(self) -> float:
        command = [sys.executable, "-m", __name__, self.kind, self.file, str(self.size)]
        return float(subprocess.run(command, check=True, capture_output=True).stdout)


if __name__ == "__main__":
    kind, file, size = sys.argv[1:]
    engine = Model(kind, Path(file), int(size)).open()
    engine.run({"crop": np.zeros((1, int(size), int(size), 3), np.uint8)})
    print(int(proc_field("self/status", "VmHWM").split()[0]) * 1024 / 1e6)
