"""Whether the tongue is photographed well enough to be classified.

Brightness, colour and size are measured. The other faults are learned: see ``network.FAULTS``.
"""

import torch
from torch import Tensor

from edge_tongue.models.locator.boxes import positive
from edge_tongue.models.locator.network import FAULTS, MASK, VIEW
from edge_tongue.runtime.outcomes import Outcome

# The limits are set on training and validation photos; docs/locator.md lists them.
_SMALLEST = 48.0
_LIGHT = {
    # The weights of luma and chroma, and the least that their sum may be on a tongue and in a view
    # with none. The latter gets advice on light only if it is all black, white or grey.
    "dark": ((1, 0), 48, 12),
    "white": ((-1, 0), -248, -248),
    "grey": ((0, 1), 4, 0.5),
    "dim": ((1, 2), 122, 0),
    "washed out": ((-1, 1), -198, -255),
}
# A fault counts from a logit of 0. Blur needs more, or a sharp tongue of few pixels is refused.
_THRESHOLDS = torch.tensor([1.5 if fault == Outcome.BLURRED else 0.0 for fault in FAULTS])

_OUTCOME_OF = {
    "dark": Outcome.TOO_DARK,
    "white": Outcome.OVEREXPOSED,
    "grey": Outcome.GREYSCALE,
    "dim": Outcome.TOO_DARK,
    "washed out": Outcome.OVEREXPOSED,
}
_PRIORITY = (
    # Bad light and few pixels would each look like other faults too, so they come first.
    *("dark", "white", Outcome.OVEREXPOSED, "grey", Outcome.NO_TONGUE, "dim", "washed out"),
    *(Outcome.SWAPPED_CHANNELS, Outcome.SEVERAL_TONGUES, Outcome.TOO_SMALL, Outcome.NOT_UPRIGHT),
    *(Outcome.INCOMPLETE, Outcome.SIDEWAYS, Outcome.NOISY, Outcome.BLURRED, Outcome.OK),
)
_OTHERS = (Outcome.NO_TONGUE, Outcome.SEVERAL_TONGUES, Outcome.TOO_SMALL, *FAULTS, Outcome.OK)
_RANKS = torch.tensor([len(_PRIORITY) - _PRIORITY.index(c) for c in (*_LIGHT, *_OTHERS)]).float()
_CODES = torch.tensor([*(_OUTCOME_OF[check] for check in _LIGHT), *_OTHERS]).float()

_SAMPLES = 16  # a side: a mean needs no more
_LUMA = [0.299, 0.587, 0.114]
_COMPONENTS = torch.tensor([_LUMA, [1, -1, 0], [0, 1, -1]]).T
_MEASURES = (
    torch.tensor([[luma, chroma, chroma] for (luma, chroma), *_ in _LIGHT.values()]).float().T
)
_LIMITS_OF_TONGUE, _LIMITS_OF_VIEW = torch.tensor([check[1:] for check in _LIGHT.values()]).T


def poor_light(view: Tensor, mask: Tensor, found: Tensor) -> Tensor:
    """How far ``view`` (1, S, S, 3) is past each limit of ``_LIGHT``, under ``mask`` (M, M)."""
    across, down = VIEW // _SAMPLES, MASK // _SAMPLES
    pixels = view.float()[:, ::across, ::across].reshape(-1, 3)
    weights = mask[::down, ::down].reshape(1, -1) + 1e-6  # an empty mask gives the whole view
    sums = (weights @ (pixels @ _COMPONENTS).abs() @ _MEASURES).flatten() / weights.sum()
    return _LIMITS_OF_VIEW + found * (_LIMITS_OF_TONGUE - _LIMITS_OF_VIEW) - sums


def status(light: Tensor, found: Tensor, several: Tensor, size: Tensor, logits: Tensor) -> Tensor:
    """An ``Outcome``, as a float (1,): the first of ``_PRIORITY`` that applies.

    ``light`` comes from ``poor_light``, ``found`` is a flag, ``several`` is above 0 if there is
    another tongue, ``size`` is the tongue's longer side in the photo's pixels, and ``logits`` are
    those of ``FAULTS``.
    """
    learned = (logits - _THRESHOLDS) * found
    excesses = torch.cat([light, 1 - found, several, _SMALLEST - size, learned, torch.ones(1)])
    return _CODES.index_select(0, (positive(excesses) * _RANKS).argmax(0, keepdim=True))
