"""The processes that train one model together: those that torchrun started, or just this one."""

import atexit
import hashlib
import logging
import os
from dataclasses import dataclass
from datetime import timedelta

import torch
import torch.distributed as dist
from timm.layers import convert_sync_batchnorm
from torch import Tensor, nn

from edge_tongue.training.device import pick_device

# A machine that has its photos cached waits for one that has not. NCCL would allow ten minutes.
_PATIENCE = timedelta(hours=6)


@dataclass(frozen=True)
class Processes:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Only the leader writes files, so the machines need share no disk."""
        return self.rank == 0

    def synchronize_norms(self, module: nn.Module) -> None:
        """Share batch normalization's statistics among the GPUs. PyTorch cannot on a CPU."""
        if self.size > 1 and self.device.type == "cuda":
            # PyTorch's own converter drops the activation inside timm's BatchNormAct2d.
            convert_sync_batchnorm(module)

    def parallel(self, module: nn.Module) -> nn.Module:
        """``module``, with its gradients averaged over the processes."""
        if self.size == 1:
            return module
        return nn.parallel.DistributedDataParallel(module)

    def mean(self, value: Tensor) -> float:
        if self.size > 1:
            dist.all_reduce(value)
        return value.item() / self.size

    def agrees_on(self, facts: object) -> bool:
        """Whether every process passed the same. They all get the same answer."""
        digest = hashlib.sha256(ascii(facts).encode()).digest()  # labels stay off the network
        differs = float(self.broadcast(digest) != digest)
        return not self.mean(torch.tensor(differs, device=self.device))

    def broadcast(self, content: bytes) -> bytes:
        """What the leader passed."""
        if self.size == 1:
            return content
        length = torch.tensor(len(content), device=self.device)
        dist.broadcast(length, 0)
        # One byte more, as a buffer cannot be empty.
        padded = bytearray(content if self.is_main else int(length)) + b"\0"
        data = torch.frombuffer(padded, dtype=torch.uint8).to(self.device)
        dist.broadcast(data, 0)
        return data[:-1].cpu().numpy().tobytes()


def join_processes(device: str) -> Processes:
    """Under torchrun, each process takes the GPU of its local rank, and only rank 0 logs."""
    chosen = pick_device(device)
    if not dist.is_available() or not dist.is_torchelastic_launched():
        return Processes(chosen)
    if chosen.type == "cuda":
        chosen = pick_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(chosen)
    else:
        chosen = torch.device("cpu")
    if not dist.is_initialized():  # a program may train several runs, or have joined already
        dist.init_process_group(dist.get_default_backend_for_device(chosen), timeout=_PATIENCE)
        atexit.register(dist.destroy_process_group)
    processes = Processes(chosen, dist.get_rank(), dist.get_world_size())
    if not processes.is_main:
        logging.getLogger("edge_tongue").setLevel(logging.ERROR)
    return processes
