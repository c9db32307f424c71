"""The locator's network: the front of MobileNetV4-small under a light feature pyramid."""

from __future__ import annotations

from typing import NamedTuple

import timm
import torch
import torch.nn.functional as F
from torch import Tensor, nn

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
VIEW = 160
MASK = VIEW // 2


class Logits(NamedTuple):
    mask: Tensor
    """(N, 1, MASK, MASK)."""
    presence: Tensor
    """(N,): whether the view shows a tongue at all."""


def _conv(inputs: int, outputs: int, kernel: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class LocatorNet(nn.Module):
    def __init__(self, backbone: nn.Module | None = None) -> None:
        """``backbone`` is timm's ``BACKBONE`` with weights in it; by default it starts random."""
        super().__init__()
        backbone = backbone or timm.create_model(BACKBONE, features_only=True)
        stem = nn.Sequential(backbone.conv_stem, backbone.bn1, backbone.act1, backbone.blocks[0])
        # Strides 4 to 32. The rest of the last stage would more than double the file.
        self.stages = nn.ModuleList([stem, *backbone.blocks[1:3], backbone.blocks[3][:2]])
        self.top = _conv(128, 128)
        self.context = nn.Conv2d(128, 128, 1)
        self.narrow = nn.ModuleList([_conv(128, 48), _conv(48, 32, 3), _conv(32, 16, 3)])
        self.lateral = nn.ModuleList([_conv(96, 48), _conv(64, 32), _conv(32, 16)])
        self.mask = nn.Sequential(_conv(16, 16, 3), nn.Conv2d(16, 1, 1))
        self.presence = nn.Linear(128, 1)
        # Bilinear upsampling as a matrix: ONNX Runtime would pad a Resize's one channel to 16.
        doubling = F.interpolate(torch.eye(MASK // 2)[None], scale_factor=2.0, mode="linear")[0]
        self.register_buffer("doubling", doubling, persistent=False)

    def forward(self, image: Tensor) -> Logits:
        """``image`` is RGB from 0 to 255, float (N, 3, VIEW, VIEW)."""
        # Exposure is divided out, so that a tongue in the dark is found and then called too dark.
        level = ((image * image).mean((1, 2, 3), keepdim=True) + 4).sqrt()
        x = (image * (2.2 / level) - 2).clamp(max=4)
        if x.is_mps:  # see training.device.memory_format
            x = x.contiguous()
        maps = []
        for stage in self.stages:
            x = stage(x)
            maps.append(x)

        x = self.top(maps.pop())
        strongest = x.amax((2, 3), keepdim=True)
        x = x + self.context(strongest)
        for narrow, lateral in zip(self.narrow, self.lateral, strict=True):
            x = F.interpolate(narrow(x), scale_factor=2.0) + lateral(maps.pop())
        coarse = self.mask(x).float()
        with torch.autocast(image.device.type, enabled=False):
            mask = self.doubling.T @ coarse @ self.doubling
        return Logits(mask, self.presence(strongest.flatten(1)).float().flatten())


def to_image(view: Tensor) -> Tensor:
    """uint8 (N, S, S, 3) to float (N, 3, S, S). The cast is first: TensorRT cannot move uint8."""
    return view.to(torch.float32).permute(0, 3, 1, 2)
