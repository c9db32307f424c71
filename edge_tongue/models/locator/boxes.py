"""From the networks' outputs to boxes, and from a box to the window of the next pass.

Everything is arithmetic on static shapes with no Boolean tensor, because Boolean operators have
made TensorRT's builds fail. A flag is a float that is exactly 0 or 1.
"""

import torch
from torch import Tensor

from edge_tongue.models.locator.network import GRID, MASK

_ZOOM = 1.45
_STEPS = (torch.arange(GRID) + 0.5) / GRID
CELL_CENTRES = torch.stack([_STEPS.repeat(GRID), _STEPS.repeat_interleave(GRID)])
"""(2, GRID²): x and y of the detector's cells, in shares of the view."""
_POSITIONS = ((torch.arange(MASK) + 0.5) / MASK)[:, None]


def positive(value: Tensor) -> Tensor:
    """A flag: whether ``value`` is above 0."""
    return value.sign().relu()


def decode(cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each cell's logit (N, 1, K), centre (N, 2, K) and sides (N, 2, K), in shares of the view."""
    logits, offsets, log_sides = cells.flatten(2).split([1, 2, 2], 1)
    sides = log_sides.exp()
    return logits, CELL_CENTRES.to(cells.device) + offsets * sides, sides


def best_two(cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The best proposal, and the best that lies elsewhere: logits (2,), centres and sides (2, 2).

    ``cells`` is (1, 5, GRID, GRID). The first is the weighted mean of the cells that agree on it,
    so it does not jump when another of them becomes the strongest.
    """
    logits, centres, sides = decode(cells)
    table = torch.cat([centres, sides, logits], 1)[0]  # (5, K)
    logits = logits[0]
    peak = table.index_select(1, logits.argmax(1))
    distance = ((centres[0] - peak[:2]).abs() / peak[2:4]).amax(0, keepdim=True)
    weights = (2 * logits - 20 * distance).softmax(1)
    first = (table * weights).sum(1, keepdim=True)
    # A cell at the edge of a large tongue may score well and yet give a box that is far off.
    covered = ((CELL_CENTRES - peak[:2]).abs() / peak[2:4]).amax(0, keepdim=True)
    taken = positive(0.7 - torch.minimum(distance, covered))
    # In a tight crop every cell is taken, and the second must then have a low logit.
    elsewhere = logits - 100 * taken
    second = torch.cat([centres[0], sides[0], elsewhere]).index_select(1, elsewhere.argmax(1))
    centres, sides, logits = torch.cat([first, second], 1).T.split([2, 2, 1], 1)
    return logits.flatten(), centres, sides


def bounding_box(mask: Tensor) -> tuple[Tensor, Tensor]:
    """The centre (2,) and sides (2,) of the box around ``mask`` (M, M), in shares of the view.

    Each side is the area under the mask's profile, so it moves smoothly with the pixels. The first
    and last cell above a threshold would jump when a JPEG is saved again.
    """
    profiles = torch.cat([mask.amax(0, keepdim=True), mask.amax(1)[None]])
    profiles = (1.2 * profiles - 0.1).clamp(1e-6, 1.0)
    lengths = profiles.sum(1)
    return (profiles @ _POSITIONS).flatten() / lengths, lengths / MASK


def corners(centre: Tensor, sides: Tensor) -> Tensor:
    """(..., 4): x0, y0, x1, y1."""
    half = 0.5 * sides
    return torch.cat([centre - half, centre + half], -1)


def surroundings(centre: Tensor, sides: Tensor) -> Tensor:
    """The window (..., 4) for a box. The lips and chin in it tell a tongue from look-alikes."""
    return corners(centre, _ZOOM * torch.maximum(sides, 0.75 * sides.amax(-1, keepdim=True)))


def snapped(window: Tensor, sides: Tensor) -> Tensor:
    """``window`` (..., 4) on a grid whose step is 6 to 12% of the longer of ``sides`` (..., 2).

    A photo that changes a little then nearly always gets the same window, so the same pixels are
    sampled, and its box does not move.
    """
    step = 2.0 ** (0.12 * sides.amax(-1, keepdim=True)).clamp(min=1.0).log2().floor()
    return (window / step).round() * step


def in_frame(box: Tensor, frame: Tensor) -> Tensor:
    """``box`` (..., 4) in whole pixels, inside ``frame`` (2,) and never empty."""
    start, stop = box.round().split([2, 2], -1)
    start = torch.minimum(start.relu(), frame - 1)
    return torch.cat([start, torch.maximum(torch.minimum(stop, frame), start + 1)], -1)
