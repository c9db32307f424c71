"""What a training scene is of: a tongue or a look-alike, posed and set in a face.

A subject's coordinates have the tongue's centre at the origin and its width as the unit. Whatever
is done to a tongue is done to closed mouths and objects too, so that the networks cannot tell them
apart by the traces of pasting.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator
from PIL import Image

from edge_tongue.data.synthetic.tongue import SIGNS, draw_tongue
from edge_tongue.models.locator import distractors, portraits
from edge_tongue.models.locator.draws import Pool, chance, either_sign, log_uniform, random_box
from edge_tongue.models.locator.layers import (
    TRANSPARENT,
    Colours,
    Layer,
    around,
    bounds,
    colour_matrix,
    onto,
    onto_view,
    rotation,
)
from edge_tongue.models.locator.sources import Source, from_mask
from edge_tongue.runtime.locate import as_box
from edge_tongue.runtime.outcomes import Outcome

_LUMA = np.array([0.3, 0.59, 0.11])
_UPRIGHT, _ON_ITS_SIDE = np.radians([38, 60])

Faults = dict[Outcome, bool]
"""Whether each fault is present. A borderline fault is left out, and has no loss."""


def grade(fault: Outcome, value: float, harmless: float, harmful: float) -> Faults:
    return {} if harmless < value < harmful else {fault: value >= harmful}


@dataclass(frozen=True)
class Subject:
    layers: list[Layer]
    box: np.ndarray
    """Of the tongue, or of the part that a detector might take for one."""
    frame: np.ndarray | None = None
    """The photo's own edges, if it is shown as it was taken."""
    on_plain: bool = False
    """Whether it is cut out, and belongs on a plain background."""
    faults: Faults = field(default_factory=dict)

    @property
    def is_tongue(self) -> bool:
        return any(layer.label for layer in self.layers)


