"""Other runtimes behind edge-tongue's engine contract, on one thread and with fast settings."""

import sys
from pathlib import Path

import numpy as np

# OpenVINO and NNCF report their use over the network, unless this package is missing.
sys.modules["openvino_telemetry"] = None


class Ort:
    """With its default settings, which are faster than those that keep memory flat."""

    def __init__(self, file: Path) -> None:
        import onnxruntime as ort

        options = ort.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self.session = ort.InferenceSession(file, options)

    def run(self, inputs: dict) -> dict:
        return {"probabilities": self.session.run(["probabilities"], inputs)[0]}


class OpenVino:
    """It runs what is not quantized in bfloat16, where the processor has it."""

    def __init__(self, file: Path) -> None:
        import openvino

        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,  # or it would pin the thread that runs the others too
        }
        self.request = openvino.compile_model(file, "CPU", settings).create_infer_request()

    def run(self, inputs: dict) -> dict:
        return {"probabilities": self.request.infer([inputs["crop"]], share_inputs=True)[0]}


class Mnn:
    def __init__(self, file: Path) -> None:
        import MNN

        config = {"backend": 0, "precision": "low", "numThread": 1}
        self.manager, self.expr = MNN.nn.create_runtime_manager((config,)), MNN.expr
        self.net = MNN.nn.load_module_from_file(
            str(file), ["crop"], ["probabilities"], runtime_manager=self.manager
        )

    def run(self, inputs: dict) -> dict:
        crop = self.expr.const(
            inputs["crop"], inputs["crop"].shape, self.expr.NCHW, self.expr.uint8
        )
        return {"probabilities": np.array(self.net.forward(crop).read())}
