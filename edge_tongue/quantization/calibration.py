"""Runs the FP32 graph on real photos, and keeps what quantization needs to know of its tensors."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import onnx
import onnx_ir as ir
import torch
from numpy.lib.stride_tricks import sliding_window_view

from edge_tongue.progress import track
from edge_tongue.quantization.graphs import finished
from edge_tongue.quantization.layers import Layer
from edge_tongue.runtime.engines.ort import OrtEngine

_PATCHES_PER_PHOTO = 96
_PHOTOS_PER_UPDATE = 16
_LARGEST_BLOCK = 1152  # 128 channels of 3x3; cost grows with the square, and the gain does not


@dataclass(frozen=True)
class Statistics:
    ranges: dict[str, tuple[float, float]]
    """By tensor. Each includes zero, which padding needs to be exact."""
    moments: dict[str, torch.Tensor]
    """By layer, the sum of x x^T over its input patches x, as the blocks on the diagonal:
    (groups, blocks, d, d)."""


def calibrate(
    model: onnx.ModelProto,
    layers: Sequence[Layer],
    tensors: Collection[str],
    crops: Sequence[np.ndarray],
    quantile: float,
) -> Statistics:
    """``tensors`` must include the input of each of ``layers``."""
    probe = ir.from_proto(model)
    by_name = ir.convenience.create_value_mapping(probe.graph)
    probe.graph.outputs[:] = [by_name[name] for name in tensors]
    engine = OrtEngine(finished(probe).SerializeToString())

    rng = np.random.default_rng(0)
    extremes: dict[str, list[tuple[float, float]]] = {name: [] for name in tensors}
    moments: dict[str, torch.Tensor] = {}
    pending: dict[str, list[np.ndarray]] = {layer.name: [] for layer in layers}
    for count, crop in enumerate(track(crops, "Calibrating"), start=1):
        values = engine.run({"crop": crop[None]})
        for name, value in values.items():
            extremes[name].append((-value.min(initial=0), value.max(initial=0)))
        for layer in layers:
            pending[layer.name].append(_patches(layer, values[layer.input], rng))
            if count % _PHOTOS_PER_UPDATE == 0 or count == len(crops):
                moment = _moment(layer, np.concatenate(pending[layer.name]))
                moments[layer.name] = moment + moments.get(layer.name, 0)
                pending[layer.name].clear()

    reach = {name: np.quantile(pairs, quantile, axis=0) for name, pairs in extremes.items()}
    return Statistics({name: (-float(r[0]), float(r[1])) for name, r in reach.items()}, moments)


def _patches(layer: Layer, tensor: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A sample of what the layer's kernel sees of (N, C, H, W): (patches, C * kh * kw)."""
    top, left, bottom, right = layer.attributes.get("pads", [0, 0, 0, 0])
    down, across = layer.attributes.get("strides", [1, 1])
    gaps = layer.attributes.get("dilations", [1, 1])
    span = (np.array(layer.weight.shape[2:]) - 1) * gaps + 1
    padded = np.pad(tensor, ((0, 0), (0, 0), (top, bottom), (left, right)))
    windows = sliding_window_view(padded, tuple(span), axis=(2, 3))
    windows = windows[:, :, ::down, ::across, :: gaps[0], :: gaps[1]].transpose(0, 2, 3, 1, 4, 5)
    chosen = rng.permutation(np.prod(windows.shape[:3]))[:_PATCHES_PER_PHOTO]
    return windows[np.unravel_index(chosen, windows.shape[:3])].reshape(len(chosen), -1)


def _moment(layer: Layer, patches: np.ndarray) -> torch.Tensor:
    length = layer.weight[0].size
    block = max(n for n in range(1, _LARGEST_BLOCK + 1) if length % n == 0)
    x = torch.from_numpy(patches).view(len(patches), -1, length // block, block).permute(1, 2, 0, 3)
    return x.mT @ x