class Subjects:
    """Makes subjects from sets of ``mouths`` (some with a tongue) and of ``plain`` photos."""

    def __init__(
        self,
        mouths: Sequence[Sequence[Source]],
        plain: Sequence[Sequence[Source]],
        rng: Generator,
        drawings: int,
    ) -> None:
        def drawn_tongue() -> Source:
            signs = set(rng.choice(SIGNS, rng.integers(1, 5)))
            height = int(log_uniform(rng, 128, 400))
            size = int(height * rng.choice([1, 1, 0.8, 1.33])), height
            return from_mask(*draw_tongue(signs, rng, size))

        blobs, flowers, lips, heads, bodies, tongues = (
            [draw(rng) for _ in range(drawings)]
            for draw in (
                *(distractors.blob, distractors.flower, distractors.mouth),
                *(portraits.head, portraits.body, lambda _: drawn_tongue()),
            )
        )
        walls = [Source(distractors.mottled(rng, rng.uniform(30, 240, 3), 0.3)) for _ in range(16)]
        self._drawn, self._lookalikes = Pool([tongues]), Pool([blobs, flowers, lips])
        self._heads, self._bodies = Pool([heads]), Pool([bodies])
        self._tongues = Pool([[s for s in part if s.label] for part in mouths])
        self._closed = Pool([[s for s in part if not s.label] for part in mouths], lips)
        self._objects = Pool([[s for s in part if s.alpha] for part in plain], blobs)
        self._places = Pool([[s for s in part if not s.alpha] for part in plain], walls)
        self._jaws = [portraits.beyond_jaw(rng) for _ in range(drawings)]
        self._feathered = portraits.feathered()

    def tongue(self, rng: Generator, as_taken: float) -> Subject:
        """``as_taken`` is the probability that the photo keeps its own frame and background."""
        source = (self._drawn if chance(rng, 0.05) else self._tongues).pick(rng)
        return self._posed(rng, source, source.outline, None, chance(rng, as_taken))

    def other(self, rng: Generator, as_taken: float) -> Subject:
        """Something that is no tongue."""
        kind, colours, focus = rng.random(), None, None
        if kind < 0.18:
            source = self._closed.pick(rng)
        elif kind < 0.3:
            source = self._tongues.pick(rng)
            if source.outlined and chance(rng, 0.3):
                source, focus = distractors.emptied(source, rng), bounds(np.eye(3), source.outline)
            else:
                source = _beside_tongue(rng, source) or self._closed.pick(rng)
        elif kind < 0.48:
            source = self._lookalikes.pick(rng)
        else:
            source = (self._objects if kind < 0.66 else self._places).pick(rng)
            colours = _recolouring(rng)
        if focus is None:
            focus = random_box(rng, source.image.size, 0.15 if kind > 0.66 else 0.35)
        points = focus[[[0, 2, 0, 2], [1, 1, 3, 3]]]
        return self._posed(rng, source, points, colours, chance(rng, as_taken) and not source.alpha)

    def backdrop(self, rng: Generator, placement: np.ndarray, least: float) -> Layer:
        """A place, a bare wall or dark hair. ``least`` is the smallest share of a place shown."""
        image, kind = self._places.pick(rng).image, rng.random()
        colours = _recolouring(rng) if kind < 0.45 else None
        if kind > 0.88:
            colours = colour_matrix(np.zeros((3, 3)), rng.uniform(0, 255) + rng.normal(0, 25, 3))
        elif kind > 0.72:
            colours = colour_matrix(rng.uniform(0.05, 0.35) * np.outer(np.ones(3), _LUMA))
        part = image.crop(as_box(random_box(rng, image.size, least)))
        return Layer(part, placement, colours=colours)

    def decoy(self, rng: Generator) -> Layer:
        """An object, a look-alike or a closed mouth, somewhere in the unit square."""
        pool = (self._objects, self._objects, self._lookalikes, self._closed)[rng.integers(4)]
        thing = pool.pick(rng)
        box = around(rng.random(2), log_uniform(rng, 0.1, 0.55) * rng.uniform(0.8, 1.2, 2))
        colours = _recolouring(rng) if pool is self._objects else None
        return Layer(thing.image, onto(box), thing.alpha or self._feathered, colours=colours)

    def _posed(
        self,
        rng: Generator,
        source: Source,
        points: np.ndarray,
        colours: Colours | None,
        as_taken: bool,
    ) -> Subject:
        """``points`` (2, K) outline the subject in the source's pixels."""
        box = bounds(np.eye(3), points)
        centre, width = (box[:2] + box[2:]) / 2, box[2] - box[0]
        from_pixels = onto_view([*centre, *(centre + width)])
        points = (points - centre[:, None]) / width
        whole = from_pixels @ onto([0, 0, *source.image.size])
        photo = Layer(source.image, whole, source.alpha, source.label, colours)
        layers = [replace(photo, smooth=chance(rng, 0.15))]

        style, shear = rng.random(), 0.0
        has_edge = source.outlined and source.label is not None
        cut_out = not as_taken and style < 0.09 and bool(has_edge or source.alpha)
        if cut_out:
            layers = [replace(photo, alpha=source.alpha or TRANSPARENT)]
        elif not as_taken and style > (0.75 if source.alpha else 0.35):
            layers = [photo if source.alpha else self._trimmed(rng, photo, box, from_pixels)]
            if chance(rng, 0.3):
                sideways = chance(rng, 0.45)
                shear = either_sign(rng) * rng.uniform(*((0.75, 1.7) if sideways else (0, 0.3)))
                stretch = rng.uniform(*((0.5, 0.9) if sideways else (0.9, 1.4)))
                layers, points = _bent(layers[0], points, shear * stretch, stretch)
            layers = [*self._portrait(rng, source, shear), *layers]
        if has_edge and not (cut_out or shear) and chance(rng, 0.25):
            jaw = self._jaws[rng.integers(len(self._jaws))]
            beyond = replace(self.backdrop(rng, onto(portraits.JAW_BOX), 0.2), alpha=jaw)
            layers += [beyond, replace(photo, alpha=TRANSPARENT)]

        angle = _angle(rng, as_taken)
        height = log_uniform(rng, 0.85, 1.2) if source.label else log_uniform(rng, 0.7, 1.7)
        pose = rotation(angle) @ np.diag([either_sign(rng), height if chance(rng, 0.6) else 1, 1])
        faults = grade(Outcome.NOT_UPRIGHT, abs(angle), _UPRIGHT, _ON_ITS_SIDE)
        faults[Outcome.SIDEWAYS] = abs(shear) > 0.5
        frame = bounds(pose @ whole) if as_taken else None
        layers = [layer.moved(pose) for layer in layers]
        return Subject(layers, bounds(pose, points), frame, cut_out, faults)

    def _trimmed(
        self, rng: Generator, photo: Layer, box: np.ndarray, from_pixels: np.ndarray
    ) -> Layer:
        """The part of ``photo`` around ``box``, with edges that fade into the head behind it."""
        reach = box + np.tile(box[2:] - box[:2], 2) * rng.uniform(0.2, 0.7, 4) * [-1, -1, 1, 1]
        part = as_box(reach.clip(0, np.tile(photo.image.size, 2)).round())
        label = photo.label and photo.label.crop(part)
        placement = from_pixels @ onto(part)
        return Layer(photo.image.crop(part), placement, self._feathered, label, photo.colours)

    def _portrait(self, rng: Generator, source: Source, shear: float) -> list[Layer]:
        """A body and a head. Under a tongue that points sideways, the head is often in profile."""
        head, body = self._heads.pick(rng), self._bodies.pick(rng)
        skin = (self._closed.pick(rng) if source.alpha else source).skin
        tint = colour_matrix(np.diag(skin * rng.uniform(0.9, 1.1) / portraits.SKIN_LEVEL))
        size = np.diag([*(rng.uniform(0.8, 1.2) * rng.uniform(0.9, 1.1, 2)), 1])
        turned = abs(shear) > 0.5 and chance(rng, 0.5)
        size[0, 2] = -np.sign(shear) * rng.uniform(0.6, 1.1) if turned else rng.normal(0, 0.15)
        return [
            Layer(body.image, size @ onto(portraits.BODY_BOX), body.alpha),
            Layer(head.image, size @ onto(portraits.HEAD_BOX), head.alpha, colours=tint),
        ]


