"""Turns another program's ONNX image classifier into a classify stage.

Before: one image input, in any layout, and one output of logits or probabilities. After: a static
graph at this project's opset, from ``crop`` to ``probabilities``, with no metadata.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnx_ir as ir
from onnx import TensorProto, helper
from onnxscript import optimizer

from edge_tongue.compiler.onnx_export import OPSET, portable
from edge_tongue.compiler.whole.builder import Builder
from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.text import listing

_SIZES = range(32, 1025)
_LARGEST_FILE = 1 << 30
_TYPES = (TensorProto.FLOAT, TensorProto.UINT8)
_KEEP_VALUES = {"Cast", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}


@dataclass(frozen=True)
class Normalization:
    mean: Sequence[float]
    """Red, green and blue, for pixels from 0 to 255, as is ``std``."""
    std: Sequence[float]
    bgr: bool


class Stage(NamedTuple):
    graph: bytes
    size: int


def read_classifier(file: Path, classes: int, pixels: Normalization, size: int | None) -> Stage:
    """``size`` is needed only if the graph takes any size."""
    model = _load(file)
    channels_last, size = _fix_input(model, file, size)
    inner = _simplified(model, file)
    makers = {output: node for node in inner.graph.node for output in node.output}
    last = makers[inner.graph.output[0].name]
    while last.op_type in _KEEP_VALUES and last.input[0] in makers:
        last = makers[last.input[0]]

    def stage(head: str) -> onnx.ModelProto:
        return _wrapped(inner, size, channels_last, pixels, head, classes)

    scores = _scores(stage("raw"), size, file)
    within = ((scores >= 0) & (scores <= 1)).all()
    if scores.shape[1] == 1 and classes == 2:
        head = "second class" if last.op_type == "Sigmoid" else "logit"
    elif scores.shape[1] != classes:
        raise InputError(f"{file} gives {scores.shape[1]} scores, but --classes names {classes}.")
    elif last.op_type == "Sigmoid":
        raise InputError(f"{file} ends in Sigmoid, so its classes do not exclude each other.")
    else:
        head = "raw" if within and np.allclose(scores.sum(1), 1, atol=1e-3) else "logits"
    return Stage(portable(ir.from_proto(stage(head))).SerializeToString(), size)


def _load(file: Path) -> onnx.ModelProto:
    """With the weights file that it names, which must lie beside it."""
    if not file.is_file():
        raise InputError(f"{file} does not exist.")
    if file.stat().st_size > _LARGEST_FILE:
        raise InputError(f"{file} is larger than 1 GB, which is too large for a phone or a board.")
    try:
        model = onnx.load(file, format="protobuf")
        onnx.checker.check_model(model)
    except Exception as error:  # protobuf, the checker and the weights file each have their own
        raise InputError(f"{file} cannot be read as an ONNX model: {error}") from error
    return model


def _fix_input(model: onnx.ModelProto, file: Path, size: int | None) -> tuple[bool, int]:
    """Give the input a batch of one and a fixed size. Returns whether it is channels last."""
    graph, constants = model.graph, {tensor.name for tensor in model.graph.initializer}
    for listed in [value for value in graph.input if value.name in constants]:
        graph.input.remove(listed)
    if len(graph.input) != 1 or len(graph.output) != 1:
        inputs, outputs = (listing(v.name for v in side) for side in (graph.input, graph.output))
        raise InputError(
            f"A classifier has one input and one output. {file} takes {inputs} and gives {outputs}."
        )
    tensor = graph.input[0].type.tensor_type
    shape = [max(dimension.dim_value, 0) for dimension in tensor.shape.dim]
    if len(shape) != 4 or 3 not in shape[1::2] or shape[0] > 1 or tensor.elem_type not in _TYPES:
        raise InputError(
            f"{file} takes {helper.printable_type(graph.input[0].type)}. Export it for one colour "
            "image in float32 or uint8: 1 × 3 × size × size, or 1 × size × size × 3."
        )
    channels_last = shape[1] != 3
    sides = {*(shape[1:3] if channels_last else shape[2:]), size or 0} - {0}
    if not sides:
        raise InputError(f"{file} takes any size. Give the one that it was trained at with --size.")
    size = min(sides)
    if len(sides) > 1 or size not in _SIZES:
        raise InputError(
            f"{file} must take a square of 32 to 1024 pixels. The sides given: {sorted(sides)}."
        )
    fixed = [1, size, size, 3] if channels_last else [1, 3, size, size]
    for dimension, length in zip(tensor.shape.dim, fixed, strict=True):
        dimension.dim_value = length
    graph.ClearField("value_info")
    return channels_last, size


def _simplified(model: onnx.ModelProto, file: Path) -> onnx.ModelProto:
    """At this project's opset, with constants and batch normalization folded."""
    logging.getLogger("onnxscript").setLevel(logging.ERROR)
    model = optimizer.optimize(onnx.shape_inference.infer_shapes(model))
    nested = (onnx.AttributeProto.GRAPH, onnx.AttributeProto.GRAPHS)
    lacking = {
        node.op_type
        for node in model.graph.node
        if not onnx.defs.has(node.op_type, OPSET)
        or node.domain not in ("", "ai.onnx")
        or any(attribute.type in nested for attribute in node.attribute)
    }
    advice = f"Export it for opset {OPSET}, with no loops and no custom operators."
    if lacking:
        raise InputError(f"{file} has {listing(sorted(lacking))}, which the targets lack. {advice}")
    try:
        return optimizer.optimize(onnx.version_converter.convert_version(model, OPSET))
    except (RuntimeError, onnx.version_converter.ConvertError) as error:
        raise InputError(f"{file} cannot be converted: {error}. {advice}") from error


