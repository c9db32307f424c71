"""Random views of a batch, computed on the training device, so that a GPU never waits for them.

Images here are float (N, 3, S, S), from 0 to 255. A gain on these gamma-encoded values is the same
as a gain in linear light, raised to the power 1 / 2.2.
"""

import math
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor
from torchvision.transforms.v2.functional import InterpolationMode, resize

from edge_tongue.data.cache.crops import PADDING

_TILT = math.radians(12)
_JITTER = 0.04  # how far each side of the crop moves, as a share of the crop
_LUMA = (0.299, 0.587, 0.114)


def views(
    regions: Tensor, masks: Tensor, aspects: Tensor, size: int, camera: str, strength: float = 1.0
) -> Tensor:
    """Two views of each region, as float (2 N, size, size, 3). The second N are mirrored.

    The first three arguments are stacks of ``Crops.region``. A ``fixed`` camera keeps colour.
    """
    side = round(size * (1 + 2 * PADDING))
    image = resize(regions.permute(0, 3, 1, 2), [side, side], InterpolationMode.BICUBIC)
    image = image.contiguous().float().repeat(2, 1, 1, 1)
    if camera == "any":
        image = _other_background(image, masks.repeat(2, 1, 1))
    image = _other_pose(image, aspects.repeat(2), size, strength)
    if camera == "any":
        image = _other_colours(_other_light(image, strength), strength)
    return _other_detail(image, strength).clamp_(0, 255).permute(0, 2, 3, 1)


def shifted(crops: Tensor) -> Tensor:
    """The RWA paper's section 7.2: four mirrored pixels of padding, a random crop and flip."""
    padded, size = F.pad(crops.permute(0, 3, 1, 2).float(), [4] * 4, "reflect"), crops.shape[1]
    corners = torch.randint(9, (len(crops), 2)).tolist()
    image = torch.stack(
        [p[:, y : y + size, x : x + size] for p, (y, x) in zip(padded, corners, strict=True)]
    )
    return torch.lerp(image, image.flip(3), _sometimes(image, 0.5)).permute(0, 2, 3, 1)


@cache
def _constant(device: torch.device, *values: float) -> Tensor:
    """Copied once, since each copy to a GPU waits for all the work before it."""
    return torch.tensor(values, dtype=torch.float32, device=device)


def _uniform(like: Tensor, low: float, high: float, *shape: int) -> Tensor:
    """A value for each image, or a ``shape`` of them."""
    return like.new_empty(len(like), *(shape or (1, 1, 1))).uniform_(low, high)


def _normal(like: Tensor, deviation: float, *shape: int) -> Tensor:
    return like.new_empty(len(like), *(shape or (1, 1, 1))).normal_(0, deviation)


def _sometimes(like: Tensor, share: float) -> Tensor:
    return (_uniform(like, 0, 1) < share).float()


def _other_background(image: Tensor, masks: Tensor) -> Tensor:
    """Other skin and lips around the same tongue."""
    change = (_normal(image, 0.3) + _normal(image, 0.06, 3, 1, 1)).expm1() * _sometimes(image, 0.4)
    return _times_enlarged(image, 1 + change * (1 - masks[:, None] / 255), corners=False)


def _times_enlarged(image: Tensor, gains: Tensor, corners: bool) -> Tensor:
    """Multiplies ``image`` in place. Bilinear enlarging is fastest as two matrix products."""
    unit = torch.eye(gains.shape[2], device=image.device)[None]
    (spread,) = F.interpolate(unit, image.shape[2], mode="linear", align_corners=corners)
    return image.mul_(spread.T @ gains @ spread)


