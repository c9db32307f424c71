"""What a phone in a home does to a scene: focus, light, white balance, noise and compression."""

from __future__ import annotations

import io

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image, ImageFilter
from torch import Tensor


def through_lens(view: Image.Image, rng: np.random.Generator) -> np.ndarray:
    """Now and then blurred: a blurred tongue must be found before it can be called blurred."""
    if rng.random() < 0.12:
        view = view.filter(
            ImageFilter.GaussianBlur(tuple(0.4 * 14 ** rng.random() * rng.uniform(0.6, 1, 2)))
        )
    if rng.random() < 0.12:
        saved = io.BytesIO()
        view.save(saved, "JPEG", quality=int(rng.integers(25, 85)))
        view = Image.open(saved)
    return np.asarray(view)


def relit(image: Tensor, tongue: Tensor) -> Tensor:
    """``image`` (N, 3, S, S), 0 to 255, in other light. ``tongue`` (N, 1, M, M) is its mask."""
    count, device = len(image), image.device

    def normal(spread: float, *shape: int, share: float = 1.0) -> Tensor:
        """Random for ``share`` of the views, and zero for the rest."""
        chosen = torch.rand(count, 1, 1, 1, device=device) < share
        return spread * chosen * torch.randn(count, *(shape or (1, 1, 1)), device=device)

    def colour(*direction: float) -> Tensor:
        return torch.tensor(direction, device=device).view(1, 3, 1, 1)

    tongue = F.avg_pool2d(tongue, 2)
    mouth = F.avg_pool2d(F.max_pool2d(tongue, 3, 1, 1), 5, 1, 2)
    shadows = F.interpolate(normal(0.25, 1, 4, 4, share=0.5), tongue.shape[2:], mode="bilinear")
    log_gain = (
        shadows
        + normal(0.15, share=0.7) * colour(1, 0, -1.3)  # from a lamp's warmth to daylight's blue
        + normal(0.05, 3, 1, 1, share=0.7)
        + (normal(0.18) - 0.15)  # a phone's metering spares the highlights
        + normal(1.0, share=0.08).clamp(max=1.2)  # far too dark, or blown out
        + normal(0.4, share=0.3) * colour(0.9, 1, 1.05) * (1 - mouth)  # other skin tones
        + normal(0.08, 3, 1, 1, share=0.25) * tongue  # other tongues and coatings
    )
    gain = F.interpolate(
        log_gain.exp().contiguous(memory_format=torch.channels_last),
        image.shape[2:],
        mode="bilinear",
    )

    grey = image.mean(1, keepdim=True)
    image = torch.lerp(grey, image, normal(0.25, share=0.7).exp())
    image = image + normal(0.5, share=0.6).clamp(-0.9, 0.9) * image * (
        1 - image / 255
    )  # tone curve
    noise = torch.randn_like(image[:1]) * normal(5, share=0.4)
    return (
        (image * gain + noise * gain.mean((1, 2, 3), keepdim=True).sqrt()).clamp_(0, 255).round_()
    )
