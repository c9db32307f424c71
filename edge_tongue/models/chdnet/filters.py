"""Learns CHDNet's filters: one pass a stage, in memory that does not grow with the photos."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from edge_tongue.data.cache.crops import batched
from edge_tongue.models.chdnet.features import Extractor

_BATCH = 4  # so that a batch's patches stay in the processor's cache


def balanced_sample(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The indices of equally many photos of each class: as many as the rarest has."""
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    count = min(map(len, members))
    return np.sort(np.concatenate([rng.choice(m, count, replace=False) for m in members]))


def learn_filters(extractor: Extractor, crops: Sequence[np.ndarray]) -> None:
    """Set both stages' filters from uint8 crops (32, 32, 3)."""
    stages = ((extractor.stage1, extractor.image), (extractor.stage2, extractor.maps))
    for stage, inputs in stages:
        batches = (torch.from_numpy(b).to(stage.weight.device) for b in batched(crops, _BATCH))
        stage.weight.copy_(principal_filters(map(inputs, batches), stage.weight.shape))


def principal_filters(batches: Iterable[Tensor], shape: Sequence[int]) -> Tensor:
    """The leading eigenvectors of the patches of maps (N, C, H, W), as filters. (1), (6)"""
    count, channels, side, _ = shape
    width, area = channels * side * side, side * side
    scatter = torch.zeros(width, width, dtype=torch.float64)
    for maps in batches:
        patches = F.unfold(maps, side, padding=side // 2)
        # Summed map by map in float64, so that the batches leave no trace in the result.
        scatter += (patches @ patches.transpose(1, 2)).cpu().double().sum(0)

    # Removing each channel's mean from a patch is a projection, so it can be applied to the sum.
    # The eigenvectors then have zero mean themselves, and need no such step when they filter.
    centre = torch.block_diag(*[torch.eye(area, dtype=torch.float64) - 1 / area] * channels)
    vectors = torch.linalg.eigh(centre @ scatter @ centre).eigenvectors.flip(1).T[:count] @ centre
    # A sign is arbitrary, and changes the words. Edge filters have two extremes of about equal
    # size, so the sign is read from the first large tap, not from the largest.
    large = vectors.abs() >= vectors.abs().amax(1, keepdim=True) / 2
    signs = vectors.gather(1, large.int().argmax(1, keepdim=True)).sign()
    return (vectors * signs).reshape(*shape)
