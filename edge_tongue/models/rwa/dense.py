"""The students' backbone: plain 3 × 3 convolutions behind a stem of stride 4.

Dense convolutions keep integer kernels busy on every runtime, which depthwise ones do not.
"""

from collections.abc import Sequence

from timm.models import FeatureInfo
from torch import Tensor, nn


def _convolution(inputs: int, outputs: int, kernel: int, stride: int, padding: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class DenseBackbone(nn.Module):
    def __init__(self, widths: Sequence[int], depths: Sequence[int]) -> None:
        """Each of the four stages reduces the map, and then has ``depths`` more convolutions."""
        super().__init__()
        self.stages = nn.ModuleList()
        for stage, (width, depth) in enumerate(zip(widths, depths, strict=True)):
            first = (
                _convolution(widths[stage - 1], width, 3, 2, 1)
                if stage
                else _convolution(3, width, 4, 4, 0)
            )
            self.stages.append(
                nn.Sequential(first, *(_convolution(width, width, 3, 1, 1) for _ in range(depth)))
            )
        stages = [
            {"num_chs": w, "reduction": 4 << n, "module": str(n)} for n, w in enumerate(widths)
        ]
        self.feature_info = FeatureInfo(stages, tuple(range(len(stages))))

    def forward(self, image: Tensor) -> list[Tensor]:
        """(N, 3, S, S) to the four stages' maps."""
        maps = [image]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[1:]
