"""RWA's settings."""

from collections.abc import Sequence
from dataclasses import dataclass

from edge_tongue.models.config import NetworkConfig
from edge_tongue.options import FILE, option


@dataclass(frozen=True)
class RWAConfig(NetworkConfig):
    """Train RWA, for the nine constitutions or any other classes."""

    backbone: str = option("resnet18.tv_in1k", "A timm model with four stages.")
    weights: str | None = option(None, "A file of the backbone's weights, for offline use.", FILE)
    from_scratch: bool = option(False, "Start from random weights.", flag="--from-scratch")
    wavelet: str = option("haar", "A discrete wavelet of PyWavelets.")
    wavelet_attention: bool = option(True, "Wavelet attention on the first three stages.")
    reshape_fusion: bool = option(True, "Reshape fusion of the pooled features.")
    attribute_head: bool = option(True, "Score the classes through their attributes.")
    widths: Sequence[int] = ()
    """A student's channels in each stage. Its backbone is then a ``SlimResNet``, not timm's."""

    @property
    def has_attributes(self) -> bool:
        return self.attribute_head
