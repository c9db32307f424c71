"""The locator's two networks: a detector for the whole photo, and a segmenter for a close view.

Both are stacks of dense 3×3 convolutions behind a stride-4 stem. Depthwise convolutions need fewer
multiply-adds, but run more slowly in INT8, and far more slowly in WebAssembly.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edge_tongue.runtime.outcomes import Outcome

VIEW = 128
MASK = VIEW // 2
GRID = VIEW // 8
"""The detector gives a score and a box for each of GRID × GRID cells."""
FAULTS = (
    Outcome.OVEREXPOSED,
    Outcome.SWAPPED_CHANNELS,
    Outcome.NOT_UPRIGHT,
    Outcome.INCOMPLETE,
    Outcome.SIDEWAYS,
    Outcome.NOISY,
    Outcome.BLURRED,
)
"""The faults that are learned, in the order of their logits."""

_FEATURES = 192


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _UNet(nn.Module):
    """An encoder with strides 4, 8, 16 and 32, and a decoder that adds its maps back in."""

    def __init__(self, widths: Sequence[int], depths: Sequence[int], decoder: Sequence[int]):
        super().__init__()
        firsts = [_conv(3, widths[0], 4, 4), *(_conv(a, b, 3, 2) for a, b in pairwise(widths))]
        self.stages = nn.ModuleList(
            nn.Sequential(first, *(_conv(width, width) for _ in range(depth)))
            for first, width, depth in zip(firsts, widths, depths, strict=True)
        )
        self.top = _conv(widths[-1], decoder[0], 1)
        self.decoder = nn.ModuleList(_conv(a, b) for a, b in pairwise(decoder))

    def forward(self, view: Tensor) -> tuple[Tensor, Tensor]:
        """RGB from 0 to 255 (N, VIEW, VIEW, 3) to the decoder's map and the encoder's last."""
        # The cast comes first, because TensorRT cannot transpose uint8. The stem's batch
        # normalization sets the scale, so INT8 can read the pixels' own 256 levels.
        x = (view.float() - 128).permute(0, 3, 1, 2)
        if x.is_mps:  # see training.device.memory_format
            x = x.contiguous()
        maps = []
        for stage in self.stages:
            maps.append(x := stage(x))
        deepest = maps.pop()
        x = self.top(deepest)
        for conv in self.decoder:
            x = conv(F.interpolate(x, scale_factor=2.0) + maps.pop())
        return x, deepest


class Detector(nn.Module):
    """Proposes tongues in a view of the whole photo."""

    def __init__(self) -> None:
        super().__init__()
        self.body = _UNet((24, 32, 64, 96), (1, 2, 1, 1), (64, 32, 32))
        self.head = nn.Conv2d(32, 5, 1)
        # Nearly every cell is empty, and a tongue is a few cells wide.
        self.head.bias.data = torch.tensor([-4.0, 0.0, 0.0, -1.0, -1.0])

    def forward(self, view: Tensor) -> dict[str, Tensor]:
        """``cells`` (N, 5, GRID, GRID): a logit, and the box that ``boxes.decode`` reads."""
        return {"cells": self.head(self.body(view)[0]).float()}


class Segmenter(nn.Module):
    """Outlines the tongue in the middle of a close view, and describes the view for ``Judge``."""

    def __init__(self) -> None:
        super().__init__()
        self.body = _UNet((32, 48, 80, 128), (1, 1, 2, 2), (80, 48, 32, 16))
        self.mask = nn.Conv2d(16, 4, 3, padding=1)
        self.features = _conv(128, _FEATURES, 1)

    def forward(self, view: Tensor) -> dict[str, Tensor]:
        """``logits`` (N, 1, MASK, MASK) are the mask's, and ``features`` is (N, features)."""
        x, deepest = self.body(view)
        mask = F.pixel_shuffle(self.mask(x).float(), 2)
        return {"logits": mask, "features": self.features(deepest).float().mean((2, 3))}


class Judge(nn.Module):
    """Says whether a close view shows a tongue, and which of ``FAULTS`` it has."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(_FEATURES + 1, 64)
        self.logits = nn.Linear(64, 1 + len(FAULTS))

    def forward(self, features: Tensor, aspect: Tensor) -> Tensor:
        """The logits (N, 1 + faults), presence first.

        ``aspect`` (N, 1) is the window's width over its height. A view is stretched to a square,
        so without it half of a tongue could pass for a whole one.
        """
        return self.logits(self.hidden(torch.cat([features, 3 * aspect.log()], 1)).relu())


class LocatorNet(nn.Module):
    """All the weights of a locator."""

    def __init__(self) -> None:
        super().__init__()
        self.detector, self.segmenter, self.judge = Detector(), Segmenter(), Judge()
