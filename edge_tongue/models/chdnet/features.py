"""CHDNet's feature extractor (Meng et al. 2017, doi 10.1155/2017/7452427).

The equation numbers are the paper's. docs/chdnet.md says which readings are this project's own.
"""

from contextlib import nullcontext

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edge_tongue.models.chdnet.config import SIZE, CHDNetConfig

SIGN_THRESHOLD = 1e-6
"""Flat background answers zero up to rounding, so a bare ``> 0`` would differ by runtime."""
_GRID = 4  # cells a side on the finest level of the pyramid
_TINY = 1e-12  # keeps an empty bin from being 0 / 0 when gamma is 0


class Extractor(nn.Module):
    """uint8 RGB (N, 32, 32, 3) to features (N, ``width``). The filters are set by training."""

    patterns: Tensor
    pyramid: Tensor
    neighbours: Tensor
    epsilon: Tensor
    gamma: Tensor

    def __init__(self, constants: CHDNetConfig) -> None:
        super().__init__()
        self.constants = c = constants
        self.stage1 = nn.Conv2d(3, c.maps, c.patch, padding=c.patch // 2, bias=False)
        self.stage2 = nn.Conv2d(1, c.bits, c.patch, padding=c.patch // 2, bias=False)
        self.requires_grad_(False)

        order = torch.arange(c.maps)
        tables = {
            "patterns": torch.arange(2**c.bits)[:, None] >> torch.arange(c.bits) & 1,
            "pyramid": torch.cat([_cells(n) for n in ((1, 2, 4) if c.multiscale else (4,))]),
            "neighbours": (order[:, None] - order).abs() <= c.window // 2,
            # Not scalars: the ONNX exporter takes adding one of 1e-8 or less for adding nothing.
            "epsilon": torch.full((SIZE, SIZE), c.epsilon),
            "gamma": torch.full((c.maps, 1), max(c.gamma, _TINY)),
        }
        for name, table in tables.items():
            self.register_buffer(name, table.float(), persistent=False)
        self.width = c.maps * len(self.pyramid) * 2**c.bits

    def image(self, crop: Tensor) -> Tensor:
        """The input of stage 1, (N, 3, 32, 32) in 0..1."""
        return crop.to(self.pyramid.dtype).permute(0, 3, 1, 2) / 255

    def maps(self, crop: Tensor) -> Tensor:
        """The input of stage 2, (N × maps, 1, 32, 32)."""
        c = self.constants
        maps = _convolve(self.stage1, self.image(crop)).reshape(-1, 1, SIZE, SIZE)
        if not c.nonlinear:
            return maps
        maps = maps.tanh()  # (2)
        magnitude = (maps * maps + self.epsilon).sqrt()
        return magnitude if c.a == 1 else c.a * magnitude + (1 - c.a) * F.softplus(maps)  # (3)

    def signs(self, crop: Tensor) -> Tensor:
        """Each pixel's word as 0s and 1s, lowest bit first: (N × maps, bits, 32, 32). (8)"""
        responses = _convolve(self.stage2, self.maps(crop))
        return (responses > SIGN_THRESHOLD).to(responses.dtype)

    def histograms(self, signs: Tensor) -> Tensor:
        """How often each word occurs in each cell of the pyramid: (N, maps, cells × words). (9)

        TensorRT 8 ignores a scatter's reduction, and a one-hot over all words is slow. So each
        half of a word gets a one-hot, and the product of the two counts the pairs of halves.
        """
        c, side = self.constants, SIZE // _GRID
        cells = signs.reshape(-1, c.bits, _GRID, side, _GRID, side).permute(0, 2, 4, 1, 3, 5)
        cells = cells.reshape(-1, c.bits, side * side)
        low, high = cells[:, : c.bits // 2], cells[:, c.bits // 2 :]
        counts = self._one_hot(high) @ self._one_hot(low).transpose(1, 2)
        counts = self.pyramid @ counts.reshape(-1, _GRID * _GRID, 2**c.bits)
        return counts.reshape(-1, c.maps, self.width // c.maps)

    def forward(self, crop: Tensor) -> Tensor:
        c = self.constants
        features = self.histograms(self.signs(crop))
        if c.dispersal:  # (10)
            features = features * (c.sigma / (features * features).sum(2, keepdim=True).sqrt())
        if c.normalization:  # (11), with exp and log because ONNX Runtime's Pow is slow
            energy = (c.alpha * self.neighbours) @ (features * features)
            features = features * (-c.beta * (energy + self.gamma).log()).exp()
        return features.flatten(1)

    def _one_hot(self, bits: Tensor) -> Tensor:
        """(cells, B, pixels) to (cells, 2^B, pixels): 1 less the bits that differ, cut at 0."""
        patterns = self.patterns[: 2 ** bits.shape[1], : bits.shape[1]]
        return ((2 * patterns - 1) @ bits + (1 - patterns.sum(1, keepdim=True))).relu()


def _cells(side: int) -> Tensor:
    """(side², 16): which of the finest cells each cell of a side × side grid covers."""
    rows = torch.eye(side).repeat_interleave(_GRID // side, 1)
    return torch.kron(rows, rows)


def _convolve(stage: nn.Conv2d, maps: Tensor) -> Tensor:
    # cuDNN's default, TF32, rounds far above the sign threshold.
    exact = torch.backends.cudnn.flags(enabled=False) if maps.is_cuda else nullcontext()
    with exact:
        return stage(maps)
