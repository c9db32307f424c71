"""Cuts a locator's graph in two, so that each pass computes only what it needs."""

import onnx
from onnx import helper
from onnx.utils import Extractor


def has_state(locator: onnx.ModelProto) -> bool:
    """False for a locator from release 0.1.0 or 0.2.0, which is one static graph."""
    return any(value.name == "state" for value in locator.graph.input)


def branches(model: onnx.ModelProto) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    """The "then" and the "else" branch of a graph whose outputs are those of its one ``If``.

    The branches may read nothing from outside but the model's inputs. Each becomes a model with
    the inputs that it reads, and without the outputs that it only fills with a constant.
    """
    (choice,) = (node for node in model.graph.node if node.op_type == "If")

    def branch(attribute: str) -> onnx.ModelProto:
        graph = helper.get_node_attr_value(choice, attribute)
        nodes = [node for node in graph.node if node.op_type != "ConstantOfShape"]
        read = {name for node in nodes for name in node.input}
        written = {name for node in nodes for name in node.output}
        pairs = zip(graph.output, model.graph.output, strict=True)
        outputs = {inner.name: outer for inner, outer in pairs if inner.name in written}
        nodes += [helper.make_node("Identity", [n], [o.name], o.name) for n, o in outputs.items()]
        inputs = [value for value in model.graph.input if value.name in read]
        constants = [tensor for tensor in graph.initializer if tensor.name in read]
        graph = helper.make_graph(nodes, attribute, inputs, list(outputs.values()), constants)
        alone = helper.make_model(
            graph, ir_version=model.ir_version, opset_imports=model.opset_import
        )
        return onnx.shape_inference.infer_shapes(alone)

    return branch("then_branch"), branch("else_branch")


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
