"""The ONNX Runtime engine, on the CPU."""

from __future__ import annotations

from typing import Mapping

import numpy as np

from ..errors import InputError


class OrtEngine:
    """Runs a serialized ONNX graph. ``threads=None`` uses every core."""

    def __init__(self, graph: bytes, threads: int | None = None) -> None:
        try:
            import onnxruntime as ort
        except ImportError as error:
            raise InputError("ONNX Runtime is missing. Run: pip install onnxruntime") from error

        options = ort.SessionOptions()
        options.intra_op_num_threads = threads or 0
        options.log_severity_level = 3
        # It would keep a plan for every size of photo that it has seen, and never free one.
        options.enable_mem_pattern = False
        # Idle workers would otherwise spin between calls, on the cores that decode photos.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # TensorRT's 8-bit weights would saturate on x86 without VNNI. 7-bit ones are left alone.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = ort.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._outputs = [output.name for output in self._session.get_outputs()]
        self.name = f"ONNX Runtime {ort.__version__} (CPU)"
        self.input_shapes = {
            tensor.name: tuple(n if isinstance(n, int) else -1 for n in tensor.shape)
            for tensor in self._session.get_inputs()
        }

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return dict(zip(self._outputs, self._session.run(self._outputs, inputs)))

    def close(self) -> None:
        self.__dict__.pop("_session", None)
