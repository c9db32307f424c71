"""A whole model in one file: a linear head on the crop's colours."""

from dataclasses import dataclass

import torch.nn.functional as F

from edge_tongue.models.config import NetworkConfig
from edge_tongue.models.network import Network
from edge_tongue.options import COUNT, option


@dataclass(frozen=True)
class ToyConfig(NetworkConfig):
    """Train a linear model of colour."""

    grid: int = option(4, "How many cells each side of the crop has.", COUNT)


class Toy(Network):
    def __init__(self, config, tasks):
        super().__init__(config, tasks)
        self.add_head(3 * config.grid**2)

    def features(self, crop):
        image = crop.float().permute(0, 3, 1, 2)
        cells = F.avg_pool2d(image, self.config.size // self.config.grid)
        return (cells - cells.mean(1, keepdim=True)).flatten(1) / 32, {}