def _wrapped(
    inner: onnx.ModelProto,
    size: int,
    channels_last: bool,
    pixels: Normalization,
    head: str,
    classes: int,
) -> onnx.ModelProto:
    g, (source,), (result,) = Builder(), inner.graph.input, inner.graph.output
    is_float, order = source.type.tensor_type.elem_type == TensorProto.FLOAT, 1 - 2 * pixels.bgr
    image = g("Cast", "crop", to=TensorProto.FLOAT) if is_float else "crop"
    image = g("Gather", image, [2, 1, 0], axis=3) if pixels.bgr else image
    image = image if channels_last else g("Transpose", image, perm=[0, 3, 1, 2])
    for op, values in {"Sub": pixels.mean, "Div": pixels.std}.items() if is_float else ():
        shape = (3,) if channels_last else (3, 1, 1)
        image = g(op, image, np.array(values[::order], np.float32).reshape(shape))
    scores = g("Reshape", g.call(inner, {source.name: image}, "model")[result.name], [1, -1])
    scores = g("Cast", scores, to=TensorProto.FLOAT)
    if head in ("logit", "second class"):
        second = g("Sigmoid", scores) if head == "logit" else scores
        scores = g("Concat", g("Sub", np.float32(1), second), second, axis=1)
    elif head == "logits":
        scores = g("Softmax", scores, axis=1)
    crop = helper.make_tensor_value_info("crop", TensorProto.UINT8, [1, size, size, 3])
    output = helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, [1, classes])
    return optimizer.optimize(g.model([crop], [(output, scores)]))


def _scores(stage: onnx.ModelProto, size: int, file: Path) -> np.ndarray:
    """For two drawn tongues, (2, outputs)."""
    rng = np.random.default_rng(0)
    crops = [draw_tongue([sign], rng, (size, size))[0] for sign in ("pale", "dark")]
    try:
        scores = run_graph(stage, crops)["probabilities"]
    except Exception as error:  # ONNX Runtime's errors have no common base
        raise InputError(f"{file} does not run on {size} × {size} pixels: {error}") from error
    if not np.isfinite(scores).all():
        raise InputError(f"{file} gives scores that are not numbers. Check --mean and --std.")
    return scores
