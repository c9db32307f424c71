"""What a phone in a home does to a scene: resolution, focus, light, noise and compression.

Each change also reports the fault that it causes, which is how the faults get their labels.
"""

import io

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter

from edge_tongue.models.locator.draws import chance, log_uniform
from edge_tongue.models.locator.subjects import Faults, grade
from edge_tongue.runtime.outcomes import Outcome

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_WARMTH = np.array([1, 0, -1.2])
_FILTERS = Image.Resampling.BICUBIC, Image.Resampling.HAMMING, Image.Resampling.BILINEAR
_NOISE = np.random.default_rng(0).standard_normal((3, 384, 384), np.float32)
_FEWEST_PIXELS = 46  # across a tongue whose sharpness can still be judged
# For each fault, the most that is harmless and the least that is not.
_DEFOCUS = 0.0055, 0.0105  # a Gaussian's standard deviation, in widths of the tongue
_SHAKE = 0.025, 0.07  # the length of the streak, likewise
_NOISE_LEVELS = 8, 15  # a standard deviation; in a dim photo, proportionally less
_MEAN_LUMA, _MEAN_RED = (228, 238), (295, 322)  # of the tongue, before clipping
_GLARE = 0.25, 0.6  # the share of white that is mixed in


def photograph(
    rng: Generator, view: Image.Image, label: Image.Image, unit: np.ndarray
) -> tuple[np.ndarray, Faults]:
    """``view`` as a camera would give it, uint8 (H, W, 3), and its faults.

    ``unit`` is the tongue's width in the view's pixels, across and down.
    """
    size, width = view.size, np.inf
    if chance(rng, 0.22):  # a photo with fewer pixels than the view
        width = rng.uniform(*((20, _FEWEST_PIXELS) if chance(rng, 0.12) else (_FEWEST_PIXELS, 100)))
        reduced = np.minimum(size, size / unit * width).round().clip(1)
        view = view.resize(tuple(reduced.astype(int)), _FILTERS[rng.integers(len(_FILTERS))])
        label, unit = label.resize(view.size, Image.Resampling.NEAREST), unit * reduced / size
    view, focus = _focused(rng, view, label, unit)
    planes = np.ascontiguousarray(np.asarray(view).transpose(2, 0, 1)).astype(np.float32)
    planes, light = _lit(rng, planes, label)
    noise = _add_noise(rng, planes)
    swapped = chance(rng, 0.06)
    channels = [Image.fromarray(plane) for plane in planes.clip(0, 255).astype(np.uint8)]
    view = Image.merge("RGB", channels[::-1] if swapped else channels)

    faults = {**focus, **light, **noise, Outcome.SWAPPED_CHANNELS: swapped}
    # These come earlier in the advice, and leave too little to judge the others by.
    if faults.get(Outcome.OVEREXPOSED) or planes[:, ::8, ::8].mean() < 25:
        faults = light
    elif faults.get(Outcome.NOISY) or width < _FEWEST_PIXELS:
        faults.pop(Outcome.BLURRED, None)
    return np.asarray(
        _processed(rng, view, view.size != size).resize(size, Image.Resampling.NEAREST)
    ), faults


def _focused(
    rng: Generator, view: Image.Image, label: Image.Image, unit: np.ndarray
) -> tuple[Image.Image, Faults]:
    kind = rng.random()
    if kind < 0.24:
        # Half of the blurs lie close to the limits, where the decision is hard.
        sigma = log_uniform(rng, *((0.0105, 0.017) if kind < 0.09 else (0.003, 0.0055)))
        sigma = log_uniform(rng, 0.015, 0.06) if kind > 0.2 else sigma
        blurred = view.filter(ImageFilter.GaussianBlur(tuple(sigma * unit)))
        if chance(rng, 0.15):  # the focus is behind the tongue
            blurred = Image.composite(blurred, view, label.filter(ImageFilter.BoxBlur(1)))
        return blurred, grade(Outcome.BLURRED, sigma, *_DEFOCUS)
    if kind < 0.28:
        length = log_uniform(rng, 0.05, 0.25) if chance(rng, 0.8) else rng.uniform(0, _SHAKE[0])
        angle = rng.integers(2) * np.pi / 2 if chance(rng, 0.4) else rng.uniform(0, np.pi)
        streak = length * unit * [np.cos(angle), np.sin(angle)]
        return _shaken(view, streak), grade(Outcome.BLURRED, length, *_SHAKE)
    if kind < 0.33:  # a shallow depth of field, or a filter that smooths the skin
        blurred = view.filter(ImageFilter.GaussianBlur(rng.uniform(0.7, 2.5)))
        view = Image.composite(view, blurred, label)
    return view, {Outcome.BLURRED: False}


def _shaken(view: Image.Image, streak: np.ndarray) -> Image.Image:
    """The mean of copies that are shifted along ``streak``, in pixels."""
    reach = int(np.abs(streak).max() / 2) + 1
    padded = np.pad(np.asarray(view), ((reach, reach), (reach, reach), (0, 0)), "edge")
    shifts = (reach + np.outer(np.linspace(-0.5, 0.5, 2 * reach), streak)).round().astype(int)
    total = np.zeros((view.height, view.width, 3), np.uint16)
    for x, y in shifts:
        total += padded[y : y + view.height, x : x + view.width]
    return Image.fromarray((total / len(shifts)).astype(np.uint8))


