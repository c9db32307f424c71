"""What a stream of frames remembers, and when its answer is steady.

This is the only copy of that logic. It is one static graph with no Boolean tensor, which is joined
into ``stream.onnx`` for the kits, and is a stage of its own on a Jetson.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from edge_tongue.models.decision import Decision, reduced

AGREEING_FRAMES = 3
_NEAR_TIE = (
    0.1  # a frame agrees with the mean if it gives the mean's class this little less than its own
)
_SAME_TONGUE = 0.6  # the least correlation of a frame's texture with that of the frames before
_RIM, _TEXTURE = 6, 19 * 19


class Tracker(nn.Module):
    """``scores`` are the classifier's probabilities and then its attributes."""

    def __init__(self, decision: Decision, scores: int) -> None:
        super().__init__()
        self.decision = decision
        self.parts = [4, 1, 1, scores, _TEXTURE]
        """Of the state: the next window, good frames, agreeing frames, mean scores, and texture."""

    def example_inputs(self, size: int) -> dict[str, Tensor]:
        lengths = {"status": 1, "window": 4, "scores": self.parts[3], "state": sum(self.parts)}
        crop = torch.zeros(1, size, size, 3, dtype=torch.uint8)
        return {"crop": crop} | {name: torch.zeros(length) for name, length in lengths.items()}

    def forward(
        self, crop: Tensor, status: Tensor, window: Tensor, scores: Tensor, state: Tensor
    ) -> dict[str, Tensor]:
        """``window`` is where the next frame's search starts, and zeros if there is no tongue.

        A ``state`` of zeros starts a stream, and gives the frame's own answer.
        """
        good, present, texture = (
            1 - _step(status),
            _step(window.sum(0, keepdim=True)),
            _texture(crop),
        )
        same = _step((texture * _unit(state[-_TEXTURE:])).sum(0, keepdim=True) - _SAME_TONGUE)
        # A poor frame changes nothing. A lost tongue, or another one, erases everything.
        _, frames, agreeing, mean, template = (state * present * (1 - good * (1 - same))).split(
            self.parts
        )
        # A steady answer is held, so that a near tie cannot flicker.
        counted = good * _step(AGREEING_FRAMES - agreeing)
        mean = mean + counted * (scores - mean) / (frames + 1)
        agreeing = agreeing + counted * (1 - agreeing * self._disagrees(scores, mean))
        template = template + good * (texture - template) / 2
        return {
            "mean_scores": mean * good,
            "sure": self.decision.sure(mean[None, : sum(self.decision.class_counts)])[0] * good,
            "steady": _step(agreeing - AGREEING_FRAMES + 1) * good,
            "next_state": torch.cat([window, frames + counted, agreeing, mean, template]),
        }

    def _disagrees(self, scores: Tensor, mean: Tensor) -> Tensor:
        counts = self.decision.class_counts
        gaps = []
        for frame, average in zip(
            *(x[: sum(counts)].split(counts) for x in (scores, mean)), strict=True
        ):
            is_top = 1 - _step(average.amax(0, keepdim=True) - average)
            gaps.append(frame.amax(0, keepdim=True) - (frame * is_top).amax(0, keepdim=True))
        return _step(torch.cat(gaps).amax(0, keepdim=True) - _NEAR_TIE)


def _texture(crop: Tensor) -> Tensor:
    """uint8 (1, S, S, 3) to a unit vector of the detail inside the tongue, at even contrast.

    All tongues have much the same outline and shading, so only detail tells one from another.
    """
    green = F.avg_pool2d((reduced(crop.float())[:, 1:2] + 8).log(), 2, 1)
    detail = green[..., 2:-2, 2:-2] - F.avg_pool2d(green, 5, 1)
    detail = detail[..., 2:-2, 2:-2] / (F.avg_pool2d(detail * detail, 5, 1) + 1e-4).sqrt()
    rim = _RIM - 4
    return _unit(detail[..., rim:-rim, rim:-rim].flatten())


def _unit(vector: Tensor) -> Tensor:
    return vector / ((vector * vector).sum(0, keepdim=True) + 1e-6).sqrt()


def _step(x: Tensor) -> Tensor:
    """1 where ``x`` is above 0, and otherwise 0."""
    return x.sign().relu()
