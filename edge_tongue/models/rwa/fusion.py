"""Reshape fusion (Wen et al. 2024, section 5)."""

from torch import Tensor, nn

_LARGEST_GRID = 8


class ReshapeFusion(nn.Module):
    """Gates a feature vector by a 3x3 convolution over the same values laid out as K maps.

    The paper leaves the layout open. This takes the largest square grid, up to 8x8, that divides
    the length, which for ResNet18's 960 values gives the paper's parameter count.
    """

    def __init__(self, features: int) -> None:
        super().__init__()
        side = max(n for n in range(1, _LARGEST_GRID + 1) if features % (n * n) == 0)
        maps = features // (side * side)
        self.layout = (maps, side, side)
        self.relate = nn.Conv2d(maps, maps, 3, padding=1)

    def forward(self, features: Tensor) -> Tensor:
        """(N, C) to (N, C)."""
        mask = self.relate(features.reshape(-1, *self.layout))  # (10), (11)
        return features * mask.flatten(1).sigmoid()  # (12), (13)
