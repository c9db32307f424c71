"""Joins the stage graphs into ``model.onnx``: pixels in, answer out.

======= ============== ==================== ===============================================
input   image          uint8 (H, W, 3)      upright sRGB, of any size
output  status         int32 (1,)           an ``Outcome``
output  box            int32 (4,)           x0, y0, x1, y1; zeros if there is no tongue
output  probabilities  float32 (classes,)   zeros unless the status is 0
output  attributes     float32 (attributes,) likewise; empty for a model with none
======= ============== ==================== ===============================================
"""

from __future__ import annotations

import json

import numpy as np
import onnx
from onnx import TensorProto, helper

from edge_tongue.compiler.whole.builder import Builder, Operand
from edge_tongue.compiler.whole.locating import locate_and_crop
from edge_tongue.runtime.manifest import FORMAT_VERSION, Manifest
from edge_tongue.runtime.outcomes import NOTICE, Outcome


def join(
    locator: onnx.ModelProto | None, classifier: onnx.ModelProto, manifest: Manifest
) -> onnx.ModelProto:
    g = Builder()
    status, box, crop, *_ = locate_and_crop(g, locator, manifest.preprocessing)
    outputs = g.call(classifier, {"crop": crop}, "classifier")

    ok = g("Equal", status, int(Outcome.OK))

    def answer(name: str, length: int) -> tuple[onnx.ValueInfoProto, str]:
        info = helper.make_tensor_value_info(name, TensorProto.FLOAT, [length])
        if not length:
            return info, g("Identity", np.zeros(0, np.float32))
        return info, g("Where", ok, g("Reshape", outputs[name], [-1]), np.float32(0))

    def integers(name: str, length: int, value: Operand) -> tuple[onnx.ValueInfoProto, str]:
        info = helper.make_tensor_value_info(name, TensorProto.INT32, [length])
        return info, g("Cast", value, to=TensorProto.INT32)

    model = g.model(
        [helper.make_tensor_value_info("image", TensorProto.UINT8, ["height", "width", 3])],
        [
            integers("status", 1, status),
            integers("box", 4, box),
            answer("probabilities", len(manifest.classes)),
            answer("attributes", len(manifest.attributes)),
        ],
    )
    helper.set_model_props(model, {k: json.dumps(v) for k, v in describe(manifest).items()})
    return model


def describe(manifest: Manifest) -> dict[str, object]:
    """All that an app needs beside the graph. The metadata holds each value as JSON."""
    return {
        "format_version": FORMAT_VERSION,
        "target": manifest.target,
        "model": manifest.model,
        "precision": manifest.precision,
        "labels": manifest.classes,
        "attributes": manifest.attributes,
        "statuses": [{"code": int(o), "status": o.status, "message": o.advice} for o in Outcome],
        "decode_size": manifest.preprocessing.decode_size,
        "crop_size": manifest.preprocessing.size,
        "note": manifest.note,
        "notice": NOTICE,
    }
