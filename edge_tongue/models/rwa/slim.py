"""The backbone of the students that 0.2.0 stored: a ResNet with one block in each stage."""

from collections.abc import Sequence
from itertools import pairwise

from timm.models import FeatureInfo
from timm.models.resnet import BasicBlock, downsample_conv
from torch import Tensor, nn


class SlimResNet(nn.Module):
    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, widths[0], 7, stride=2, padding=3, bias=False)
        self.bn1 = nn.BatchNorm2d(widths[0])
        self.maxpool = nn.MaxPool2d(3, stride=2, padding=1)
        self.layer1 = nn.Sequential(BasicBlock(widths[0], widths[0]))
        self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(BasicBlock(*pair, 2, downsample_conv(*pair, kernel_size=1, stride=2)))
            for pair in pairwise(widths)
        )
        stages = [
            {"num_chs": width, "reduction": 4 << stage, "module": f"layer{stage + 1}"}
            for stage, width in enumerate(widths)
        ]
        self.feature_info = FeatureInfo(stages, tuple(range(len(stages))))

    def forward(self, image: Tensor) -> list[Tensor]:
        """(N, 3, S, S) to the four stages' maps."""
        maps = [self.maxpool(self.bn1(self.conv1(image))).relu()]
        for stage in (self.layer1, self.layer2, self.layer3, self.layer4):
            maps.append(stage(maps[-1]))
        return maps[1:]
