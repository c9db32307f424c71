"""A model as other toolkits deploy it. Where one has settings, each good one is built."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization as ortq

from benchmarks.engines import Mnn, OpenVino, Ort
from edge_tongue.runtime.engines.engine import Engine

# MNN's own command reports its use over the network, so its library is called directly.
_TO_MNN = "import sys, _tools; _tools.mnnconvert(sys.argv)"


class _Reader(ortq.CalibrationDataReader):
    def __init__(self, crops: Sequence[np.ndarray]) -> None:
        self.inputs = ({"crop": crop[None]} for crop in crops)

    def get_next(self) -> dict | None:
        return next(self.inputs, None)


def deployments(
    fp32: onnx.ModelProto, int8: onnx.ModelProto | None, crops: Sequence[np.ndarray], work: Path
) -> dict[str, Engine]:
    """``int8`` is edge-tongue's own. Files that are in ``work`` already are used as they are."""
    work.mkdir(parents=True, exist_ok=True)

    def made(name: str, write: Callable[[Path], object]) -> Path:
        if not (work / name).exists():
            write(work / name)
        return work / name

    source = made("fp32.onnx", partial(onnx.save, fp32))

    def by_ort(file: Path, **settings: object) -> None:
        # uint8 activations are what ONNX Runtime's x86 kernels want; its default is int8.
        tuned = {"per_channel": True, "activation_type": ortq.QuantType.QUInt8}
        ortq.quant_pre_process(source, work / "prepared.onnx", skip_symbolic_shape=True)
        ortq.quantize_static(work / "prepared.onnx", file, _Reader(crops), **tuned, **settings)

    def by_nncf(file: Path, ignored: Sequence[str] = ()) -> None:
        import nncf
        import openvino

        quantized = nncf.quantize(
            openvino.Core().read_model(source),
            nncf.Dataset([crop[None] for crop in crops]),
            preset=nncf.QuantizationPreset.PERFORMANCE,
            ignored_scope=nncf.Scope(types=list(ignored)),
        )
        openvino.save_model(quantized, file, compress_to_fp16=False)

    def by_mnn(graph: Path, file: Path) -> None:
        options = ["-f", "ONNX", "--modelFile", graph, "--MNNModel", file, "--bizCode", "peer"]
        subprocess.run([sys.executable, "-c", _TO_MNN, *options], check=True, capture_output=True)

    operators = partial(by_ort, quant_format=ortq.QuantFormat.QOperator)
    engines = {
        "ONNX Runtime, FP32": Ort(source),
        "ONNX Runtime, its INT8": Ort(made("operators.onnx", operators)),
        "OpenVINO, float": OpenVino(source),
        "OpenVINO, INT8": OpenVino(made("int8.xml", by_nncf)),
    }
    if not int8:  # the literal RWA, whose wavelets are slow in INT8
        float_wavelets = partial(by_nncf, ignored=["GroupConvolution"])
        return engines | {"OpenVINO, INT8, float wavelets": OpenVino(made("w.xml", float_wavelets))}
    ours = made("int8.onnx", partial(onnx.save, int8))
    return engines | {
        "ONNX Runtime, our INT8": Ort(ours),
        "MNN, FP32": Mnn(made("fp32.mnn", partial(by_mnn, source))),
        "MNN, INT8": Mnn(made("int8.mnn", partial(by_mnn, ours))),
    }
