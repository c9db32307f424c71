"""The literal RWA as other toolkits deploy it. Where one has settings, each gets a row.

The fastest settings are not always those that change the fewest answers, so none is dropped.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization as ortq

from benchmarks.engines import Model
from benchmarks.literal_rwa import LiteralRWA
from edge_tongue.compiler.onnx_export import to_onnx
from edge_tongue.runs.folder import load_run

CALIBRATION_PHOTOS = 300  # NNCF's default


class _Reader(ortq.CalibrationDataReader):
    def __init__(self, crops: Sequence[np.ndarray]) -> None:
        self.inputs = ({"crop": crop[None]} for crop in crops)

    def get_next(self) -> dict | None:
        return next(self.inputs, None)


def build_peers(folder: Path, work: Path) -> dict[str, Model]:
    """From the run in ``folder``. Files that are in ``work`` already are used as they are."""
    run = load_run(folder)
    size, train = run.preprocessing.size, run.split("train")
    drawn = np.random.default_rng(0).permutation(len(train))[:CALIBRATION_PHOTOS]
    crops = [np.array(crop) for crop in run.crops([train[index] for index in drawn])]
    classes = tuple(run.matrix.classes)
    work.mkdir(parents=True, exist_ok=True)

    def made(kind: str, name: str, write) -> Model:
        if not (work / name).exists():
            write(work / name)
        return Model(kind, work / name, size, classes)

    def export(file: Path) -> None:
        onnx.save(to_onnx(LiteralRWA(run.model), {"crop": torch.tensor(crops[0][None])}), file)

    fp32 = made("ort", "fp32.onnx", export)

    def by_ort(file: Path, **settings: object) -> None:
        ortq.quant_pre_process(fp32.file, work / "prepared.onnx", skip_symbolic_shape=True)
        ortq.quantize_static(work / "prepared.onnx", file, _Reader(crops), **settings)

    def by_nncf(file: Path, ignored: Sequence[str] = ()) -> None:
        import nncf
        import openvino

        quantized = nncf.quantize(
            openvino.Core().read_model(fp32.file),
            nncf.Dataset([crop[None] for crop in crops]),
            preset=nncf.QuantizationPreset.PERFORMANCE,
            ignored_scope=nncf.IgnoredScope(types=list(ignored)),
        )
        openvino.save_model(quantized, file, compress_to_fp16=False)

    # uint8 activations are what ONNX Runtime's x86 kernels want; its default is int8.
    tuned = partial(by_ort, per_channel=True, activation_type=ortq.QuantType.QUInt8)
    heavy = partial(tuned, op_types_to_quantize=["Conv", "Relu", "Add", "MaxPool"])
    operators = partial(tuned, quant_format=ortq.QuantFormat.QOperator)
    no_wavelets = partial(by_nncf, ignored=["GroupConvolution"])
    return {
        "PyTorch eager, FP32": Model("eager", folder, size, classes),
        "ONNX Runtime, FP32": fp32,
        "ONNX Runtime, default INT8": made("ort", "default.onnx", by_ort),
        "ONNX Runtime, tuned INT8": made("ort", "all.onnx", tuned),
        "ONNX Runtime, tuned INT8, convolutions only": made("ort", "heavy.onnx", heavy),
        "ONNX Runtime, tuned INT8, QOperator": made("ort", "operators.onnx", operators),
        "OpenVINO + NNCF, INT8": made("openvino", "all.xml", by_nncf),
        "OpenVINO + NNCF, INT8, no bfloat16": made("openvino-f32", "all.xml", by_nncf),
        "OpenVINO + NNCF, INT8, float wavelets": made("openvino", "heavy.xml", no_wavelets),
    }
