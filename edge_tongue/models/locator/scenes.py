"""The training views of the two networks: whole photos for the detector, and close views."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from PIL import Image

from edge_tongue.models.locator.augmentation import photograph
from edge_tongue.models.locator.boxes import surroundings
from edge_tongue.models.locator.draws import chance, either_sign, log_uniform
from edge_tongue.models.locator.layers import Layer, around, onto, onto_view, render
from edge_tongue.models.locator.network import FAULTS, VIEW
from edge_tongue.models.locator.subjects import Subject, Subjects, grade
from edge_tongue.runtime.locate import as_box
from edge_tongue.runtime.outcomes import Outcome

_ABSENT = np.array([0] + [np.nan] * len(FAULTS), np.float32)
_OUTWARDS = np.array([-1, -1, 1, 1])
_UNBOUNDED = np.inf * _OUTWARDS
# For the left, top, right and bottom: the share of the tongue that may be missing, and the share
# that must not be. A tight crop often leaves out the root.
_MAY_MISS, _MUST_NOT_MISS = np.array([0.07, 0.18, 0.07, 0.1]), np.array([0.25, 0.36, 0.25, 0.28])


class CloseView(NamedTuple):
    pixels: np.ndarray
    """uint8 (VIEW, VIEW, 3)."""
    label: np.ndarray
    """uint8 (VIEW, VIEW), as in ``Source.label``."""
    aspect: np.ndarray
    """float32 (1,): the window's width over its height."""
    truth: np.ndarray
    """float32 (1 + faults,): whether a tongue is present and has each fault; NaN if unknown."""

    def mirrored(self) -> CloseView:
        return self._replace(pixels=_mirrored(self.pixels), label=self.label[:, ::-1])


class WideView(NamedTuple):
    pixels: np.ndarray
    """uint8 (VIEW, VIEW, 3)."""
    boxes: np.ndarray
    """float32 (2, 4): up to two tongues, in shares of the view. An unused row is zeros."""

    def mirrored(self) -> WideView:
        boxes = np.abs(np.array([1, 0, 1, 0], np.float32) - self.boxes[:, [2, 1, 0, 3]])
        return WideView(_mirrored(self.pixels), boxes * self.boxes.any(1, keepdims=True))


def _mirrored(pixels: np.ndarray) -> np.ndarray:
    """Several times as fast as copying ``pixels[:, ::-1]``, which goes byte by byte."""
    return pixels.take(np.arange(VIEW)[::-1], axis=1)


def close_view(subjects: Subjects, rng: Generator) -> CloseView:
    """A window such as the detector or the last frame gives, on a tongue or a look-alike."""
    subject = (subjects.tongue if chance(rng, 0.82) else subjects.other)(rng, as_taken=0.45)
    frame = _frame(rng, subject)
    # A photo is sometimes padded or covered where the tongue is cut off, and does not end there.
    padded = subject.frame is None and chance(rng, 0.15)
    window = _window(rng, _shared(subject.box, frame), _UNBOUNDED if padded else frame)
    layers = _layers(subjects, rng, subject, window, 0)
    if chance(rng, 0.04):
        layers += _neighbour(subjects, rng, subject, window)
    view, label = render(layers, (VIEW, VIEW))
    if padded:
        inside = (_shared(frame, window) - np.tile(window[:2], 2)) / np.tile(_sides(window), 2)
        view, label = _padded(rng, view, label, (VIEW * inside).round().astype(int))
    pixels, faults = photograph(rng, view, label, VIEW / _sides(window))

    missing = (subject.box - _shared(subject.box, _shared(window, frame))) * _OUTWARDS
    missing /= np.tile(_sides(subject.box), 2)
    worst = ((missing - _MAY_MISS) / (_MUST_NOT_MISS - _MAY_MISS)).max()
    faults |= subject.faults | grade(Outcome.INCOMPLETE, worst, 0, 1)
    truth = np.array([1, *(faults.get(fault, np.nan) for fault in FAULTS)], np.float32)
    if np.prod((1 - missing[:2] - missing[2:]).clip(0)) <= 0.2:  # too little is left to tell
        truth[:] = np.nan
    truth = truth if subject.is_tongue else _ABSENT
    return CloseView(pixels, np.asarray(label), _aspect(window), truth)


