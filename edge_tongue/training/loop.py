"""The one training loop, for every network: with resuming, weight averaging and DDP."""

import copy
import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import timedelta
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from edge_tongue.models.objective import Objective, Schedule
from edge_tongue.progress import track
from edge_tongue.runtime.errors import CheckFailed, InputError
from edge_tongue.runtime.output import FolderKind, write_folder
from edge_tongue.runtime.parallel import ordered_map
from edge_tongue.training.checkpoint import Checkpoints, Epoch, Progress
from edge_tongue.training.device import memory_format
from edge_tongue.training.distributed import Processes

log = logging.getLogger(__name__)

_LARGEST_GRADIENT = 10.0  # RWA's equation 26 has no bound, and diverges at the paper's rate


@dataclass(frozen=True)
class Trainer:
    seed: int
    processes: Processes
    checkpoints: Checkpoints

    @contextmanager
    def writing(self, out: str | PathLike[str], kind: FolderKind, force: bool) -> Iterator[Path]:
        """The folder for the result. Only the main process's is kept."""
        main = self.processes.is_main
        with write_folder(out, kind, force) if main else TemporaryDirectory() as folder:
            yield Path(folder)
        self.checkpoints.discard()

    def fit(self, objective: Objective, schedule: Schedule) -> dict[str, Any]:
        """Leave the objective's model on the CPU at its best epoch, and return a record."""
        model, epochs, device = objective.model, schedule.epochs, self.processes.device
        # Batches of nearly equal size: a last one of a single photo would break normalization.
        steps = math.ceil(len(objective) / schedule.batch_size)
        if len(objective) // steps < self.processes.size:
            raise InputError(
                f"A batch is too small to share among {self.processes.size} processes."
            )
        file = self.checkpoints.file_for(
            (objective.identity(), epochs, steps, schedule.learning_rate, self.seed),
            (tensor.numpy() for tensor in objective.state_dict().values()),
        )
        objective.to(device, memory_format=memory_format(device))
        decay = 1 - 1 / max(schedule.averaging * epochs * steps, 1)
        averaged = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
        best = copy.deepcopy(model)
        weights = [weight for weight in objective.parameters() if weight.requires_grad]
        progress = Progress(
            nn.ModuleDict({"objective": objective, "averaged": averaged, "best": best}),
            schedule.optimizer(weights, schedule.learning_rate),
        )
        self.checkpoints.resume(file, progress)
        self.processes.synchronize_norms(objective)
        parallel, history = self.processes.parallel(objective), progress.history
        for epoch in range(len(history), epochs):
            started, total = time.perf_counter(), torch.zeros((), device=device)
            objective.train()
            objective.done, objective.epochs_left = epoch / epochs, epochs - epoch - 1
            for step, batch in enumerate(self._batches(objective, epoch, steps)):
                rate = schedule.learning_rate * schedule.decay((epoch + step / steps) / epochs)
                for group in progress.optimizer.param_groups:
                    group["lr"] = rate
                loss = parallel(*(torch.from_numpy(array).to(device) for array in batch))
                progress.optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(weights, _LARGEST_GRADIENT)
                progress.optimizer.step()
                averaged.update_parameters(model)
                total += loss.detach()
            if not math.isfinite(mean_loss := self.processes.mean(total) / steps):
                raise CheckFailed(f"Training diverged in epoch {epoch + 1}. Lower --learning-rate.")
            val = objective.validate(averaged.module.eval())
            history.append(Epoch(objective.size, mean_loss, *val, time.perf_counter() - started))
            if _best(history) == epoch:
                best.load_state_dict(averaged.module.state_dict())
            self.checkpoints.save(file, progress)
            _report(history, epochs)

        model.load_state_dict(best.state_dict())
        model.cpu().eval()
        return {
            "batch_size": schedule.batch_size,
            "learning_rate": schedule.learning_rate,
            "seed": self.seed,
            "device": self.processes.device.type,
            "processes": self.processes.size,
            "best_epoch": _best(history) + 1,
            "history": [asdict(epoch) for epoch in history],
        }

    def _batches(
        self, objective: Objective, epoch: int, steps: int
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """This process's share of each batch, so that several take the steps that one would."""
        rank, size = self.processes.rank, self.processes.size
        order = np.random.default_rng([self.seed, epoch]).permutation(len(objective))
        torch.manual_seed(int(np.random.default_rng([self.seed, epoch, 0, rank]).integers(2**63)))

        def share(numbered: tuple[int, np.ndarray]) -> tuple[np.ndarray, ...]:
            step, batch = numbered
            rng = np.random.default_rng([self.seed, epoch, step + 1, rank])
            return objective.batch(batch[rank::size], rng)

        # Threads keep a GPU supplied. On a CPU they would only take cores from the network.
        apply: Any = map if self.processes.device.type == "cpu" else ordered_map
        batches = apply(share, enumerate(np.array_split(order, steps)))
        return track(batches, f"Epoch {epoch + 1}", steps) if rank == 0 else batches


def _best(history: Sequence[Epoch]) -> int:
    """By loss, at the largest size: on a few dozen photos, accuracy would choose by luck."""
    return min(range(len(history)), key=lambda e: (-history[e].size, history[e].val_loss))


def _report(history: list[Epoch], epochs: int) -> None:
    last = history[-1]
    left = last.seconds * (epochs - len(history))
    log.info(
        "Epoch %d/%d: loss %.3f, val accuracy %.1f%%, val loss %.3f, at least %s left",
        *(len(history), epochs, last.train_loss, 100 * last.val_accuracy, last.val_loss),
        timedelta(seconds=round(left)),
    )
