"""Lets the first convolution read the photo's own bytes, so that quantizing them loses nothing.

Normalized pixels fall between the steps of any one 8-bit grid, as each channel has its own mean and
deviation. Fissures are differences of a few grey levels, and that rounding alone moved RWA's
answers as much as all its other tensors together.

Before: ``crop`` is cast, transposed, normalized by channel and read by one convolution. After: the
same function, in which that convolution reads ``crop - 128`` inside a border of the mean colour,
and holds the normalization in its weights. A graph that starts in another way is left as it is.
"""

import numpy as np
import onnx
import onnx_ir as ir
from numpy.typing import ArrayLike

from edge_tongue.quantization.graphs import add_constant, add_node, array_of, finished, output_name
from edge_tongue.quantization.layers import find_layers

PIXELS = "pixels"
"""The convolution's new input."""
RANGE = (-128.0, 127.0)

_START = ["Cast", "Transpose", "Sub", "Div", "Conv"]


def read_whole_pixels(model: onnx.ModelProto) -> onnx.ModelProto:
    copy = ir.from_proto(model)
    graph, chain = copy.graph, _only_readers(copy.graph.inputs[0], len(_START))
    if [node.op_type for node in chain] != _START:
        return model
    cast, _, subtract, divide, conv = chain
    stem = next((layer for layer in find_layers(model) if layer.output == output_name(conv)), None)
    if (
        not stem or stem.attributes.get("group", 1) != 1
    ):  # such as one that standardizes its weights
        return model
    mean, deviation = (np.ravel(array_of(node.inputs[1])) for node in (subtract, divide))  # type: ignore[arg-type]

    def constant(name: str, value: ArrayLike) -> ir.Value:
        return add_constant(graph, f"{PIXELS}.{name}", np.asarray(value, np.float32))

    # The convolution's own padding is with zeros, which stood for the mean colour.
    border = mean + RANGE[0]
    top, left, bottom, right = stem.attributes.get("pads", [0, 0, 0, 0])
    shape = list(graph.inputs[0].shape.numpy())  # type: ignore[union-attr]
    image = add_node(
        graph, "Add", [cast.outputs[0], constant("offset", RANGE[0])], f"{PIXELS}.centred"
    )
    for axis, widths in (2, (left, right)), (1, (top, bottom)):
        # A stem from TensorFlow pads one side only, and not every runtime takes an empty tensor.
        before, after = (
            [constant(f"{axis}.{side}", np.full([*shape[:axis], n, *shape[axis + 1 :]], border))]
            if n
            else []
            for side, n in enumerate(widths)
        )
        if any(widths):
            image = add_node(
                graph, "Concat", [*before, image, *after], f"{PIXELS}.{axis}", axis=axis
            )
            shape[axis] += sum(widths)
    image = add_node(graph, "Transpose", [image], PIXELS, perm=[0, 3, 1, 2])
    weight = stem.weight / deviation[:, None, None]
    bias = stem.bias - weight.sum((2, 3)) @ border
    conv.attributes.pop("pads", None)
    conv.resize_inputs(3)
    conv.replace_input_with(0, image)
    conv.replace_input_with(2, constant("bias", bias))
    conv.inputs[1].const_value = ir.tensor(weight.astype(np.float32))  # type: ignore[union-attr]
    return finished(copy)


def _only_readers(value: ir.Value, most: int) -> list[ir.Node]:
    """The nodes that follow ``value``, for as long as the graph does not branch."""
    readers = value.consumers()
    if len(readers) != 1 or not most:
        return []
    return [*readers, *_only_readers(readers[0].outputs[0], most - 1)]
