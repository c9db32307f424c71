"""RWA exactly as its paper's equations read, with nothing folded.

This is what a user without edge-tongue would deploy, so it is the benchmarks' baseline. It is also
the oracle that the product's folded form is tested against. It borrows an RWA's weights.
"""

import pywt
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edge_tongue.models.rwa.network import RWA
from edge_tongue.models.rwa.wavelet import WaveletAttention


def haar_dwt(x: Tensor) -> list[Tensor]:
    """Equation 1: (N, C, H, W) to the bands LL, LH, HL and HH, each (N, C, H/2, W/2)."""
    haar = pywt.Wavelet("haar")
    low, high = (x.new_tensor(taps[::-1]) for taps in (haar.dec_lo, haar.dec_hi))
    channels = x.shape[1]
    return [
        F.conv2d(x, torch.outer(down, across).repeat(channels, 1, 1, 1), stride=2, groups=channels)
        for down, across in [(low, low), (high, low), (low, high), (high, high)]
    ]


def attend(block: WaveletAttention, x: Tensor, dwt=haar_dwt) -> Tensor:
    """Equation 16: (N, C, H, W) to (N, out channels, H/2, W/2)."""
    bands = dwt(x)
    kernels, biases = block.spatial.weight.split(1), block.spatial.bias.split(1)
    masks = [
        F.conv2d(band.mean(1, keepdim=True), kernel, bias, padding=1)  # (6)
        for band, kernel, bias in zip(bands, kernels, biases, strict=True)
    ]
    masks = torch.cat(masks, 1).softmax(1).split(1, 1)  # (7)
    masked = torch.cat(
        [mask * band for mask, band in zip(masks, bands, strict=True)], 1
    )  # (4), (5)
    return F.conv2d(masked, block.project.weight[..., None, None], block.project.bias)


class LiteralRWA(nn.Module):
    def __init__(self, rwa: RWA) -> None:
        super().__init__()
        self.rwa = rwa

    def forward(self, crop: Tensor) -> dict[str, Tensor]:
        rwa = self.rwa
        # Row by row: ONNX Runtime is slow to broadcast over a last axis of three.
        mean, std = (value.flatten().repeat(crop.shape[2]) for value in (rwa.mean, rwa.std))
        image = ((crop.flatten(2).to(mean.dtype) - mean) / std).view(crop.shape)
        x = rwa.backbone(image.permute(0, 3, 1, 2))  # (14), (15)
        levels = [x[0].mean((2, 3))]  # (17)
        levels += [
            (attend(rwa.attention[i], x[i]) + x[i + 1]).mean((2, 3)) for i in range(3)
        ]  # (18)
        features = torch.cat(levels, 1)  # (8)
        reshaped = features.view(len(crop), *rwa.fusion.layout)  # (10)
        mask = rwa.fusion.relate(reshaped).reshape(len(crop), -1)  # (11), (12)
        attributes = rwa.head(features * mask.sigmoid())  # (13), (20)
        logits = attributes @ rwa.matrix.T  # (24)
        return {"probabilities": (logits / rwa.temperature).softmax(1), "attributes": attributes}