def _angle(rng: Generator, as_taken: bool) -> float:
    """From -π to π. A photo that keeps its frame turns only by right angles."""
    if chance(rng, 0.11):
        right_angle = rng.choice([-0.5, 0.5, 1]) * np.pi
        angle = right_angle + (0 if as_taken else rng.normal(0, 0.35))
        return (angle + np.pi) % (2 * np.pi) - np.pi
    return 0 if as_taken or chance(rng, 0.15) else rng.normal(0, 0.28)


def _bent(
    photo: Layer, points: np.ndarray, shear: float, stretch: float
) -> tuple[list[Layer], np.ndarray]:
    """``photo`` and ``points``, sheared and stretched below the tongue's root."""
    root = 0.8 * points[1].min() + 0.2 * points[1].max()
    bend = np.array([[1, shear, -shear * root], [0, stretch, (1 - stretch) * root], [0, 0, 1]])
    (width, height), (_, top, _, bottom) = photo.image.size, bounds(photo.placement)
    row = int(np.clip(height * (root - top) / (bottom - top), 1, height - 1))
    alpha = photo.alpha and photo.alpha.resize((width, height), Image.Resampling.NEAREST)

    def rows(start: int, stop: int) -> Layer:
        part = (0, start, width, stop)
        placement = photo.placement @ onto([0, start / height, 1, stop / height])
        outline, label = (picture and picture.crop(part) for picture in (alpha, photo.label))
        return Layer(photo.image.crop(part), placement, outline, label, photo.colours)

    moved = np.where(points[1] > root, bend[:2, :2] @ points + bend[:2, 2:], points)
    return [rows(0, row + 1), rows(row, height).moved(bend)], moved


def _beside_tongue(rng: Generator, source: Source) -> Source | None:
    """The cheek, chin, or lip and teeth to one side of the tongue, if the photo shows enough."""
    strip, side = np.array([0, 0, *source.image.size]), rng.integers(4)
    strip[side] = bounds(np.eye(3), source.outline)[side - 2]
    wide_enough = (strip[2:] - strip[:2]).min() >= 40
    return Source(source.image.crop(as_box(strip))) if wide_enough else None


def _recolouring(rng: Generator) -> Colours | None:
    """Often to a flesh colour: few photos of things are pink, and those are the hard ones."""
    kind = rng.random()
    if kind < 0.5:
        return None
    if kind < 0.62:
        return colour_matrix(np.eye(3)[rng.permutation(3)])
    flesh, contrast = distractors.flesh_colour(rng), rng.uniform(0.4, 1)
    matrix = 0.8 * contrast * np.outer(flesh / 150, _LUMA) + 0.2 * np.eye(3)
    return colour_matrix(matrix, 0.8 * (1 - contrast) * flesh)
