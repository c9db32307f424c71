"""What a GPU would be given, checked on the CPU."""

import timm
import torch

from edge_tongue.training.device import memory_format
from edge_tongue.training.distributed import Processes


def test_synchronized_normalization_keeps_timms_activations():
    network, image = timm.create_model("mobilenetv3_small_100").eval(), torch.randn(1, 3, 64, 64)
    before = network(image)
    Processes(torch.device("cuda"), size=2).synchronize_norms(network)
    assert not any(isinstance(module, torch.nn.BatchNorm2d) for module in network.modules())
    assert torch.equal(network.eval()(image), before)


def test_apple_gpus_get_the_contiguous_layout():
    assert memory_format(torch.device("mps")) == torch.contiguous_format
    assert memory_format(torch.device("cuda")) == torch.channels_last
