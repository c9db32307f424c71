"""From a locator's trained weights to ``locator.onnx``, which ``runtime/locate.py`` describes.

The file is one ``If`` on the step. Each branch is a static graph that holds its own INT8 network,
so a run stores one file, and ``passes/split.py`` can still take the branches apart.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn

from edge_tongue.compiler.onnx_export import to_onnx
from edge_tongue.compiler.whole.builder import Builder
from edge_tongue.models.locator.network import MASK, VIEW, LocatorNet
from edge_tongue.models.locator.passes import Inspect, Search
from edge_tongue.quantization.int8 import int8_candidates
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runtime.locate import SEARCH, TRACK, first_state

_OUTPUTS = {"zoom": [4], "next_state": [5], "status": [1], "box": [4], "mask": [MASK, MASK]}
_CALIBRATION_VIEWS = 256


def locator_graph(net: LocatorNet, close: np.ndarray, wide: np.ndarray) -> onnx.ModelProto:
    """``close`` and ``wide`` are views, uint8 (N, S, S, 3), that calibrate the two networks."""
    view = torch.zeros(1, VIEW, VIEW, 3, dtype=torch.uint8)
    geometry = {
        "window": torch.tensor([0.0, 0.0, VIEW, VIEW]),
        "frame": torch.tensor([float(VIEW), VIEW]),
        "state": torch.from_numpy(first_state(TRACK)),
    }
    inputs = {"view": view, **geometry}
    g = Builder()

    def branch(network: nn.Module, views: np.ndarray, then: nn.Module, *needs: str) -> list[str]:
        with torch.no_grad():
            seen = network.eval()(view)
        given = g.call(_quantized(network, views), {"crop": "view"}, "network")
        after = to_onnx(then, seen | {name: inputs[name] for name in needs})
        found = g.call(after, given | {name: name for name in needs}, "pass")
        return [found.get(name) or g("ConstantOfShape", shape) for name, shape in _OUTPUTS.items()]

    outputs = g.either(
        g("Equal", g("Gather", "state", 0), np.float32(SEARCH)),
        lambda: branch(net.detector, wide, Search(), "frame"),
        lambda: branch(net.segmenter, close, Inspect(net.judge), *inputs),
        [TensorProto.FLOAT] * len(_OUTPUTS),
    )
    declared = (helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in _OUTPUTS.items())
    return g.model(_declared(inputs), list(zip(declared, outputs, strict=True)))


def _quantized(network: nn.Module, views: np.ndarray) -> onnx.ModelProto:
    recipe = load_recipe("mobile")
    # One 8-bit grid could not hold both a logit and a box. Extreme light must not be clipped.
    settings = replace(recipe.int8, keep_float=["head"], range_quantile=0.97)
    fp32 = to_onnx(network, {"crop": torch.from_numpy(views[:1])})
    sample = list(views[:_CALIBRATION_VIEWS])
    return next(int8_candidates(fp32, sample, replace(recipe, int8=settings))).graph


def _declared(inputs: Mapping[str, Tensor]) -> list[onnx.ValueInfoProto]:
    return [
        helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(t.numpy().dtype), t.shape)
        for n, t in inputs.items()
    ]
