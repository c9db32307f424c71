"""Static INT8: first the whole network, then with more and more layers returned to float."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import onnx
import onnx_ir as ir

from edge_tongue.progress import track
from edge_tongue.quantization.calibration import calibrate
from edge_tongue.quantization.candidate import Candidate
from edge_tongue.quantization.layers import Layer, find_layers
from edge_tongue.quantization.placement import PLACEMENTS
from edge_tongue.quantization.qdq import insert_qdq
from edge_tongue.quantization.recipe import Recipe
from edge_tongue.quantization.rounding import round_weights
from edge_tongue.quantization.whole_pixels import PIXELS, RANGE, read_whole_pixels
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.predictions import Outputs, classify, shifts

_PHOTOS_FOR_HARM = 32
_WORTHWHILE = 0.1  # under this share of the weights, converting costs more than integers save


def run_graph(graph: onnx.ModelProto, crops: Iterable[np.ndarray]) -> Outputs:
    return classify(OrtEngine(graph.SerializeToString(), threads=1), crops)


def int8_candidates(
    fp32: onnx.ModelProto, crops: Sequence[np.ndarray], recipe: Recipe
) -> Iterator[Candidate]:
    """Fastest first. The layers' harm is measured only once something needs it."""
    settings = recipe.int8
    placement = PLACEMENTS[settings.placement]
    fp32 = read_whole_pixels(fp32)
    layers = find_layers(fp32, settings.keep_float)
    if not layers:
        yield Candidate("int8", fp32, faults=[Message("the recipe leaves no layer to quantize")])
        return
    tensors = placement.tensors(ir.from_proto(fp32).graph, layers)
    statistics = calibrate(fp32, layers, tensors, crops, settings.range_quantile)
    statistics.ranges[PIXELS] = RANGE
    weights = {
        layer.name: round_weights(
            layer,
            statistics.moments.pop(layer.name),
            settings.weight_bits,
            input_scale=float(placement.grid(*statistics.ranges[layer.input])[0]),
        )
        for layer in track(layers, "Rounding weights")
    }

    def quantized(chosen: Sequence[Layer]) -> onnx.ModelProto:
        return insert_qdq(fp32, chosen, weights, statistics.ranges, placement)

    @cache
    def harm() -> dict[str, float]:
        sample = crops[:_PHOTOS_FOR_HARM]
        reference = run_graph(fp32, sample)["probabilities"]
        measured = {
            layer.name: float(
                shifts(reference, run_graph(quantized([layer]), sample)["probabilities"]).mean()
            )
            for layer in track(layers, "Measuring each layer's harm")
        }
        return dict(sorted(measured.items(), key=lambda item: -item[1]))

    # Judged by the weights and not by a clock, so that a run exports alike on every machine.
    share = sum(layer.weight.size for layer in layers) / sum(
        np.prod(tensor.dims) for tensor in fp32.graph.initializer
    )
    slower = Message("it covers only {share:.0%} of the weights, so it saves no time", share=share)
    whole = Candidate("int8", quantized(layers), harm=harm)
    if share < _WORTHWHILE:
        whole = replace(whole, slower=slower)
    yield whole
    count = 1
    while count < len(layers) and count <= settings.most_float_layers * len(layers):
        spared = list(harm())[:count]
        graph = quantized([layer for layer in layers if layer.name not in spared])
        yield replace(whole, graph=graph, float_layers=spared)
        count *= 2
