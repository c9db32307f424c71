"""The locator's training loop."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Sequence
from datetime import timedelta

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edge_tongue.models.locator.augmentation import relit, through_lens
from edge_tongue.models.locator.boxes import bounding_box, main_blob, surroundings
from edge_tongue.models.locator.layers import WHOLE, render
from edge_tongue.models.locator.network import VIEW, LocatorNet, Logits, to_image
from edge_tongue.models.locator.scenes import Scene, Scenes
from edge_tongue.models.locator.sources import TONGUE, UNKNOWN
from edge_tongue.progress import track
from edge_tongue.runtime.errors import CheckFailed
from edge_tongue.training.device import memory_format, mixed_precision

log = logging.getLogger(__name__)

BATCH = 24
_SECOND_LOOKS = 2
_LEARNING_RATE, _BACKBONE_SHARE, _WARM_UP = 3e-3, 0.25, 0.03
_REPORTS = 20

Shot = tuple[Scene, Sequence[float]]
"""A scene, and the window through which it is seen."""


def fit(
    net: LocatorNet, scenes: Scenes, steps: int, seed: int, device: torch.device
) -> list[float]:
    """Train ``net``, and leave it on the CPU. Returns the mean loss of each twentieth."""
    rng = np.random.default_rng(seed)
    net.to(device, memory_format=memory_format(device)).train()
    rest = [p for name, p in net.named_parameters() if not name.startswith("stages.")]
    groups = [
        {"params": net.stages.parameters(), "lr": _BACKBONE_SHARE * _LEARNING_RATE},
        {"params": rest},
    ]
    optimizer = torch.optim.AdamW(groups, _LEARNING_RATE, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps + 1), 1 - step / steps)
    )
    if device.type == "cpu":
        _speed_up_depthwise(net)

    history: list[float] = []
    losses, started = [], time.perf_counter()
    shots: list[Shot] = []
    for step in track(range(1, steps + 1), "Training the locator"):
        shots += [(scenes.compose(), WHOLE) for _ in range(BATCH - len(shots))]
        image, tongue, known, present = _batch(shots, rng, device)
        with mixed_precision(device):
            logits = net(image)
        loss = _loss(logits, tongue, known, present)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        shots = _second_looks(shots, logits.mask.detach())

        losses.append(loss.item())
        if not math.isfinite(losses[-1]):
            raise CheckFailed(f"Training diverged at step {step}. Try another --seed.")
        if step % math.ceil(steps / _REPORTS) == 0 or step == steps:
            history.append(float(np.mean(losses)))
            losses = []
            left = timedelta(seconds=round((time.perf_counter() - started) * (steps / step - 1)))
            log.info("Step %d/%d: loss %.3f, %s left", step, steps, history[-1], left)
    net.to("cpu", memory_format=torch.contiguous_format).eval()
    return history


def _batch(
    shots: list[Shot], rng: np.random.Generator, device: torch.device
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Images; each mask cell's share of tongue, and whether that is known; and presence."""
    views, labels = zip(
        *(render(scene.layers, VIEW, window) for scene, window in shots), strict=True
    )
    pixels = torch.from_numpy(np.stack([through_lens(view, rng) for view in views])).to(device)
    label = torch.from_numpy(np.stack(labels)).to(device)[:, None]
    tongue = F.avg_pool2d((label == TONGUE).float(), 2)
    known = (F.avg_pool2d((label == UNKNOWN).float(), 2) == 0).float()
    present = torch.tensor([float(scene.has_tongue) for scene, _ in shots], device=device)
    return relit(to_image(pixels), tongue), tongue, known, present


def _loss(logits: Logits, tongue: Tensor, known: Tensor, present: Tensor) -> Tensor:
    cells = F.binary_cross_entropy_with_logits(logits.mask, tongue, known)
    # Dice counts each view alike, so a small tongue weighs as much as one that fills the view.
    probability, truth = logits.mask.sigmoid() * known, tongue * known
    overlap, total = (probability * truth).sum((1, 2, 3)), (probability + truth).sum((1, 2, 3))
    dice = (present * (1 - (2 * overlap + 1) / (total + 1))).mean()
    return 3 * cells + dice + 0.4 * F.binary_cross_entropy_with_logits(logits.presence, present)


def _second_looks(shots: list[Shot], mask: Tensor) -> list[Shot]:
    """The second pass's views of the scenes with no tongue that most seemed to have one.

    At inference the second pass only ever sees a photo's most tongue-like part, and so that is
    what it has to learn to refuse.
    """
    peaks = mask.amax((1, 2, 3)).tolist()
    fresh = [
        i for i, (scene, window) in enumerate(shots) if window is WHOLE and not scene.has_tongue
    ]
    worst = sorted(fresh, key=lambda i: -peaks[i])[:_SECOND_LOOKS]
    if not worst:
        return []
    windows = surroundings(bounding_box(main_blob(mask[worst].sigmoid()))).clamp(0, 1)
    return [(shots[i][0], window) for i, window in zip(worst, windows.tolist(), strict=True)]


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
