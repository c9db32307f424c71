"""FP16 for a GPU: the convolutions compute in it, wherever their values fit."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import onnx
import onnx_ir as ir

from edge_tongue.quantization.calibration import calibrate
from edge_tongue.quantization.candidate import Candidate
from edge_tongue.quantization.graphs import array_of, input_names, output_name
from edge_tongue.quantization.half_types import half_nodes, simulation, to_half
from edge_tongue.quantization.layers import find_layers
from edge_tongue.quantization.recipe import Recipe
from edge_tongue.runtime.messages import COMMA, Message, joined

# FP16 ends at 65504. The margin is for photos that calibration did not see, and for the partial
# sums inside a convolution.
LARGEST = 65504 / 8
_THRESHOLDS = {"Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Equal", "Sign"}


def half_compute_candidates(
    fp32: onnx.ModelProto, crops: Sequence[np.ndarray], recipe: Recipe
) -> Iterator[Candidate]:
    source = ir.from_proto(fp32).graph
    thresholded = _before_thresholds(source)
    peaks = _peaks(fp32, half_nodes(source, spared=thresholded).values(), crops)
    too_large = {name: peak for name, peak in peaks.items() if not peak <= LARGEST}
    chosen = half_nodes(source, spared={*thresholded, *too_large})
    if not chosen:
        reaches = [
            Message("{name} reaches {peak:.3g}", name=name, peak=peak)
            for name, peak in too_large.items()
        ]
        reason = joined(COMMA, reaches[:5]) or Message(
            "each one's result is compared with a threshold"
        )
        yield Candidate(
            "fp16", fp32, faults=[Message("no convolution fits FP16: {reason}", reason=reason)]
        )
        return
    spared = [layer.name for layer in find_layers(fp32) if layer.output not in chosen]
    graph = to_half(fp32, chosen)
    yield Candidate("fp16", graph, simulation(graph), float_layers=spared)


def _before_thresholds(graph: ir.Graph) -> set[str]:
    """The tensors that a comparison depends on, as CHDNet's hash does on its responses.

    The side of a threshold on which a sum falls turns on how the GPU rounds inside that sum, which
    the simulation cannot show. So the gate could not vouch for them.
    """
    found: set[str] = set()
    for node in reversed(graph):
        if node.op_type in _THRESHOLDS or output_name(node) in found:
            found.update(input_names(node))
    return found


def _peaks(
    model: onnx.ModelProto, nodes: Iterable[ir.Node], crops: Sequence[np.ndarray]
) -> dict[str, float]:
    """The largest magnitude in each tensor that ``nodes`` read or write."""
    arrays = {str(v.name): array_of(v) for n in nodes for v in (*n.inputs, *n.outputs) if v}
    peaks = {name: float(np.abs(a).max()) for name, a in arrays.items() if a is not None}
    if activations := [name for name in arrays if name not in peaks]:
        ranges = calibrate(model, [], activations, crops, quantile=1).ranges
        peaks |= {name: max(-low, high) for name, (low, high) in ranges.items()}
    return peaks
