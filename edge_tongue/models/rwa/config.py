"""RWA's settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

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
    plain: bool = option(
        False, "The baseline: the backbone alone, with those three parts off.", flag="--plain"
    )
    widths: Sequence[int] = ()
    """A student's channels in each stage. Its backbone is then ``dense`` or ``slim``."""
    depths: Sequence[int] = ()

    @classmethod
    def of(cls, **values: Any) -> Self:
        parts = ("wavelet_attention", "reshape_fusion", "attribute_head")
        return super().of(**values | dict.fromkeys(parts if values.get("plain") else (), False))

    @property
    def has_attributes(self) -> bool:
        return self.attribute_head
