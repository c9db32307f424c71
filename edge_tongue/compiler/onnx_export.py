"""From a PyTorch module to a static ONNX graph that says nothing of the machine it was made on."""

import logging
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING

import onnx
import onnx_ir as ir
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

if TYPE_CHECKING:
    from torch import Tensor, nn

OPSET = 18  # the first with antialiased Resize
IR_VERSION = 8  # later ones are refused by runtimes that take this opset


def to_onnx(module: nn.Module, inputs: Mapping[str, Tensor]) -> onnx.ModelProto:
    """Export ``module(*inputs.values())``, which returns its outputs by name, in eval mode."""
    import torch  # here, so that a graph that is ready can be compiled without it

    arguments = tuple(inputs.values())
    with torch.no_grad():
        outputs = list(module.eval()(*arguments))
    for chatty in ("torch.onnx", "onnxscript"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        model = torch.onnx.export(
            module,
            arguments,
            input_names=list(inputs),
            output_names=outputs,
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        ).model
    return portable(model)


def portable(model: ir.Model) -> onnx.ModelProto:
    """Without the source paths and stack traces that exporters write into the metadata."""
    ClearMetadataAndDocStringPass()(model)
    graph = model.graph
    for value in (
        *graph.inputs,
        *graph.initializers.values(),
        *(v for n in graph for v in n.outputs),
    ):
        value.metadata_props.clear()
    model.ir_version = IR_VERSION
    return ir.to_proto(model)
