"""The locator's training batches and loss."""

import copy
from collections.abc import Iterable
from functools import lru_cache, partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edge_tongue.models.locator.boxes import CELL_CENTRES, best_two, decode
from edge_tongue.models.locator.draws import chance
from edge_tongue.models.locator.network import GRID, VIEW, Detector, LocatorNet
from edge_tongue.models.locator.scenes import (
    CloseView,
    WideView,
    close_view,
    hard_negative,
    wide_view,
)
from edge_tongue.models.locator.sources import TONGUE, UNKNOWN
from edge_tongue.models.locator.subjects import Subjects
from edge_tongue.models.muon import Muon
from edge_tongue.models.objective import Objective, Schedule, mixed_precision

BATCH = 64
"""Close views in a step. There are half as many whole photos."""
_EPOCH_STEPS, _LEAST_EPOCHS, _MOST_SAMPLED = 400, 4, 1920
# Composing a scene costs more than training on it. Using it a few times in an epoch, mirrored or
# not, nearly doubles the steps in an hour ("data echoing": Choi et al. 2019, arXiv 1907.05550).
_ECHOES = 3
_HARD_NEGATIVES = 0.16  # of the close views


class LocatorObjective(Objective):
    """Trains all the networks together. Every epoch has new scenes."""

    size = VIEW

    def __init__(
        self, net: LocatorNet, subjects: Subjects, steps: int, seed: int, data: object
    ) -> None:
        super().__init__(net)
        self.subjects, self.seed, self.data = subjects, seed, data
        epochs = min(max(steps // _EPOCH_STEPS, _LEAST_EPOCHS), steps)
        self.schedule = Schedule(epochs, BATCH, 4e-3, _muon, _warm_linear, averaging=0.01)
        self._length = BATCH * (steps // epochs)
        self._view = lru_cache(3 * self._length // (2 * _ECHOES) + 1)(self._compose)
        # As it is when an epoch begins, so that a resumed run composes the same scenes.
        self._detector = lru_cache(1)(lambda epoch: copy.deepcopy(net.detector).cpu().eval())
        count = min(max(steps, BATCH), _MOST_SAMPLED)
        self.epochs_left = epochs  # as in no epoch, so that these scenes are never trained on
        self.sample = self.batch(_ECHOES * np.arange(count), np.random.default_rng(0))
        """A fixed batch of scenes, to follow the loss and to calibrate INT8."""

    @property
    def calibration_views(self) -> tuple[np.ndarray, np.ndarray]:
        """The sample's close views and its whole photos, each uint8 (N, S, S, 3)."""
        return self.sample[0], self.sample[len(CloseView._fields)]

    def __len__(self) -> int:
        return self._length

    def batch(self, indices: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """The fields of ``CloseView``, and then those of ``WideView``."""

        def fields(wide: bool, numbers: np.ndarray) -> list[np.ndarray]:
            views = (self._view(wide, self.epochs_left, number) for number in numbers.tolist())
            views = (view.mirrored() if chance(rng, 0.5) else view for view in views)
            return [np.stack(part) for part in zip(*views, strict=True)]

        return *fields(False, indices // _ECHOES), *fields(True, indices[::2] // (2 * _ECHOES))

    def _compose(self, wide: bool, epoch: int, number: int) -> CloseView | WideView:
        rng = np.random.default_rng([self.seed, wide, epoch, number])
        detector = self._detector(epoch)
        if wide:
            return wide_view(self.subjects, rng)
        if chance(rng, _HARD_NEGATIVES):
            return hard_negative(self.subjects, rng, partial(_proposal, detector))
        return close_view(self.subjects, rng)

    def forward(self, *batch: Tensor) -> Tensor:
        return _loss(self.model, *batch)[0]

    @torch.no_grad()
    def validate(self, model: LocatorNet) -> tuple[float, float]:
        device, parts = next(model.parameters()).device, len(self.sample[0]) // BATCH
        batches = zip(*(torch.from_numpy(a).tensor_split(parts) for a in self.sample), strict=True)
        results = [torch.stack(_loss(model, *(t.to(device) for t in batch))) for batch in batches]
        loss, accuracy = torch.stack(results).mean(0).tolist()
        return accuracy, loss

    def identity(self) -> object:
        return self.data


@torch.no_grad()
def _proposal(detector: Detector, view: np.ndarray) -> np.ndarray:
    """The centre and sides (2, 2) of the best box in ``view``, kept within the view."""
    _, centres, sides = best_two(detector(torch.from_numpy(view)[None])["cells"])
    return torch.stack([centres[0].clamp(0.02, 0.98), sides[0].clamp(0.04, 1)]).numpy()


def _muon(weights: Iterable[nn.Parameter], rate: float) -> torch.optim.Optimizer:
    return Muon(weights, rate, weight_decay=0.03, nesterov=True)


def _warm_linear(done: float) -> float:
    return min(0.02 + done / 0.02, 1 - done)


def _loss(
    net: LocatorNet,
    close: Tensor,
    label: Tensor,
    aspect: Tensor,
    truth: Tensor,
    wide: Tensor,
    boxes: Tensor,
) -> tuple[Tensor, Tensor]:
    """The loss, and the share of close views on which every decision is right."""
    with mixed_precision(close.device):
        seen, cells = net.segmenter(close), net.detector(wide)["cells"]
    logits, known = net.judge(seen["features"], aspect), truth.isfinite()
    errors = F.binary_cross_entropy_with_logits(logits, truth.nan_to_num(), reduction="none")
    decisions = (errors * known).mean(0)
    right = (((logits > 0) == truth) | ~known).all(1).float().mean()
    loss = _mask_loss(seen["logits"], label) + 0.7 * decisions[0] + 0.25 * decisions[1:].sum()
    return loss + 0.6 * _detection_loss(cells, boxes), right


def _mask_loss(logits: Tensor, label: Tensor) -> Tensor:
    """Cross-entropy and Dice, of ``logits`` (N, 1, M, M) against ``label`` (N, 2M, 2M)."""
    tongue = F.avg_pool2d((label[:, None] == TONGUE).float(), 2)
    known = (F.avg_pool2d((label[:, None] == UNKNOWN).float(), 2) == 0).float()
    cells = F.binary_cross_entropy_with_logits(logits, tongue, known)
    probability, tongue = logits.sigmoid() * known, tongue * known
    overlap, total = (probability * tongue).sum((1, 2, 3)), (probability + tongue).sum((1, 2, 3))
    dice = tongue.amax((1, 2, 3)) * (1 - (2 * overlap + 1) / (total + 1))
    return 4 * cells + dice.mean()


def _detection_loss(cells: Tensor, boxes: Tensor) -> Tensor:
    """A focal loss on a Gaussian at each tongue's centre, and an L1 loss on the boxes under it.

    ``cells`` is (N, 5, GRID, GRID), and ``boxes`` (N, 2, 4).
    """
    logits, centres, sides = decode(cells)
    starts, stops = boxes[..., None].split(2, 2)  # each (N, 2, 2, 1)
    true_centres, true_sides = (starts + stops) / 2, (stops - starts).clamp(min=1e-3)
    spread = (true_sides / 6).clamp(min=0.55 / GRID)
    closeness = -0.5 * ((CELL_CENTRES.to(cells.device) - true_centres) / spread).square().sum(2)
    used = boxes.any(2, keepdim=True)
    heat = (closeness - closeness.amax(2, keepdim=True)).exp() * used  # (N, 2, K)

    target = heat.amax(1, keepdim=True)
    errors = F.binary_cross_entropy_with_logits(logits, target, reduction="none")
    # Each view counts about alike, although a large tongue covers many more cells.
    sizes = target.sum(2).clamp(min=2)
    focal = (errors * (logits.sigmoid() - target).square()).sum(2) / sizes**0.7
    shift = (centres[:, None] - true_centres).abs() / true_sides.clamp(min=1 / GRID)
    misfit = (2 * shift + (sides[:, None] / true_sides).log().abs()).sum(2)
    weights = heat.square() / heat.square().sum(2, keepdim=True).clamp(min=1)
    return focal.mean() + (weights * misfit).sum((1, 2)).mean()
