"""Rounds a layer's weights so that its output changes least, rather than each weight.

This is GPTQ (Frantar et al. 2023, arXiv 2210.17323). Weights are rounded one input at a time, and
each rounding error is passed to the weights not yet rounded, as far as their inputs can stand in
for that one. Neighbouring pixels are much alike, so most of the error cancels.
"""

from dataclasses import dataclass

import numpy as np
import torch

from edge_tongue.quantization.layers import Layer

_DAMPING = 0.01
_BATCH = 64  # columns rounded before the rest are updated in one product


@dataclass(frozen=True)
class Int8Weight:
    values: np.ndarray
    """int8, in the weight's shape."""
    scale: np.ndarray
    """float32, one for each output channel."""


def round_weights(layer: Layer, moment: torch.Tensor, bits: int, input_scale: float) -> Int8Weight:
    """Symmetric and per channel. ``moment`` is the layer's, from ``Statistics.moments``."""
    limit = 2 ** (bits - 1) - 1
    scale = np.abs(layer.weight).max((1, 2, 3)) / limit
    # A dead channel has next to no weights, and its bias must still fit 32 bits at this scale.
    scale = np.maximum(scale, np.abs(layer.bias) / (input_scale * 2**30)).clip(1e-12)

    groups, blocks, width, _ = moment.shape
    steps = torch.from_numpy(layer.weight / scale.reshape(-1, 1, 1, 1)).float()
    steps = steps.reshape(groups, -1, blocks, width).permute(0, 2, 3, 1).contiguous()
    _round_in_place(steps, _error_flow(moment), limit)
    values = steps.permute(0, 3, 1, 2).reshape(layer.weight.shape)
    return Int8Weight(values.numpy().astype(np.int8), scale.astype(np.float32))


def _error_flow(moment: torch.Tensor) -> torch.Tensor:
    """Row i: how much of input i's rounding error each later input's weight takes."""
    energy = moment.diagonal(dim1=-2, dim2=-1).mean(-1)[..., None, None]
    hessian = moment.double() / (energy + 1e-20) + _DAMPING * torch.eye(moment.shape[-1])
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(hessian))
    factor = torch.linalg.cholesky(inverse, upper=True)
    return (factor / factor.diagonal(dim1=-2, dim2=-1).unsqueeze(-1)).float()


def _round_in_place(steps: torch.Tensor, flow: torch.Tensor, limit: int) -> None:
    """``steps`` is (..., inputs, outputs) in units of the scale; ``flow`` (..., inputs, inputs)."""
    inputs = steps.shape[-2]
    for start in range(0, inputs, _BATCH):
        stop = min(start + _BATCH, inputs)
        errors = []
        for i in range(start, stop):
            rounded = steps[..., i, :].round().clamp(-limit, limit)
            errors.append(steps[..., i, :] - rounded)
            steps[..., i, :] = rounded
            steps[..., i + 1 : stop, :] -= flow[..., i, i + 1 : stop, None] * errors[-1].unsqueeze(
                -2
            )
        steps[..., stop:, :] -= flow[..., start:stop, stop:].mT @ torch.stack(errors, -2)