def hard_negative(
    subjects: Subjects, rng: Generator, propose: Callable[[np.ndarray], np.ndarray]
) -> CloseView:
    """The window that a detector would choose in a photo with no tongue.

    At inference the segmenter only ever sees a photo's most tongue-like part, such as a petal or a
    fingernail, which a random window seldom shows. ``propose`` takes a view, and gives the centre
    and the sides (2, 2) of a box in shares of it.
    """
    subject = subjects.other(rng, as_taken=0.6)
    photo = _whole_photo(rng, subject, log_uniform(rng, 0.6, 1.6), smallest=0.2)
    layers = _layers(subjects, rng, subject, photo, int(rng.integers(3)))
    centre, sides = propose(np.array(render(layers, (VIEW, VIEW))[0])) * _sides(photo)
    window = _window(rng, around(photo[:2] + centre, sides), photo)
    closer = onto_view(window) @ onto(photo)
    view, label = render([layer.moved(closer) for layer in layers], (VIEW, VIEW))
    pixels, _ = photograph(rng, view, label, VIEW * sides[0] / _sides(window))
    return CloseView(pixels, np.asarray(label), _aspect(window), _ABSENT)


def wide_view(subjects: Subjects, rng: Generator) -> WideView:
    """A whole photo, or two side by side or one above the other."""
    size, corners = np.array([VIEW, VIEW]), [np.zeros(2, int)]
    aspect = log_uniform(rng, 0.5, 2)
    if chance(rng, 0.15):
        axis = int(chance(rng, 0.25))
        size[axis] //= 2
        corners.append(VIEW - size)
        aspect = log_uniform(rng, 0.4, 1.3) ** (-1 if axis else 1)
    view, labels = Image.new("RGB", (VIEW, VIEW)), Image.new("L", (VIEW, VIEW))
    boxes = np.zeros((2, 4), np.float32)
    for index, corner in enumerate(corners):
        subject = (subjects.tongue if chance(rng, 0.8) else subjects.other)(rng, as_taken=0.2)
        window = _whole_photo(rng, subject, aspect, smallest=0.06)
        decoys = 0 if subject.on_plain else int(rng.integers(4))
        width, height = size.tolist()
        part, label = render(_layers(subjects, rng, subject, window, decoys), (width, height))
        view.paste(part, tuple(corner))
        labels.paste(label, tuple(corner))
        if box := label.getbbox():
            boxes[index] = (box + np.tile(corner, 2)) / VIEW
    # However small the tongue is in the view, the photo itself has enough pixels.
    unit = np.maximum(size / _sides(window), 70)
    return WideView(photograph(rng, view, labels, unit)[0], boxes)


def _sides(box: np.ndarray) -> np.ndarray:
    return box[2:] - box[:2]


def _aspect(window: np.ndarray) -> np.ndarray:
    width, height = _sides(window)
    return np.array([width / height], np.float32)


def _shared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The intersection of two boxes."""
    return np.minimum(first * _OUTWARDS, second * _OUTWARDS) * _OUTWARDS


def _frame(rng: Generator, subject: Subject) -> np.ndarray:
    """The photo's edges: far from the tongue, tight around it, or cutting through it."""
    margins, kind = np.where(rng.random(4) < 0.15, rng.uniform(0, 0.25, 4), np.inf), rng.random()
    if kind < 0.16 or 0.25 < kind < 0.28:
        margins = rng.uniform(-0.02, 0.1, 4) * chance(rng, 0.85)
        margins[1] -= rng.uniform(0, 0.16) * chance(rng, 0.5)
    if kind < 0.04 or 0.28 < kind < 0.32:  # the tip or a side just touches the edge
        side = rng.choice([0, 2, 3, 3])
        margins[side] = -rng.uniform(0, _MAY_MISS[side])
    if 0.16 < kind < 0.28:
        side = rng.integers(4)
        margins[side] = -rng.uniform(_MUST_NOT_MISS[side], 0.65)
    elif kind > 0.99:  # nothing but the tongue's surface
        margins = -rng.uniform(0.1, 0.28, 4)
    frame = subject.box + margins * np.tile(_sides(subject.box), 2) * _OUTWARDS
    return frame if subject.frame is None else _shared(frame, subject.frame)


