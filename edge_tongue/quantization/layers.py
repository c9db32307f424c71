"""The convolutions of a graph, by the names that they have in PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import onnx
import onnx_ir as ir

from edge_tongue.quantization.graphs import array_of, input_names, output_name


@dataclass(frozen=True)
class Layer:
    name: str
    input: str
    output: str
    weight: np.ndarray
    """(out channels, in channels / groups, kh, kw)."""
    bias: np.ndarray
    attributes: dict[str, Any]


def find_layers(model: onnx.ModelProto, keep_float: Sequence[str] = ()) -> list[Layer]:
    """The 2-D convolutions with constant weights whose names match none of ``keep_float``."""
    layers: dict[str, Layer] = {}
    for node in ir.from_proto(model).graph:
        arrays = [array for array in map(array_of, node.inputs[1:]) if array is not None]
        if node.op_type != "Conv" or len(arrays) < len(node.inputs) - 1:
            continue
        (source, name, *_), (weight, *bias) = input_names(node), arrays
        name = name.removesuffix(".weight")
        if weight.ndim != 4 or any(fnmatchcase(name, pattern) for pattern in keep_float):
            continue
        if name in layers:  # weights that are used twice
            name = f"{name}@{output_name(node)}"
        attributes = {key: attribute.value for key, attribute in node.attributes.items()}
        bias = bias or [np.zeros(len(weight), "f")]
        layers[name] = Layer(name, source, output_name(node), weight, bias[0], attributes)
    return list(layers.values())
