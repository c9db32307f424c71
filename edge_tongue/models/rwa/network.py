"""RWA, the reshaped wavelet attention network (Wen et al. 2024, doi 10.1007/s44196-024-00402-1)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import pywt
import timm
import torch
from torch import Tensor, nn

from edge_tongue.models.network import Network
from edge_tongue.models.rwa.backbone import STAGES, create_backbone, fixed_size
from edge_tongue.models.rwa.config import RWAConfig
from edge_tongue.models.rwa.dense import DenseBackbone
from edge_tongue.models.rwa.fusion import ReshapeFusion
from edge_tongue.models.rwa.slim import SlimResNet
from edge_tongue.models.rwa.wavelet import WaveletAttention
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.task import Task


class RWA(Network):
    """Equations 14 to 19. With its three parts off it is the backbone and a linear head."""

    config: RWAConfig
    mean: Tensor
    std: Tensor

    def __init__(
        self, config: RWAConfig, tasks: Sequence[Task], backbone: nn.Module | None = None
    ) -> None:
        """``backbone`` is ``config.backbone`` with weights in it; by default it starts random."""
        super().__init__(config, tasks)
        self.fixed_size = bool(fixed_size(config.backbone))
        if config.widths:
            dense = config.backbone == "dense"
            backbone = (
                DenseBackbone(config.widths, config.depths) if dense else SlimResNet(config.widths)
            )
        self.backbone = backbone or timm.create_model(
            config.backbone, features_only=True, out_indices=STAGES
        )
        widths = self.backbone.feature_info.channels()
        blocks = pairwise(widths) if config.wavelet_attention else ()
        self.attention = nn.ModuleList(WaveletAttention(*pair, config.wavelet) for pair in blocks)
        self.multilevel = config.wavelet_attention or config.reshape_fusion
        features = sum(widths) if self.multilevel else widths[-1]
        self.fusion = ReshapeFusion(features) if config.reshape_fusion else nn.Identity()
        self.add_head(features)

        statistics = timm.data.resolve_model_data_config(self.backbone)
        self.register_buffer("mean", 255 * torch.tensor(statistics["mean"]).view(3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(statistics["std"]).view(3, 1, 1))

    @classmethod
    def create(cls, config: RWAConfig, tasks: Sequence[Task]) -> Self:
        if config.wavelet not in pywt.wavelist(kind="discrete"):
            raise InputError(
                f"There is no discrete wavelet {config.wavelet}. Try haar, db2 or sym4."
            )
        pretrained = config.recipe != "paper" and not config.from_scratch
        backbone = create_backbone(config.backbone, pretrained, config.weights)
        if (size := fixed_size(config.backbone)) not in (None, config.size):
            raise InputError(f"{config.backbone} takes only --size {size}.")
        return cls(config, tasks, backbone)

    def stages(self, crop: Tensor) -> list[Tensor]:
        """uint8 RGB (N, S, S, 3) to the maps X2 to X5, each (N, C, H, W). (14), (15)"""
        image = (crop.to(self.mean.dtype).permute(0, 3, 1, 2) - self.mean) / self.std
        # The permutation leaves it channels last: see training.device.memory_format.
        maps = self.backbone(image.contiguous() if image.is_mps else image)
        if getattr(self.backbone, "output_fmt", None) == "NHWC":
            return [x.permute(0, 3, 1, 2) for x in maps]
        return list(maps)

    def features(self, crop: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        maps = self.stages(crop)
        levels = [x.mean((2, 3)) for x in (maps if self.multilevel else maps[-1:])]  # (17)
        masks = []
        for level, block in enumerate(self.attention):
            attended, mask = block(maps[level])  # (16)
            levels[level + 1] = levels[level + 1] + attended  # (18)
            masks.append(mask)
        features = self.fusion(torch.cat(levels, 1))  # (19)
        return features, {"attention": masks[0]} if masks else {}
