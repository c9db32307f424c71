"""Wavelet attention (Wen et al. 2024, section 4), folded so that the bands are never built.

RWA uses only the pooled output of the block. With D_b the linear map to band b:

* the mean over channels commutes with D_b, so the masks M_b come from one single-channel map;
* GAP(M_b * D_b X) is the inner product of X with D_b^T M_b, over the band's size;
* the 1x1 convolution commutes with GAP, and becomes a linear layer on the same weights.
"""

from functools import cache

import numpy as np
import pywt
from torch import Tensor, nn

_BANDS = 4  # LL, LH, HL and HH, in the order of pywt.dwt2


@cache
def _analysis(wavelet: str, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The low- and high-pass halves of a 1-D DWT as matrices, each (length / 2, length)."""
    low, high = pywt.dwt(np.eye(length, dtype=np.float32), wavelet, "periodization", axis=0)
    return low, high


def band_matrices(wavelet: str, like: Tensor) -> tuple[Tensor, Tensor]:
    """Rows (4, H/2, H) and columns (4, W/2, W) with band b of X equal to rows[b] X columns[b]^T."""
    row_low, row_high = _analysis(wavelet, like.shape[-2])
    column_low, column_high = _analysis(wavelet, like.shape[-1])
    rows = np.stack([row_low, row_high, row_low, row_high])
    columns = np.stack([column_low, column_low, column_high, column_high])
    return like.new_tensor(rows), like.new_tensor(columns)


class WaveletAttention(nn.Module):
    """GAP(conv1x1(WA(X))), equations 1 to 7 and 16."""

    def __init__(self, channels: int, out_channels: int, wavelet: str = "haar") -> None:
        super().__init__()
        self.wavelet = wavelet
        self.spatial = nn.Conv2d(_BANDS, _BANDS, 3, padding=1, groups=_BANDS)
        self.project = nn.Linear(_BANDS * channels, out_channels)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """(N, C, H, W) to features (N, out_channels) and the masks (N, 4, H/2, W/2)."""
        height, width = x.shape[-2:]
        rows, columns = band_matrices(self.wavelet, x)
        # Channels last is how both the training layout and the INT8 kernels hold the map.
        pixels = x.permute(0, 2, 3, 1).flatten(1, 2)  # (N, HW, C)
        mean = pixels.mean(2).reshape(-1, 1, height, width)
        bands = rows @ mean @ columns.mT  # (1)
        masks = self.spatial(bands).softmax(1)  # (6), (7)
        # Dividing first keeps the sum over positions inside FP16's range.
        weights = (rows.mT / (height * width / 4)) @ masks @ columns
        pooled = weights.flatten(2) @ pixels  # (4), (5) and GAP: (N, 4, C)
        return self.project(pooled.flatten(1)), masks