def _window(rng: Generator, box: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """The surroundings of ``box`` inside ``frame``, from an estimate that is somewhat wrong."""
    error = 0.2 if chance(rng, 0.12) else 0.06
    centre = (box[:2] + box[2:]) / 2 + (rng.normal(0, error, 2) * _sides(box)).clip(-0.5, 0.5)
    sides = _sides(box) * rng.lognormal(0, 1.3 * error) * rng.lognormal(0, 0.05, 2)
    centre = centre.clip(box[:2], box[2:])
    window = surroundings(torch.from_numpy(centre), torch.from_numpy(sides)).numpy()
    return _shared(window, frame)


def _whole_photo(rng: Generator, subject: Subject, aspect: float, smallest: float) -> np.ndarray:
    box = subject.box
    if subject.frame is not None:
        return _frame(rng, subject)
    share = log_uniform(rng, smallest, 2.3 * smallest if chance(rng, 0.2) else 0.8)
    extent = _sides(box).mean() / share * aspect ** np.array([0.5, -0.5])
    room = np.abs(extent - _sides(box)) + _sides(box) * chance(rng, 0.15)
    return around((box[:2] + box[2:]) / 2 + rng.uniform(-0.5, 0.5, 2) * room, extent)


def _layers(
    subjects: Subjects, rng: Generator, subject: Subject, window: np.ndarray, decoys: int
) -> list[Layer]:
    """The subject and its background, with ``window`` as the unit square."""
    to_view = onto_view(window)
    layers = [layer.moved(to_view) for layer in subject.layers]
    if subject.frame is not None:
        return layers
    if subject.on_plain or chance(rng, 0.05):
        behind = Layer(Image.new("RGB", (1, 1), _plain_colour(rng)), np.eye(3))
    else:
        behind = subjects.backdrop(rng, np.eye(3), 0.3 if decoys else 0.12)
    return [behind, *(subjects.decoy(rng) for _ in range(decoys)), *layers]


def _neighbour(
    subjects: Subjects, rng: Generator, subject: Subject, window: np.ndarray
) -> list[Layer]:
    """A second tongue at the view's edge, which the mask must leave out."""
    other = subjects.tongue(rng, as_taken=1)
    assert other.frame is not None
    axis, side = int(chance(rng, 0.25)), either_sign(rng)
    shift = np.zeros(2)
    shift[axis] = subject.box[axis + 1 + side] - other.frame[axis + 1 - side] + 0.03 * side
    photo = other.layers[0].moved(onto_view(window) @ onto([*shift, *(shift + 1)]))
    return [Layer(photo.image, photo.placement)]


def _plain_colour(rng: Generator) -> tuple[int, ...]:
    level = (0, 0, 255, rng.integers(256))[rng.integers(4)]
    return (int(level),) * 3


def _padded(
    rng: Generator, view: Image.Image, label: Image.Image, inside: np.ndarray
) -> tuple[Image.Image, Image.Image]:
    """Both pictures, plain outside the box ``inside``."""
    pictures = Image.new("RGB", view.size, _plain_colour(rng)), Image.new("L", view.size)
    box = as_box(inside)
    for picture, content in zip(pictures, (view, label), strict=True):
        picture.paste(content.crop(box), box[:2])
    return pictures
