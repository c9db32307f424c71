"""From the locator's mask to a box, and to the window of the next pass.

Boxes are (N, 4): x0, y0, x1, y1 as shares of the view. Everything is float arithmetic on static
shapes, which every runtime from TensorRT 8.5 to a browser computes alike.
"""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

from edge_tongue.models.locator.network import MASK

_CELL = 4  # the flood fill's cell, in the mask's
_GRID = MASK // _CELL
_ZOOM = 1.55
_SMALLEST_ZOOM = 0.1


def main_blob(probability: Tensor) -> Tensor:
    """``probability`` (N, 1, M, M), zero outside the strongest blob.

    A blob is whatever passes half the peak, so a faint one still earns a closer look.
    """
    cells = F.max_pool2d(probability, _CELL)
    inside = (cells > 0.5 * cells.amax((2, 3), keepdim=True)).float()
    # Two saturated blobs would tie, and the box would span both.
    tie_break = torch.linspace(0.99, 1, _GRID**2, device=cells.device).view(_GRID, _GRID)
    strength = F.avg_pool2d(cells, 5, 1, 2) * cells * inside * tie_break
    blob = 1 - (strength < strength.amax((2, 3), keepdim=True)).float()
    for _ in range(_GRID - 1):
        blob = F.max_pool2d(blob, 3, 1, 1) * inside
    with_fringe = F.max_pool2d(blob, 3, 1, 1)
    return probability * F.interpolate(with_fringe, scale_factor=float(_CELL))


def bounding_box(blob: Tensor) -> Tensor:
    """The box round ``blob`` (N, 1, M, M), to a fraction of a cell.

    Each side is the area under the blob's profile, so it moves smoothly with the pixels, where
    the first and last cell above a threshold would jump when a JPEG is saved again.
    """
    profiles = torch.cat([blob.amax(2), blob.amax(3)], 1)  # (N, 2, M): along x, along y
    peak = profiles.amax(2, keepdim=True).clamp(min=1e-4)
    profiles = (1.5 * profiles / peak - 0.25).clamp(0, 1)
    sides = profiles.sum(2).clamp(min=1e-4)
    positions = (torch.arange(MASK, device=blob.device) + 0.5) / MASK
    centres = (profiles * positions).sum(2) / sides
    return torch.cat([centres - sides / (2 * MASK), centres + sides / (2 * MASK)], 1)


def surroundings(box: Tensor) -> Tensor:
    """``box`` with the lips and chin that tell a tongue from its look-alikes."""
    centres, sides = (box[:, :2] + box[:, 2:]) / 2, box[:, 2:] - box[:, :2]
    sides = torch.maximum(sides, 0.75 * sides.amax(1, keepdim=True))
    half = (_ZOOM * sides).clamp(min=_SMALLEST_ZOOM) / 2
    return torch.cat([centres - half, centres + half], 1)


def in_pixels(box: Tensor, window: Tensor, frame: Tensor) -> Tensor:
    """One box (4,) over ``window``, in whole pixels inside ``frame``, and never empty."""
    origin, extent = window[:2], window[2:] - window[:2]
    start = torch.minimum((origin + box[:2] * extent + 0.5).floor().clamp(min=0), frame - 1)
    stop = torch.minimum((origin + box[2:] * extent + 0.5).floor(), frame)
    return torch.cat([start, torch.maximum(stop, start + 1)])
