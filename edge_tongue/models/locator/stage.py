"""One pass of the locate stage, as the graph that ``runtime/locate.py`` describes and runs."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from edge_tongue.models.locator.boxes import bounding_box, in_pixels, main_blob, surroundings
from edge_tongue.models.locator.network import VIEW, LocatorNet, to_image
from edge_tongue.models.locator.quality import choose, judge, measure

_WORTH_A_LOOK = 0.05  # the peak below which the next pass keeps the window
_LEAST_PRESENCE = 2.0  # a logit: above 0, as a retake costs less than an answer about an apple
_LEAST_AREA = 0.02  # of the view; the last pass is zoomed until a tongue fills about a third


class LocatorStage(nn.Module):
    def __init__(self, net: LocatorNet) -> None:
        super().__init__()
        self.net = net

    @staticmethod
    def example_inputs() -> dict[str, Tensor]:
        return {
            "view": torch.zeros(1, VIEW, VIEW, 3, dtype=torch.uint8),
            "window": torch.tensor([0.0, 0.0, VIEW, VIEW]),
            "frame": torch.tensor([float(VIEW), VIEW]),
        }

    def forward(self, view: Tensor, window: Tensor, frame: Tensor) -> dict[str, Tensor]:
        image = to_image(view)
        logits = self.net(image)
        blob = main_blob(logits.mask.sigmoid())
        outline = bounding_box(blob)
        box = in_pixels(outline[0], window, frame)
        promising = (blob.amax((1, 2, 3)) > _WORTH_A_LOOK).float()
        closer = in_pixels(surroundings(outline)[0], window, frame)

        tongue = (blob > 0.5).float()
        sure = (logits.presence > _LEAST_PRESENCE).float()
        found = sure * (tongue.mean((1, 2, 3)) > _LEAST_AREA).float()
        quality = measure(image, choose(found, blob, 1.0))
        return {
            "status": judge(quality, found, (box[2:] - box[:2]).amax(0, keepdim=True)),
            "box": choose(found, box, torch.cat([0 * frame, frame])),
            "zoom": choose(promising, closer, window),
            "mask": found * blob[0, 0],
        }
