"""Joins the stage graphs into ``model.onnx`` and ``stream.onnx``: pixels in, answer out.

======= ============== ===================== ===================================================
input   image          uint8 (H, W, 3)       upright sRGB, of any size
output  status         int32 (1,)            an ``Outcome``
output  box            int32 (4,)            x0, y0, x1, y1; zeros if there is no tongue
output  probabilities  float32 (classes,)    of all tasks in turn; zeros unless the status is 0
output  attributes     float32 (attributes,) likewise; empty for a model with none
output  sure           int32 (tasks,)        1 where that task's answer can be relied on
======= ============== ===================== ===================================================

``stream.onnx`` has these too. With a state of zeros it gives what ``model.onnx`` does.

======= ============== ===================== ===================================================
input   state          float32 (state_size,) zeros at first, and then the last ``next_state``
output  next_state     float32 (state_size,)
output  steady         int32 (1,)            1 once the answer has settled
output  mask           float32 (M, M)        the probability of tongue, over ``window``
output  window         int32 (4,)            x0, y0, x1, y1
======= ============== ===================== ===================================================
"""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper

from edge_tongue.compiler.target import Stages
from edge_tongue.compiler.whole.builder import Builder
from edge_tongue.compiler.whole.locating import locate_and_crop
from edge_tongue.runtime.manifest import FORMAT_VERSION, Manifest
from edge_tongue.runtime.outcomes import NOTICE, Outcome
from edge_tongue.runtime.task import attribute_slices, class_slices

_FLOAT, _INT = TensorProto.FLOAT, TensorProto.INT32


def join(stages: Stages, manifest: Manifest, stream: bool = False) -> onnx.ModelProto:
    g, tasks = Builder(), manifest.tasks
    classes, attributes = class_slices(tasks)[-1].stop, attribute_slices(tasks)[-1].stop
    start = g("Cast", g("Slice", "state", [0], [4]), to=TensorProto.INT64) if stream else None
    found = locate_and_crop(g, stages.locator, manifest.preprocessing, start)
    classified = g.call(stages.classifiers[manifest.precision], {"crop": found.crop}, "classifier")
    unfamiliar = g("Greater", g("Reshape", classified["novelty"], [1]), np.float32(1))
    refused = g("And", g("Equal", found.status, int(Outcome.OK)), unfamiliar)
    status = g("Where", refused, int(Outcome.UNFAMILIAR), found.status)
    parts = [classified[name] for name in ("probabilities", "attributes") if name in classified]
    scores, sure = (
        g("Reshape", g("Concat", *parts, axis=1), [-1]),
        g("Reshape", classified["sure"], [-1]),
    )
    inputs = [helper.make_tensor_value_info("image", TensorProto.UINT8, ["height", "width", 3])]
    more: list[tuple[str, int, list[int | str], str]] = []
    if stream:
        floats = {"status": status, "window": found.next_window}
        given = {name: g("Cast", value, to=_FLOAT) for name, value in floats.items()}
        tracked = g.call(
            stages.tracker,
            {"crop": found.crop, "scores": scores, "state": "state", **given},
            "tracker",
        )
        scores, sure, length = tracked["mean_scores"], tracked["sure"], manifest.state_size
        inputs.append(helper.make_tensor_value_info("state", _FLOAT, [length]))
        more = [
            ("next_state", _FLOAT, [length], tracked["next_state"]),
            ("steady", _INT, [1], tracked["steady"]),
            ("mask", _FLOAT, ["mask_height", "mask_width"], found.mask),
            ("window", _INT, [4], found.window),
        ]
    else:
        ok = g("Equal", status, int(Outcome.OK))
        scores, sure = (g("Where", ok, value, np.float32(0)) for value in (scores, sure))
    outputs = [
        ("status", _INT, [1], status),
        ("box", _INT, [4], found.box),
        ("probabilities", _FLOAT, [classes], g("Slice", scores, [0], [classes])),
        ("attributes", _FLOAT, [attributes], g("Slice", scores, [classes], [classes + attributes])),
        ("sure", _INT, [len(tasks)], sure),
        *more,
    ]
    model = g.model(
        inputs,
        [
            (helper.make_tensor_value_info(name, kind, shape), g("Cast", value, to=kind))
            for name, kind, shape, value in outputs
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
        "tasks": [
            {"name": t.name, "labels": t.classes, "attributes": t.attributes}
            for t in manifest.tasks
        ],
        "chinese": manifest.chinese,
        "camera": manifest.camera,
        "statuses": [{"code": int(o), "status": o.status, "message": o.advice} for o in Outcome],
        "decode_size": manifest.preprocessing.decode_size,
        "crop_size": manifest.preprocessing.size,
        "state_size": manifest.state_size,
        "note": manifest.note,
        "notice": NOTICE,
    }
