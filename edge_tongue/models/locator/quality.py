"""Whether the tongue is photographed well enough to be classified.

The measures are taken in the last pass's view, which is scaled to the tongue. So they say the same
of a photo whatever its number of pixels, and nothing of the background.
"""

from __future__ import annotations

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from edge_tongue.runtime.outcomes import Outcome

# Set on the training and validation photos; docs/locator.md says what they let through.
_DARKEST = 48.0
_MOST_CLIPPED = 0.7
_LEAST_CHROMA = 4.0
_LEAST_REDNESS = 0.85
_SMALLEST = 48.0
_LEAST_SHARPNESS = 0.22
_MOST_NOISE = 40.0  # a standard deviation of 5 levels
_BLACK, _WHITE = 12.0, 248.0
_BASE = 16  # above every outcome's code

_LUMA = torch.tensor([[0.299, 0.587, 0.114]])


def _second_differences() -> Tensor:
    """(4, 1, 3, 3): across, down and along both diagonals."""
    kernels = torch.zeros(4, 9)
    for kernel, end in zip(kernels, (3, 1, 0, 2), strict=True):
        kernel[[end, 4, 8 - end]] = torch.tensor([1.0, -2.0, 1.0])
    return kernels.view(4, 1, 3, 3)


_SECOND_DIFFERENCES = _second_differences()
# Edges barely answer this kernel, and noise does with its own variance.
_NOISE = torch.tensor([1.0, -2, 1, -2, 4, -2, 1, -2, 1]).view(1, 1, 3, 3) / 6


class Quality(NamedTuple):
    """Each is (N,)."""

    brightness: Tensor
    """Mean luma, 0 to 255."""
    clipped: Tensor
    """The share of pixels with a channel at its ceiling."""
    chroma: Tensor
    """The mean gap between a pixel's largest and smallest channel."""
    redness: Tensor
    """Mean red over mean blue."""
    sharpness: Tensor
    """Fine detail over coarse detail, in the direction that has least: shake blurs only one."""


def measure(image: Tensor, weights: Tensor) -> Quality:
    """Of ``image`` (N, 3, 2M, 2M), where ``weights`` (N, 1, M, M) says that the tongue is."""
    weights = weights / weights.sum((2, 3), keepdim=True).clamp(min=1e-3)

    def mean(values: Tensor) -> Tensor:
        return (values * weights).sum((1, 2, 3))

    # Not a convolution, which ONNX Runtime would pad to 16 channels.
    luma = (_LUMA @ image.flatten(2)).unflatten(2, image.shape[2:])
    halved = F.avg_pool2d(image, 2)
    red, green, blue = halved[:, :1], halved[:, 1:2], halved[:, 2:]
    largest = torch.maximum(torch.maximum(red, green), blue)
    smallest = torch.minimum(torch.minimum(red, green), blue)
    return Quality(
        brightness=mean(F.avg_pool2d(luma, 2)),
        clipped=mean((largest > 250).float()),
        chroma=mean(largest - smallest),
        redness=mean(red) / mean(blue).clamp(min=1),
        sharpness=_sharpness(luma, weights),
    )


def _sharpness(luma: Tensor, weights: Tensor) -> Tensor:
    """A ratio of energies, so that contrast and exposure cancel. A smooth ramp gives 1/9."""

    inner = weights[..., 3:-3, 3:-3]  # on the view's rim, padding would look like an edge

    def energy(response: Tensor) -> Tensor:
        return (response * inner * response).sum((2, 3))

    halved = F.avg_pool2d(luma, 2)
    fine = energy(F.conv2d(halved[..., 2:-2, 2:-2], _SECOND_DIFFERENCES))
    coarse = energy(F.conv2d(halved, _SECOND_DIFFERENCES, dilation=3))
    # A sensor's noise is as fine in a blurred photo as in a sharp one. A second difference has 6
    # times its variance, and halving leaves a quarter. Past the cap it is papillae, not noise.
    variance = energy(F.conv2d(luma[..., 6:-5, 6:-5], _NOISE, stride=2))
    noise = (6 / 4 * variance).clamp(max=_MOST_NOISE)
    return ((fine - noise).clamp(min=0) / (coarse - noise).clamp(min=1e-3)).amin(1).sqrt()


def choose(flag: Tensor, if_one: Tensor | float, if_zero: Tensor | float) -> Tensor:
    """``torch.where`` for a float ``flag``. Exact for whole numbers, as codes and pixels are."""
    return if_zero + flag * (if_one - if_zero)


def judge(quality: Quality, found: Tensor, size: Tensor) -> Tensor:
    """An ``Outcome``, as a float. ``size`` is the tongue's longer side in the photo's pixels.

    Where no tongue was ``found``, ``quality`` is of the whole view. A view that is all black, white
    or grey could hide one, so it gets the advice on light rather than "no tongue".
    """
    # The first that holds is given: bad light and few pixels would each look like blur too.
    faults = {
        Outcome.TOO_DARK: quality.brightness < choose(found, _DARKEST, _BLACK),
        Outcome.OVEREXPOSED: (quality.clipped * found > _MOST_CLIPPED)
        | (quality.brightness > _WHITE),
        Outcome.GREYSCALE: quality.chroma < choose(found, _LEAST_CHROMA, 0.5),
        # No tongue is blue. The network would take one, such as a BGR array shows, by its shape.
        Outcome.NO_TONGUE: quality.redness * found < _LEAST_REDNESS,
        Outcome.TOO_SMALL: size < _SMALLEST,
        Outcome.BLURRED: quality.sharpness < _LEAST_SHARPNESS,
    }
    # Each code gets its rank as a digit above it, so that the largest is the first that holds.
    ranked = [_BASE * (len(faults) - index) + code for index, code in enumerate(faults)]
    first = (torch.cat(list(faults.values())).float() * found.new_tensor(ranked)).amax(0, True)
    return first - _BASE * (first / _BASE).floor()
