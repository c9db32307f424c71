"""Lets the first convolution read the photo's own bytes, so that quantizing them loses nothing.

Normalized pixels fall between the steps of any one 8-bit grid, as each channel has its own mean and
deviation. Fissures are differences of a few grey levels, and that rounding alone moved RWA's
answers as much as all its other tensors together.

Before: ``crop`` is cast, transposed, normalized by channel and read by one convolution. After: the
same function, in which that convolution reads ``crop - 128`` inside a border of the mean colour,
and holds the normalization in its weights. A graph that starts in another way is left as it is.
"""

from __future__ import annotations

import numpy as np
import onnx
from onnx import helper, numpy_helper

from edge_tongue.quantization.layers import find_layers

PIXELS = "pixels"
"""The convolution's new input."""
RANGE = (-128.0, 127.0)

_START = ["Cast", "Transpose", "Sub", "Div", "Conv"]


def read_whole_pixels(model: onnx.ModelProto) -> onnx.ModelProto:
    chain = _only_readers(model.graph, model.graph.input[0].name, len(_START))
    if [node.op_type for node in chain] != _START:
        return model
    cast, _, subtract, divide, conv = chain
    stem = next((layer for layer in find_layers(model) if layer.output == conv.output[0]), None)
    if not stem or stem.setting("group", 1) != 1:  # such as one that standardizes its weights
        return model
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    mean, deviation = (
        numpy_helper.to_array(constants[node.input[1]]).ravel() for node in (subtract, divide)
    )

    def constant(name: str, value: np.ndarray) -> str:
        constants[name] = numpy_helper.from_array(value.astype(np.float32), name)
        return name

    # The convolution's own padding is with zeros, which stood for the mean colour.
    border = mean + RANGE[0]
    top, left, bottom, right = stem.setting("pads", [0, 0, 0, 0])
    shape = [side.dim_value for side in model.graph.input[0].type.tensor_type.shape.dim]
    offset = constant(f"{PIXELS}.offset", np.array(RANGE[0]))
    nodes = [cast, helper.make_node("Add", [cast.output[0], offset], [f"{PIXELS}.centred"])]
    for axis, widths in (2, (left, right)), (1, (top, bottom)):
        strips = [np.full([*shape[:axis], n, *shape[axis + 1 :]], border) for n in widths]
        # A stem from TensorFlow pads one side only, and not every runtime takes an empty tensor.
        before, after = (
            [constant(f"{PIXELS}.{axis}.{n}", strip)] if n else []
            for n, strip in zip(widths, strips, strict=True)
        )
        if any(widths):
            parts = [*before, nodes[-1].output[0], *after]
            nodes.append(helper.make_node("Concat", parts, [f"{PIXELS}.{axis}"], axis=axis))
            shape[axis] += sum(widths)
    nodes.append(helper.make_node("Transpose", nodes[-1].output, [PIXELS], perm=[0, 3, 1, 2]))

    weight = stem.weight / deviation[:, None, None]
    bias = stem.bias - weight.sum((2, 3)) @ border
    parameters = [constant(f"{stem.name}.weight", weight), constant(f"{stem.name}.bias", bias)]
    nodes.append(helper.make_node("Conv", [PIXELS, *parameters], [stem.output]))
    nodes[-1].attribute.extend(a for a in stem.node.attribute if a.name != "pads")

    replaced = {node.output[0] for node in chain}
    nodes += [node for node in model.graph.node if node.output[0] not in replaced]
    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in constants.items() if name in used]
    graph = helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, kept)
    return helper.make_model(graph, ir_version=model.ir_version, opset_imports=model.opset_import)


def _only_readers(graph: onnx.GraphProto, name: str, most: int) -> list[onnx.NodeProto]:
    """The nodes that follow ``name``, for as long as the graph does not branch."""
    readers = [node for node in graph.node if name in node.input]
    if len(readers) != 1 or not most:
        return []
    return [*readers, *_only_readers(graph, readers[0].output[0], most - 1)]
