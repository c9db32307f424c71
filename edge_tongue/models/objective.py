"""What the training loop needs to train any network, and how it optimizes it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn


class Objective(nn.Module):
    """A model with its training data and its loss. It is the module that DDP wraps."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model
        self.done, self.epochs_left = 0.0, 0
        """The share of the epochs that is done, and how many follow this one. Set by the loop."""

    def __len__(self) -> int:
        """The number of examples in an epoch."""
        raise NotImplementedError

    def batch(self, indices: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """The arguments of ``forward``. For a GPU, several threads call this at once."""
        raise NotImplementedError

    def forward(self, *batch: Tensor) -> Tensor:
        """The loss."""
        raise NotImplementedError

    def validate(self, model: nn.Module) -> tuple[float, float]:
        """The accuracy and the loss on the validation photos."""
        raise NotImplementedError

    def identity(self) -> object:
        """Its ``repr`` covers all the data. Training resumes only if that has not changed."""
        raise NotImplementedError

    @property
    def size(self) -> int:
        """The side of the images in this part of training."""
        raise NotImplementedError


def warm_cosine(done: float) -> float:
    return min(0.02 + done / 0.08, (1 + math.cos(math.pi * done)) / 2)


def adamw(weights: Iterable[nn.Parameter], rate: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW(weights, rate, weight_decay=0.05, fused=True)


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    optimizer: Callable[[Iterable[nn.Parameter], float], torch.optim.Optimizer] = adamw
    decay: Callable[[float], float] = warm_cosine
    """The share of the learning rate, from the share of training that is done."""
    averaging: float = 0.0
    """The span, as a share of training, of the moving average of the weights that is kept."""


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Where it is emulated it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
