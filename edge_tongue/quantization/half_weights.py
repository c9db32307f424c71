"""FP16 for CPU runtimes: weights stored in half the bytes, and widened again as the graph loads.

Before: an FP32 graph. After: the same graph, with each large constant held as FP16 behind a Cast.
The arithmetic stays FP32, so the file shrinks and the time does not.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import onnx
import onnx_ir as ir

from edge_tongue.quantization.candidate import Candidate
from edge_tongue.quantization.graphs import add_constant, add_node, array_of, finished
from edge_tongue.quantization.recipe import Recipe

_SMALLEST = 1024  # values; smaller constants are thresholds and biases, and save nothing


def half_weight_candidates(
    fp32: onnx.ModelProto, crops: Sequence[np.ndarray], recipe: Recipe
) -> Iterator[Candidate]:
    yield Candidate("fp16", with_half_weights(fp32))


def with_half_weights(fp32: onnx.ModelProto) -> onnx.ModelProto:
    model = ir.from_proto(fp32)
    for name, value in list(model.graph.initializers.items()):
        array = array_of(value)
        if array is not None and array.dtype == np.float32 and array.size >= _SMALLEST:
            half = add_constant(model.graph, f"{name}.fp16", array.astype(np.float16))
            widened = add_node(model.graph, "Cast", [half], f"{name}.fp32", to=ir.DataType.FLOAT)
            value.replace_all_uses_with(widened)
    return finished(model)


def with_full_weights(half: onnx.ModelProto) -> onnx.ModelProto:
    """Undoes ``with_half_weights``, but for its rounding."""
    model = ir.from_proto(half)
    for name, value in list(model.graph.initializers.items()):
        if (array := array_of(value)) is not None and array.dtype == np.float16:
            (cast,) = value.consumers()
            full = add_constant(model.graph, name.removesuffix(".fp16"), array.astype(np.float32))
            cast.outputs[0].replace_all_uses_with(full)
    return finished(model)