def _field(rng: Generator, shape: tuple[int, ...], cells: int) -> np.ndarray:
    """Smooth noise of about unit spread, (H, W)."""
    coarse = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
    return np.asarray(coarse.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def _grain(rng: Generator, shape: tuple[int, ...], channels: int = 1) -> np.ndarray:
    """White noise (channels, H, W), cut from a stored array because drawing it anew is slow."""
    y, x = rng.integers(np.subtract(_NOISE.shape[1:], shape))
    return _NOISE[:channels, y : y + shape[0], x : x + shape[1]]


def _column(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32)[:, None, None]


def _lit(rng: Generator, planes: np.ndarray, label: Image.Image) -> tuple[np.ndarray, Faults]:
    """``planes`` (3, H, W) in other light, not yet clipped."""
    tongue, glare = np.asarray(label) > 0, 0.0
    if chance(rng, 0.85):
        _vary_the_person(rng, planes, label)
        if chance(rng, 0.5):
            planes *= np.exp(
                rng.uniform(0.1, 0.35) * _field(rng, tongue.shape, int(rng.integers(2, 6)))
            )
        if chance(rng, 0.6):  # a tone curve
            planes += rng.uniform(-0.8, 0.8) * planes * (1 - planes / 255).clip(0)
        saturation = 0 if chance(rng, 0.015) else rng.lognormal(0, 0.28)
        mixing = saturation * np.eye(3) + (1 - saturation) * _LUMA
        if saturation:
            cast = rng.normal(0, 0.09) * _WARMTH + rng.normal(0, 0.035, 3)
            mixing *= np.exp(cast)[:, None]
        planes = np.tensordot((_exposure(rng) * mixing).astype(np.float32), planes, 1)
        if chance(rng, 0.12):
            glare = rng.uniform(*((_GLARE[1], 0.85) if chance(rng, 0.2) else (0, _GLARE[0])))
            planes += glare * (rng.uniform(235, 260) - planes)

    sample = planes[:, ::4, ::4][:, tongue[::4, ::4]]
    if not sample.size:
        return planes, {}
    mean = sample.mean(1)
    measures = (float(mean @ _LUMA), _MEAN_LUMA), (mean[0], _MEAN_RED), (glare, _GLARE)
    worst = max((value - low) / (high - low) for value, (low, high) in measures)
    return planes, grade(Outcome.OVEREXPOSED, worst, 0, 1)


def _exposure(rng: Generator) -> float:
    kind = rng.random()
    if kind < 0.04:
        return log_uniform(rng, 0.12, 0.5)
    return log_uniform(rng, 1.3, 3.4) if kind < 0.12 else rng.lognormal(-0.05, 0.2)


def _vary_the_person(rng: Generator, planes: np.ndarray, label: Image.Image) -> None:
    """Other skin tones, tongue colours and textures, and a root in the shadow of the lip."""
    if not (box := label.getbbox()):
        if chance(rng, 0.3):
            planes *= _column(np.exp(rng.normal(0, 0.3) * np.array([0.9, 1, 1.05])))
        return
    soft = label.reduce(4).resize(label.size, Image.Resampling.BILINEAR)
    tongue = np.asarray(soft).astype(np.float32) / 255
    if chance(rng, 0.3):
        skin = np.exp(rng.normal(-0.05, 0.35) * np.array([0.9, 1, 1.05]))
        planes *= 1 + _column(skin - 1) * (1 - 2 * tongue).clip(0)
    if chance(rng, 0.35):
        # Mostly towards purple or pale, which are rare in the photos and must not be refused.
        colour = rng.normal(0, 0.05, 3) + rng.uniform(-0.3, 1) * np.array([-0.12, 0.03, 0.16])
        planes *= 1 + _column(colour) * tongue
    if chance(rng, 0.3):  # papillae and highlights, as a point sample of a large photo shows them
        grain = _grain(rng, tongue.shape)[0]
        wet = (grain + _field(rng, tongue.shape, 6) - rng.uniform(2, 4)).clip(0, 1)
        planes *= 1 + rng.uniform(0, 0.06) * grain * tongue
        planes += wet * tongue * (250 - planes)
    if chance(rng, 0.25):
        down = (np.arange(label.height, dtype=np.float32)[:, None] - box[1]) / (box[3] - box[1])
        shadow = (1 - np.abs(down) / rng.uniform(0.2, 0.6)).clip(0) * rng.uniform(0.2, 0.7)
        planes *= 1 - shadow * (0.6 + 0.4 * tongue)


def _add_noise(rng: Generator, planes: np.ndarray) -> Faults:
    if chance(rng, 0.6):
        return {Outcome.NOISY: False}
    harmless, harmful = _NOISE_LEVELS
    level = log_uniform(rng, harmful, 35) if chance(rng, 0.12) else log_uniform(rng, 1, harmless)
    noise = _grain(rng, planes.shape[1:], 3 if chance(rng, 0.5) else 1)
    if chance(rng, 0.4):  # coarser, as after a phone's own processing
        noise = (noise + np.roll(noise, 1, 1) + np.roll(noise, 1, 2)) / 3**0.5
    planes += level * min(planes[:, ::8, ::8].mean() / 110, 1) * noise
    return grade(Outcome.NOISY, level, harmless, harmful)


def _processed(rng: Generator, view: Image.Image, is_small: bool) -> Image.Image:
    if chance(rng, 0.1):
        view = view.filter(
            ImageFilter.UnsharpMask(rng.uniform(0.6, 1.5), int(rng.integers(20, 80)), 0)
        )
    # In a point sample of a large photo, JPEG's blocks do not show.
    if chance(rng, 0.7 if is_small else 0.2):
        saved = io.BytesIO()
        view.save(saved, "JPEG", quality=int(rng.integers(60, 96)))
        return Image.open(saved)
    return view
