"""RWA, the reshaped wavelet attention network (Wen et al. 2024, doi 10.1007/s44196-024-00402-1)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import timm
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edge_tongue.models.classifier import Classifier
from edge_tongue.models.rwa.fusion import ReshapeFusion
from edge_tongue.models.rwa.slim import SlimResNet
from edge_tongue.models.rwa.wavelet import WaveletAttention

STAGES = (-4, -3, -2, -1)


@dataclass(frozen=True)
class RWAConfig:
    """The shape of an RWA. With its three parts off it is the backbone and a linear head."""

    classes: int = 9
    attributes: int = 15
    """0 switches the attribute head off: the head then scores the classes directly."""
    backbone: str = "resnet18.tv_in1k"
    wavelet_attention: bool = True
    reshape_fusion: bool = True
    wavelet: str = "haar"
    widths: Sequence[int] = ()
    """A student's channels in each stage. Its backbone is then a ``SlimResNet``, not timm's."""


class Scores(NamedTuple):
    logits: Tensor
    """(N, classes), before the temperature."""
    attributes: Tensor | None
    """(N, attributes)."""
    attention: Tensor | None
    """(N, 4, h, w): the masks of the first, finest attention block."""


class RWA(Classifier):
    """Equations 14 to 24. ``matrix`` and ``temperature`` are set by training, and saved."""

    Config = RWAConfig
    config: RWAConfig
    mean: Tensor
    std: Tensor
    matrix: Tensor
    temperature: Tensor

    def __init__(self, config: RWAConfig, backbone: nn.Module | None = None) -> None:
        """``backbone`` is ``config.backbone`` with weights in it; by default it starts random."""
        super().__init__()
        self.config = config
        if config.widths:
            backbone = SlimResNet(config.widths)
        self.backbone = backbone or timm.create_model(
            config.backbone, features_only=True, out_indices=STAGES
        )
        widths = self.backbone.feature_info.channels()
        blocks = pairwise(widths) if config.wavelet_attention else ()
        self.attention = nn.ModuleList(WaveletAttention(*pair, config.wavelet) for pair in blocks)
        self.multilevel = config.wavelet_attention or config.reshape_fusion
        features = sum(widths) if self.multilevel else widths[-1]
        self.fusion = ReshapeFusion(features) if config.reshape_fusion else nn.Identity()
        self.head = nn.Linear(features, config.attributes or config.classes)

        statistics = timm.data.resolve_model_data_config(self.backbone)
        self.register_buffer("mean", 255 * torch.tensor(statistics["mean"]).view(3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(statistics["std"]).view(3, 1, 1))
        self.register_buffer("matrix", torch.eye(config.classes, self.head.out_features))
        self.register_buffer("temperature", torch.ones(()))

    def stages(self, crop: Tensor) -> list[Tensor]:
        """uint8 RGB (N, S, S, 3) to the maps X2 to X5, each (N, C, H, W). (14), (15)"""
        image = (crop.to(self.mean.dtype).permute(0, 3, 1, 2) - self.mean) / self.std
        # The permutation leaves it channels last: see training.device.memory_format.
        maps = self.backbone(image.contiguous() if image.is_mps else image)
        if getattr(self.backbone, "output_fmt", None) == "NHWC":
            return [x.permute(0, 3, 1, 2) for x in maps]
        return list(maps)

    def score(self, crop: Tensor) -> Scores:
        """uint8 RGB (N, S, S, 3), S a multiple of 32, to the values that the losses need."""
        maps = self.stages(crop)
        levels = [x.mean((2, 3)) for x in (maps if self.multilevel else maps[-1:])]  # (17)
        masks = []
        for level, block in enumerate(self.attention):
            attended, mask = block(maps[level])  # (16)
            levels[level + 1] = levels[level + 1] + attended  # (18)
            masks.append(mask)
        features = self.fusion(torch.cat(levels, 1))  # (19)
        # Attributes lie in 0..1, where bfloat16's steps are too coarse to rank classes.
        with torch.autocast(crop.device.type, enabled=False):
            head = self.head(features.to(self.matrix.dtype))  # (20)
            attributes = head if self.config.attributes else None
            logits = head if attributes is None else attributes @ self.matrix.T  # (24)
        return Scores(logits, attributes, masks[0] if masks else None)

    def loss(self, scores: Scores, labels: Tensor) -> Tensor:
        """Cross-entropy plus the squared distance to the true class's attribute row. (27)"""
        loss = F.cross_entropy(scores.logits, labels)  # (25)
        if scores.attributes is not None:
            loss = loss + (scores.attributes - self.matrix[labels]).square().sum(1).mean()  # (26)
        return loss

    @torch.no_grad()
    def start_from_prior(self, labels: Tensor) -> None:
        """Make the head answer the labels' mean, so its first errors do not wreck the backbone."""
        self.head.weight.zero_()
        self.head.bias.copy_(self.matrix[labels].mean(0))

    def forward(self, crop: Tensor) -> dict[str, Tensor]:
        logits, attributes, attention = self.score(crop)
        outputs = {
            "probabilities": (logits / self.temperature).softmax(1),  # (21)
            "attributes": attributes,
            "attention": attention,
        }
        return {name: value for name, value in outputs.items() if value is not None}
