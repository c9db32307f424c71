"""The locator's training batches and loss."""

from __future__ import annotations

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edge_tongue.models.locator.augmentation import relit, through_lens
from edge_tongue.models.locator.layers import render
from edge_tongue.models.locator.network import VIEW, LocatorNet, Logits, to_image
from edge_tongue.models.locator.scenes import Scenes
from edge_tongue.models.locator.sources import TONGUE, UNKNOWN
from edge_tongue.models.objective import Objective, Schedule, mixed_precision

BATCH = 24
_EPOCHS, _VAL_SCENES = 20, 96


class LocatorObjective(Objective):
    """An epoch is a number of new scenes."""

    size = VIEW

    def __init__(self, net: LocatorNet, scenes: Scenes, steps: int, data: object) -> None:
        super().__init__(net)
        self.scenes, self.data = scenes, data
        self.schedule = Schedule(min(_EPOCHS, steps), BATCH, learning_rate=2e-3)
        self._length = BATCH * (steps // self.schedule.epochs)
        self._val = self.batch(np.arange(_VAL_SCENES), np.random.default_rng(0))
        _speed_up_depthwise(net)

    def __len__(self) -> int:
        return self._length

    def batch(self, indices: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        scenes = [self.scenes.using(rng).compose() for _ in indices]
        views, labels = zip(*(render(scene.layers, VIEW) for scene in scenes), strict=True)
        pixels = np.stack([through_lens(view, rng) for view in views])
        return pixels, np.stack(labels), np.array([scene.has_tongue for scene in scenes], "f")

    def forward(self, pixels: Tensor, label: Tensor, present: Tensor) -> Tensor:
        tongue = F.avg_pool2d((label[:, None] == TONGUE).float(), 2)
        known = (F.avg_pool2d((label[:, None] == UNKNOWN).float(), 2) == 0).float()
        image = relit(to_image(pixels), tongue)
        with mixed_precision(pixels.device):
            return _loss(self.model(image), tongue, known, present)

    @torch.no_grad()
    def validate(self, model: LocatorNet) -> tuple[float, float]:
        pixels, label, present = (torch.from_numpy(a).to(model.doubling.device) for a in self._val)
        tongue = F.avg_pool2d((label[:, None] == TONGUE).float(), 2)
        logits = model(to_image(pixels))
        loss = _loss(logits, tongue, torch.ones_like(tongue), present)
        return ((logits.presence > 0) == present).float().mean().item(), loss.item()

    def identity(self) -> object:
        return self.data


def _loss(logits: Logits, tongue: Tensor, known: Tensor, present: Tensor) -> Tensor:
    cells = F.binary_cross_entropy_with_logits(logits.mask, tongue, known)
    # Dice counts each view alike, so a small tongue weighs as much as one that fills the view.
    probability, truth = logits.mask.sigmoid() * known, tongue * known
    overlap, total = (probability * truth).sum((1, 2, 3)), (probability + truth).sum((1, 2, 3))
    dice = (present * (1 - (2 * overlap + 1) / (total + 1))).mean()
    return 3 * cells + dice + 0.4 * F.binary_cross_entropy_with_logits(logits.presence, present)


def _speed_up_depthwise(net: nn.Module) -> None:
    """Halves a step on a CPU, where oneDNN has a quick depthwise gradient only in float32 and
    only for a map larger than the kernel. The results are the same.
    """

    def in_float32(conv: nn.Conv2d) -> None:
        def forward(x: Tensor) -> Tensor:
            with torch.autocast("cpu", enabled=False):
                padded = F.pad(x.float(), conv.padding * 2)
                return F.conv2d(padded, conv.weight, None, conv.stride, 0, 1, conv.groups).to(
                    x.dtype
                )

        conv.forward = forward

    for module in net.modules():
        if isinstance(module, nn.Conv2d) and module.groups > 1:
            in_float32(module)
