"""Cuts a graph in two, so that its first part can be run more often than the rest."""

from __future__ import annotations

import onnx
from onnx.utils import Extractor


def split(model: onnx.ModelProto, output: str) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    """What ``output`` needs, and the rest. ``model`` must give the type of every value in it.

    The first part has the model's inputs. It gives ``output``, and then the second part's inputs.
    The second part gives the model's other outputs.
    """
    graph, extract = model.graph, Extractor(model).extract_model
    inputs = [value.name for value in graph.input]
    early = {name for node in extract(inputs, [output]).graph.node for name in node.output}
    read_late = {name for node in graph.node if node.output[0] not in early for name in node.input}
    handed_on = sorted(read_late & (early | set(inputs)))
    others = [value.name for value in graph.output if value.name != output]
    return extract(inputs, [output, *handed_on]), extract(handed_on, others)
