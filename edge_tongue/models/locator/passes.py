"""The steps after each network. ``runtime/locate.py`` describes their inputs and outputs."""

import torch
from torch import Tensor, nn

from edge_tongue.models.locator import boxes, quality
from edge_tongue.models.locator.boxes import positive
from edge_tongue.models.locator.network import Judge
from edge_tongue.models.locator.steps import EVENTS, TABLE, Step

_LEAST_LOGIT = -3.5  # of a proposal that is inspected
# The logits above which the second proposal is kept in reserve, and may be a rival.
_SECOND_LOGITS = torch.tensor([_LEAST_LOGIT, -1.5])
_RIVAL_AREA = 0.25  # of the larger proposal; a smaller tongue is in the background
# The logits of presence above which a closer look is worthwhile, and a tongue is found.
# The second is above 0, because a retake costs less than an answer about an apple.
_PRESENCE_LOGITS = torch.tensor([-2.0, 2.0])
_APART = 0.7  # of a tongue's side: how far away another's centre must be
_LEAST_SIDE = 0.1  # of the view, for a mask to count as a tongue
_MOST_MISFIT = 0.11  # of the window; under the margin that `surroundings` leaves


class Search(nn.Module):
    """Chooses the first window to inspect. It checks no quality."""

    def forward(self, cells: Tensor, frame: Tensor) -> dict[str, Tensor]:
        logits, centres, sides = boxes.best_two(cells)
        centres, sides = centres * frame, sides * frame
        windows = boxes.in_frame(boxes.snapped(boxes.surroundings(centres, sides), sides), frame)
        (first, second), areas = windows.split(1), sides.prod(1)
        reserve, strong = positive(logits[1:] - _SECOND_LOGITS).split(1)
        large = positive(areas - _RIVAL_AREA * areas.amax(0, True))
        first_is_large, second_is_large = large.split(1)
        second_goes_first = strong * second_is_large
        rival = second_goes_first * first_is_large
        step = reserve * float(Step.FIRST - Step.ONLY) + rival * float(Step.RIVAL - Step.FIRST)
        swap = (second_goes_first * (second - first)).flatten()
        # With nothing worth a look, only the photo's light remains to be checked.
        nothing = positive(_LEAST_LOGIT - logits.amax(0, True))
        step = step + nothing * float(Step.WHOLE - Step.ONLY) + float(Step.ONLY)
        window = first.flatten() + swap
        return {
            "zoom": window + nothing * (torch.cat([torch.zeros(2), frame]) - window),
            "next_state": torch.cat([step, second.flatten() - swap]),
        }


class Inspect(nn.Module):
    """Gives the box, the mask and the status of one window, and chooses the next pass."""

    def __init__(self, judge: Judge) -> None:
        super().__init__()
        self.judge = judge

    def forward(
        self,
        logits: Tensor,
        features: Tensor,
        view: Tensor,
        window: Tensor,
        frame: Tensor,
        state: Tensor,
    ) -> dict[str, Tensor]:
        """``logits`` (1, 1, M, M) and ``features`` (1, F) are the segmenter's outputs."""
        mask, (origin, end) = logits.flatten(0, 2).sigmoid(), window.split(2)
        extent, whole = end - origin, torch.cat([torch.zeros(2), frame])
        centre, shares = boxes.bounding_box(mask)
        centre, sides = origin + centre * extent, shares * extent
        ideal = boxes.surroundings(centre, sides)
        stacked = torch.cat([boxes.corners(centre, sides), ideal, boxes.snapped(ideal, sides)])
        box, ideal, closer = boxes.in_frame(stacked.view(3, 4), frame).flatten().split(4)

        width, height = extent.view(1, 2).split(1, 1)
        decisions = self.judge(features, width / height).flatten()
        presence, faults = decisions.split([1, len(decisions) - 1])
        evidence = torch.minimum(presence - _PRESENCE_LOGITS, shares.amin(0, True) - _LEAST_SIDE)
        promising, found = positive(evidence).split(1)
        mask = found * mask
        light = quality.poor_light(view, mask, found)
        # A closer look at a black, white or grey view would lose the advice on the photo's light.
        promising = torch.maximum(found, promising - positive(light.amax(0, True)))
        misfit = ((ideal - window).abs() / torch.cat([extent, extent])).amax(0, True)
        fits = positive(_MOST_MISFIT - misfit)
        event = promising + found + fits * (2 * found - promising)  # a column of NEXT

        step, other = state.split([1, 4])
        row = TABLE.index_select(0, (EVENTS * step + event).long()).flatten()
        following, to_closer, to_other, to_whole, beside_rival = row.split(1)
        # Two proposals can lead to the same tongue.
        apart = ((0.5 * other.view(2, 2).sum(0) - centre).abs() / sides).amax(0, True)
        several = beside_rival * (apart - _APART)
        # A black or white patch of a photo says nothing of the photo's light.
        sees_all = positive((extent - frame).sum(0, True) + 0.5)
        light = light * (found + sees_all)
        return {
            "zoom": to_closer * closer + to_other * other + to_whole * whole,
            "next_state": torch.cat([following, other + to_other * (closer - other)]),
            "status": quality.status(light, found, several, sides.amax(0, True), faults),
            "box": whole + found * (box - whole),
            "mask": mask,
        }
