"""Training as it stands after an epoch, and the file from which the same command goes on."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.output import write_atomically
from edge_tongue.training.distributed import Processes

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Epoch:
    size: int
    train_loss: float
    val_accuracy: float
    val_loss: float
    seconds: float


@dataclass
class Progress:
    """All that one epoch hands to the next. Each epoch seeds its own random numbers."""

    modules: nn.ModuleDict
    optimizer: torch.optim.Optimizer
    history: list[Epoch] = field(default_factory=list)

    def to_bytes(self) -> bytes:
        history = json.dumps([asdict(epoch) for epoch in self.history]).encode()
        tensors = {
            f"optimizer.{index}.{name}": value
            for index, state in self.optimizer.state_dict()["state"].items()
            for name, value in state.items()
            if isinstance(value, Tensor)  # the rest follows from the weights' shapes
        }
        tensors |= self.modules.state_dict()
        tensors["history"] = torch.frombuffer(bytearray(history), dtype=torch.uint8)
        return safetensors.torch.save({name: t.contiguous() for name, t in tensors.items()})

    def restore(self, content: bytes) -> None:
        tensors = safetensors.torch.load(content)
        self.history = [Epoch(**e) for e in json.loads(tensors.pop("history").numpy().tobytes())]
        weights = [weight for group in self.optimizer.param_groups for weight in group["params"]]
        state: dict[int, dict[str, Tensor]] = {}
        for key in [key for key in tensors if key.startswith("optimizer.")]:
            _, index, name = key.split(".")
            value, weight = tensors.pop(key), weights[int(index)]
            if value.shape == weight.shape:  # fused optimizers assume the weight's memory layout
                value = torch.empty_like(weight).copy_(value)
            state.setdefault(int(index), {})[name] = value
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        self.modules.load_state_dict(tensors)


class Checkpoints:
    """A hidden folder beside the run ``out``, with a file for each training that was begun for it.

    A file is named for all that its training depends on, so a changed command or photo starts
    afresh, and costs the earlier command nothing.
    """

    def __init__(self, out: Path, processes: Processes) -> None:
        out = out.resolve()
        self.folder, self.processes = out.with_name(f".{out.name}.resume"), processes

    def file_for(self, settings: object, content: Iterable[np.ndarray]) -> Path:
        digest = hashlib.sha256(repr(settings).encode())
        for array in content:
            digest.update(array.tobytes())
        return self.folder / f"{digest.hexdigest()[:32]}.safetensors"

    def resume(self, file: Path, progress: Progress) -> None:
        found = self.processes.is_main and file.is_file()
        if content := self.processes.broadcast(file.read_bytes() if found else b""):
            try:
                progress.restore(content)
            except SafetensorError as error:
                raise InputError(
                    f"{file} is damaged. Delete it to train from the start."
                ) from error
            log.info("Resuming after epoch %d.", len(progress.history))

    def save(self, file: Path, progress: Progress) -> None:
        if self.processes.is_main:
            self.keep(file, progress.to_bytes())

    def keep(self, file: Path, content: bytes) -> None:
        try:
            try:
                write_atomically(file, content, private=True)
            except FileNotFoundError:  # a command that finished first has just removed the folder
                write_atomically(file, content, private=True)
        except OSError as error:
            raise InputError(
                f"Cannot save progress in {self.folder}: {error.strerror}. "
                "Correct that, and the same command goes on from the last epoch that was saved."
            ) from error

    def discard(self) -> None:
        """Call once the run is in its place."""
        if self.processes.is_main:
            shutil.rmtree(self.folder, ignore_errors=True)