def _other_pose(image: Tensor, aspects: Tensor, size: int, strength: float) -> Tensor:
    tilt = (_uniform(image, -_TILT, _TILT) * _sometimes(image, 0.85)).flatten() * strength
    left, right, top, bottom = _uniform(image, -_JITTER, _JITTER, 4).T * strength
    mirror = _constant(image.device, 1, -1).repeat_interleave(len(image) // 2)
    width, height, cos, sin = (1 + left + right) * mirror, 1 + top + bottom, tilt.cos(), tilt.sin()
    # The region is stretched to a square, so a rotation of the photo is a shear here too.
    rows = [
        cos * width,
        -sin * height / aspects,
        right - left,
        sin * width * aspects,
        cos * height,
        bottom - top,
    ]
    affine = torch.stack(rows, 1).view(-1, 2, 3) / (1 + 2 * PADDING)
    grid = F.affine_grid(affine, [len(image), 3, size, size], align_corners=False)
    return F.grid_sample(image, grid, padding_mode="reflection", align_corners=False)


def _other_light(image: Tensor, strength: float) -> Tensor:
    """Exposure, white balance, and light that falls unevenly."""
    warmth = _normal(image, 0.04) * _constant(image.device, 1, 0, -1).view(3, 1, 1)
    shadows = _normal(image, 0.09, 1, 3, 3) * _sometimes(image, 0.5)
    log_gain = _uniform(image, -0.3, 0.22) + _normal(image, 0.04, 3, 1, 1) + warmth + shadows
    return _times_enlarged(image, (strength * log_gain).exp(), corners=True)


def _other_colours(image: Tensor, strength: float) -> Tensor:
    """A camera's colour matrix, saturation, contrast and tone curve."""
    saturation, contrast = ((strength * _uniform(image, -n, n, 1, 1)).exp() for n in (0.25, 0.22))
    mixing = _normal(image, 0.04 * strength, 3, 3)
    grey = _constant(image.device, *_LUMA)
    matrix = torch.lerp(grey, torch.eye(3, device=image.device), saturation)
    matrix = contrast * (matrix + mixing - mixing.mean(2, keepdim=True))  # grey stays grey
    offset = (1 - contrast) * image.mean((1, 2, 3)).view(-1, 1, 1)
    image = torch.baddbmm(offset, matrix, image.flatten(2)).view_as(image).clamp_(0, 255)
    return torch.addcmul(image, image * _uniform(image, -0.3, 0.3) * strength / 255, 255 - image)


def _other_detail(image: Tensor, strength: float) -> Tensor:
    """Sharpening or softness, noise and JPEG. They change brightness only, and keep colour."""
    scale = image.shape[2] / 224  # a photo's fine detail is finer than the pixels of a small crop
    luma = (_constant(image.device, *_LUMA)[None] @ image.flatten(2)).unflatten(2, image.shape[2:])
    soft = _blurred(luma)
    changed = luma + (luma - soft) * _uniform(image, -1, 1.2) * strength * math.sqrt(scale)
    changed = torch.lerp(
        changed, _blurred(soft), _uniform(image, 0, strength) * _sometimes(image, 0.15 * scale**2)
    )
    noise = _uniform(image, 0, 4 * strength) * _sometimes(image, 0.3)
    changed = _quantized_in_blocks(changed + noise * torch.randn_like(luma[:1]), strength)
    return image + (changed - luma)


def _blurred(image: Tensor) -> Tensor:
    """By a 3 × 3 binomial filter."""
    x = F.pad(image, [1] * 4, "replicate")
    x = x[..., :-2, :] + 2 * x[..., 1:-1, :] + x[..., 2:, :]
    return (x[..., :-2] + 2 * x[..., 1:-1] + x[..., 2:]) / 16


def _quantized_in_blocks(luma: Tensor, strength: float) -> Tensor:
    """As JPEG does: an 8 × 8 DCT, whose higher frequencies are rounded in larger steps."""
    k, size = torch.arange(8.0, device=luma.device), luma.shape[2]
    dct = F.normalize(torch.cos((2 * k + 1) * k[:, None] * math.pi / 16))
    blocks = (
        F.pad(luma, [0, -size % 8] * 2, "replicate").unflatten(3, (-1, 8)).unflatten(2, (-1, 8))
    )
    blocks, both_axes = blocks.transpose(3, 4).flatten(4), torch.kron(dct, dct)
    frequency = (k + k[:, None]).flatten()
    steps = 0.01 + _uniform(luma, 0, strength, 1, 1, 1, 1) ** 2 * (4 + 2.2 * frequency)
    blocks = (blocks @ both_axes.T).div_(steps).round_().mul_(steps) @ both_axes
    return blocks.unflatten(4, (8, 8)).transpose(3, 4).flatten(4).flatten(2, 3)[..., :size, :size]
