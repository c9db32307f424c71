"""The RWA training loop, for labels and for distillation alike."""

from __future__ import annotations

import copy
import logging
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from edge_tongue.progress import track
from edge_tongue.runtime.errors import CheckFailed, InputError
from edge_tongue.runtime.parallel import ordered_map
from edge_tongue.training.checkpoint import Checkpoints, Epoch, Progress
from edge_tongue.training.device import memory_format
from edge_tongue.training.distributed import Processes
from edge_tongue.training.objective import Objective
from edge_tongue.training.recipes import Recipe
from edge_tongue.training.validation import Validation

log = logging.getLogger(__name__)

_LARGEST_GRADIENT = 10.0  # equation 26 has no bound, and diverges at the paper's rate without this


@dataclass(frozen=True)
class Trainer:
    recipe: Recipe
    epochs: int
    seed: int
    processes: Processes
    checkpoints: Checkpoints

    def fit(self, objective: Objective, val: Validation) -> dict[str, Any]:
        """Leave the objective's model on the CPU at its best epoch, with its temperature fitted.

        Returns the settings and what they gave, for the run's record.
        """
        model, recipe = objective.model, self.recipe
        sizes = [recipe.size(val.size, (e + 0.5) / self.epochs) for e in range(self.epochs - 1)]
        sizes.append(val.size)
        # Batches of nearly equal size: a last one of a single photo would break normalization.
        steps = math.ceil(len(objective) / recipe.batch_size)
        if len(objective) // steps < self.processes.size:
            raise InputError(
                f"A batch is too small to share among {self.processes.size} processes."
            )
        file = self.checkpoints.file_for(
            (model.config, recipe.name, recipe.learning_rate, sizes, steps, self.seed),
            chain(
                (t.numpy() for t in objective.state_dict().values()),
                objective.content(),
                val.content,
            ),
        )

        objective.to(self.processes.device, memory_format=memory_format(self.processes.device))
        decay = 1 - 1 / max(recipe.averaging * self.epochs * steps, 1)
        averaged = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
        best = copy.deepcopy(model)
        progress = Progress(
            nn.ModuleDict({"objective": objective, "averaged": averaged, "best": best}),
            recipe.optimizer(objective.parameters(), recipe.learning_rate),
        )
        self.checkpoints.resume(file, progress)
        self.processes.synchronize_norms(objective)
        shared, history = self.processes.parallel(objective), progress.history

        for epoch, size in list(enumerate(sizes))[len(history) :]:
            started = time.perf_counter()
            total = torch.zeros((), device=self.processes.device)
            objective.train()
            for step, batch in enumerate(self._batches(objective, epoch, steps, size)):
                rate = recipe.learning_rate * recipe.schedule((epoch + step / steps) / self.epochs)
                for group in progress.optimizer.param_groups:
                    group["lr"] = rate
                loss = shared(
                    *(torch.from_numpy(array).to(self.processes.device) for array in batch)
                )
                progress.optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(objective.parameters(), _LARGEST_GRADIENT)
                progress.optimizer.step()
                averaged.update_parameters(model)
                total += loss.detach()
            if not math.isfinite(mean_loss := self.processes.mean(total) / steps):
                raise CheckFailed(f"Training diverged in epoch {epoch + 1}. Lower --learning-rate.")

            accuracy, val_loss, temperature = val.score(averaged.module, size)
            seconds = time.perf_counter() - started
            history.append(Epoch(size, mean_loss, accuracy, val_loss, temperature, seconds))
            if _best(history) == epoch:
                best.load_state_dict(averaged.module.state_dict())
            self.checkpoints.save(file, progress)
            _report(history, sizes)

        model.load_state_dict(best.state_dict())
        model.temperature.fill_(history[_best(history)].temperature)
        model.cpu().eval()
        return {
            "recipe": recipe.name,
            "batch_size": recipe.batch_size,
            "learning_rate": recipe.learning_rate,
            "seed": self.seed,
            "device": self.processes.device.type,
            "processes": self.processes.size,
            "best_epoch": _best(history) + 1,
            "history": [asdict(epoch) for epoch in history],
        }

    def _batches(
        self, objective: Objective, epoch: int, steps: int, size: int
    ) -> Iterator[tuple[np.ndarray, ...]]:
        """This process's share of each batch, so that a processes takes the steps that one would."""
        rng = np.random.default_rng([self.seed, epoch])
        batches = np.array_split(rng.permutation(len(objective)), steps)
        if not self.processes.is_main:
            rng = rng.spawn(self.processes.size)[self.processes.rank]
        torch.manual_seed(int(rng.spawn(1)[0].integers(2**63)))  # for a backbone's dropout

        def share(batch: np.ndarray) -> tuple[np.ndarray, ...]:
            return objective.batch(batch[self.processes.rank :: self.processes.size], rng, size)

        # A GPU need not wait for its next batch. On a CPU, the thread would only take a core away.
        on_cpu = self.processes.device.type == "cpu"
        made = map(share, batches) if on_cpu else ordered_map(share, batches, workers=1)
        return (
            track(made, f"Epoch {epoch + 1} of {self.epochs}", steps)
            if self.processes.is_main
            else made
        )


def _best(history: Sequence[Epoch]) -> int:
    """By loss, at the largest size: on a few dozen photos, accuracy would choose by luck."""
    return min(range(len(history)), key=lambda e: (-history[e].size, history[e].val_loss))


def _report(history: list[Epoch], sizes: list[int]) -> None:
    last = history[-1]
    left = last.seconds * sum((size / last.size) ** 2 for size in sizes[len(history) :])
    log.info(
        "Epoch %d/%d: loss %.3f, val accuracy %.1f%%, val loss %.3f, %s left",
        *(len(history), len(sizes), last.train_loss, 100 * last.val_accuracy, last.val_loss),
        timedelta(seconds=round(left)),
    )
