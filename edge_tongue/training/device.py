"""Where training runs."""

import torch

from edge_tongue.runtime.errors import InputError


def pick_device(name: str = "auto") -> torch.device:
    """``auto`` takes CUDA or an Apple GPU if there is one."""
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.empty(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {name} cannot be used here. Try --device cpu.") from error


def memory_format(device: torch.device) -> torch.memory_format:
    """Channels last is faster, but on Apple GPUs it has given wrong BatchNorm gradients.

    See https://github.com/pytorch/pytorch/issues/175189.
    """
    return torch.contiguous_format if device.type == "mps" else torch.channels_last
