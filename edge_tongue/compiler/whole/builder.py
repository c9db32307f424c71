"""A small way to write ONNX by hand, and to call whole graphs from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from edge_tongue.compiler.onnx_export import IR_VERSION, OPSET

Operand = str | int | Sequence[int] | np.ndarray | np.generic
"""A value's name, or a constant. Python integers become int64."""


class Builder:
    def __init__(self) -> None:
        self._serial = count()
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[str, onnx.TensorProto] = {}

    def __call__(self, op: str, *operands: Operand, **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        name = f"{op.lower()}_{next(self._serial)}"
        inputs = [self._name(operand) for operand in operands]
        self._nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def call(self, model: onnx.ModelProto, inputs: Mapping[str, str], scope: str) -> dict[str, str]:
        """Inline ``model``, and return its outputs by name. ``scope`` keeps its names apart."""
        names = {"": "", **inputs}
        for tensor in model.graph.initializer:
            names[tensor.name] = name = f"{scope}/{tensor.name}"
            self._constants[name] = onnx.TensorProto()
            self._constants[name].CopyFrom(tensor)
            self._constants[name].name = name
        self._nodes += _renamed(model.graph.node, names, f"{scope}.{next(self._serial)}")
        return {output.name: names[output.name] for output in model.graph.output}

    def either(
        self,
        condition: str,
        then: Callable[[], list[str]],
        otherwise: Callable[[], list[str]],
        types: Sequence[int],
    ) -> list[str]:
        """The values, of ``types``, of one of two branches. The other branch is not computed."""

        def branch(build: Callable[[], list[str]]) -> onnx.GraphProto:
            return self._subgraph([], build, types)

        names = [f"if_{next(self._serial)}" for _ in types]
        first, second = branch(then), branch(otherwise)
        node = helper.make_node("If", [condition], names, then_branch=first, else_branch=second)
        self._nodes.append(node)
        return names

    def repeat(
        self,
        start: Sequence[str],
        step: Callable[..., list[str]],
        types: Sequence[int],
        most: int,
    ) -> list[str]:
        """Call ``step`` on the vectors ``start``, then on those it gives, up to ``most`` times.

        ``step`` returns a number that is zero when it is done, the next vectors, and then any
        other values. ``types`` are those of the vectors and the other values. This returns the
        vectors and the other values from the last step.
        """
        turn, going, *vectors = (f"loop_{next(self._serial)}" for _ in range(2 + len(start)))
        results = [f"loop_{next(self._serial)}" for _ in types]

        def body() -> list[str]:
            more, *values = step(*vectors)
            return [self("Cast", more, to=TensorProto.BOOL), *values]

        inputs = [
            helper.make_tensor_value_info(turn, TensorProto.INT64, []),
            helper.make_tensor_value_info(going, TensorProto.BOOL, []),
            *(
                helper.make_tensor_value_info(v, t, [None])
                for v, t in zip(vectors, types, strict=False)
            ),
        ]
        graph = self._subgraph(inputs, body, [TensorProto.BOOL, *types])
        reads = [self._name(most), self._name(np.True_), *start]
        self._nodes.append(helper.make_node("Loop", reads, results, body=graph))
        last, stacks = results[: len(start)], results[len(start) :]
        return [*last, *(self("Gather", stack, -1) for stack in stacks)]

    def model(
        self, inputs: list[onnx.ValueInfoProto], outputs: list[tuple[onnx.ValueInfoProto, str]]
    ) -> onnx.ModelProto:
        """``outputs`` pairs each declared output with the value that it gives."""
        ends = [helper.make_node("Identity", [value], [info.name]) for info, value in outputs]
        declared = [info for info, _ in outputs]
        constants = list(self._constants.values())
        graph = helper.make_graph(self._nodes + ends, "edge-tongue", inputs, declared, constants)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets)

    def _subgraph(
        self,
        inputs: list[onnx.ValueInfoProto],
        build: Callable[[], list[str]],
        types: Sequence[int],
    ) -> onnx.GraphProto:
        """With its own constants: ONNX Runtime lays out weights for speed only in their graph."""
        outer = self._nodes, self._constants
        self._nodes, self._constants = [], {}
        typed = zip(build(), types, strict=True)
        outputs = [helper.make_tensor_value_info(name, kind, None) for name, kind in typed]
        constants = list(self._constants.values())
        graph = helper.make_graph(self._nodes, "body", inputs, outputs, constants)
        self._nodes, self._constants = outer
        return graph

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        name = f"constant_{next(self._serial)}"
        self._constants[name] = numpy_helper.from_array(np.asarray(operand), name)
        return name


def _renamed(
    nodes: Iterable[onnx.NodeProto], names: dict[str, str], prefix: str
) -> Iterator[onnx.NodeProto]:
    """Copies that read by ``names``. What they write gets ``prefix``, and is added to ``names``."""
    for node in nodes:
        names.update({name: f"{prefix}/{name}" for name in node.output if name})
        reads, writes = ([names[name] for name in side] for side in (node.input, node.output))
        copy = helper.make_node(node.op_type, reads, writes, writes[0])
        copy.attribute.extend(node.attribute)
        for graph in (attribute.g for attribute in copy.attribute if attribute.HasField("g")):
            for value in (*graph.input, *graph.initializer):
                names[value.name] = value.name = f"{prefix}/{value.name}"
            inner = list(_renamed(graph.node, names, prefix))
            del graph.node[:]
            graph.node.extend(inner)
            for value in graph.output:
                value.name = names[value.name]
        yield copy
