"""Turns clinic crops into the scenes that the locator will meet: selfies, and photos of anything.

A far scene is what the first pass sees, and a near one what the second does. Whatever is done to
a tongue is done to closed mouths and objects too, so that no trace of pasting gives the answer.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from edge_tongue.data.synthetic.tongue import SIGNS, draw_tongue
from edge_tongue.models.locator import distractors
from edge_tongue.models.locator.layers import Layer, onto_view, placed, rotation
from edge_tongue.models.locator.sources import Source, from_mask
from edge_tongue.runtime.locate import as_box

_LUMA = np.array([0.3, 0.59, 0.11])
_MIRROR = np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1]])


@dataclass(frozen=True)
class Scene:
    layers: list[Layer]

    @property
    def has_tongue(self) -> bool:
        return any(layer.label for layer in self.layers)


class _Pool:
    """Sources from several sets. A large set is drawn from more often, but not in proportion."""

    def __init__(self, sets: Sequence[Sequence[Source]], fallback: Sequence[Source] = ()) -> None:
        self._sets = [sources for sources in sets if sources] or [fallback]
        self._bounds = np.cumsum([len(sources) ** (1 / 3) for sources in self._sets])

    def pick(self, rng: np.random.Generator) -> Source:
        sources = self._sets[self._bounds.searchsorted(rng.uniform(0, self._bounds[-1]))]
        return sources[rng.integers(len(sources))]


class Scenes:
    """An endless supply, from sets of ``mouths`` (some with a tongue) and of ``plain`` photos."""

    def __init__(
        self,
        mouths: Sequence[Sequence[Source]],
        plain: Sequence[Sequence[Source]],
        rng: np.random.Generator,
        drawings: int = 256,
    ) -> None:
        self._rng = rng
        blobs = [distractors.blob(rng) for _ in range(drawings)]
        walls = [Source(distractors.mottled(rng, rng.uniform(30, 240, 3), 0.3)) for _ in range(16)]
        signs = (rng.choice(SIGNS, rng.integers(1, 5)) for _ in range(drawings))
        drawn = [from_mask(*draw_tongue(set(chosen), rng, (256, 256))) for chosen in signs]
        self._drawn, self._blobs = _Pool([drawn]), _Pool([blobs])
        self._heads = _Pool([[distractors.head(rng) for _ in range(16)]])
        self._tongues = _Pool([[s for s in part if s.label] for part in mouths])
        self._closed = _Pool([[s for s in part if not s.label] for part in mouths], blobs)
        self._objects = _Pool([[s for s in part if s.alpha] for part in plain], blobs)
        self._places = _Pool([[s for s in part if not s.alpha] for part in plain], walls)
        self._feathered = distractors.feathered()

    def using(self, rng: np.random.Generator) -> Scenes:
        other = copy.copy(self)
        other._rng = rng
        return other

    def compose(self) -> Scene:
        near = self._chance(0.5)
        source, focus, colours = self._tongue() if self._chance(0.62) else self._other()
        if not source.alpha and self._chance(0.25):
            layers = [self._as_taken(source, focus, near, colours)]
        else:
            layers = self._staged(source, focus, near, colours)
        if self._chance(0.5):
            layers = [replace(layer, placement=_MIRROR @ layer.placement) for layer in layers]
        return Scene(layers)

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _between(self, low: float, high: float) -> float:
        """Evenly on a log scale."""
        return low * (high / low) ** self._rng.random()

    def _tongue(self) -> tuple[Source, np.ndarray, None]:
        source = (self._drawn if self._chance(0.05) else self._tongues).pick(self._rng)
        return source, _tongue_box(source), None

    def _other(self) -> tuple[Source, np.ndarray, tuple[float, ...] | None]:
        """Something that is no tongue, the box that a first pass might give it, and its colours."""
        rng, kind = self._rng, self._rng.random()
        if kind < 0.3:
            source, colours = self._closed.pick(rng), None
        elif kind < 0.42:
            source, box, colours = self._tongue()
            if source.outlined and self._chance(0.4):
                return distractors.emptied(source, rng), box, None
            source = _beside(source, box, rng) or self._closed.pick(rng)
        elif kind < 0.5:
            source, colours = self._blobs.pick(rng), None
        elif kind < 0.72:
            source, colours = self._objects.pick(rng), self._recolouring()
        else:
            source, colours = self._places.pick(rng), self._recolouring()
            source = source.cropped(as_box(self._part(source, 0.12)))
        return source, self._part(source, 0.7 if source.alpha else 0.45), colours

    def _part(self, source: Source, least: float) -> np.ndarray:
        """A random box in the picture, with sides from ``least`` of its shorter side."""
        size = np.array(source.image.size)
        sides = size.min() * self._between(least, 1) * self._rng.uniform(0.8, 1.3, 2)
        sides = np.minimum(np.ceil(sides), size)
        start = np.floor(self._rng.random(2) * (size - sides))
        return np.concatenate([start, start + sides])

    def _recolouring(self) -> tuple[float, ...] | None:
        """Often to flesh: few photos of things are pink, and those are the ones that matter."""
        kind = self._rng.random()
        if kind < 0.5:
            return None
        if kind < 0.65:
            return _colour_matrix(np.eye(3)[self._rng.permutation(3)])
        flesh, contrast = distractors.flesh_colour(self._rng), self._rng.uniform(0.4, 1)
        matrix = 0.8 * contrast * np.outer(flesh / 150, _LUMA) + 0.2 * np.eye(3)
        return _colour_matrix(matrix, 0.8 * (1 - contrast) * flesh)

    def _window(self, centre: np.ndarray, sides: np.ndarray, near: bool) -> np.ndarray:
        """A window on something of ``sides`` at ``centre``; it may cut a little of it off."""
        rng = self._rng
        if near:
            zoom = max(1.55 * rng.lognormal(0, 0.2), 1.02) * rng.lognormal(0, 0.08, 2)
            extent = np.maximum(sides, 0.75 * sides.max()) * zoom
            centre = centre + rng.normal(0, 0.06, 2) * extent
        else:
            squash = self._between(0.5, 2) ** np.array([0.5, -0.5])
            extent = sides.mean() / self._between(0.07, 0.6) * squash
            centre = centre + rng.uniform(-0.5, 0.5, 2) * np.abs(extent - 0.8 * sides)
        return np.concatenate([centre - extent / 2, centre + extent / 2])

    def _as_taken(
        self, source: Source, focus: np.ndarray, near: bool, colours: tuple[float, ...] | None
    ) -> Layer:
        size = np.tile(source.image.size, 2)
        window = self._window((focus[:2] + focus[2:]) / 2, focus[2:] - focus[:2], True)
        if not near:
            window = size * [0, 0, 1, 1] + self._rng.uniform(0, 0.06, 4) * size * [1, 1, -1, -1]
            window = np.concatenate([np.minimum(window, focus)[:2], np.maximum(window, focus)[2:]])
        elif self._chance(0.12):
            window = focus
        placement = onto_view((window / size).clip(0, 1))
        return Layer(source.image, placement, None, source.label, colours, self._chance(0.5))

    def _staged(
        self, source: Source, focus: np.ndarray, near: bool, colours: tuple[float, ...] | None
    ) -> list[Layer]:
        rng, style = self._rng, self._rng.random()
        cut_out = style < 0.07 and bool(source.alpha or (source.outlined and source.label))
        in_head = style > 0.55 and (not source.alpha or style > 0.8)
        sides = focus[2:] - focus[:2]
        if not source.alpha and (in_head or self._chance(0.2)):
            reach = focus + np.tile(sides, 2) * rng.uniform(0.15, 0.6, 4) * [-1, -1, 1, 1]
            reach = reach.clip(0, np.tile(source.image.size, 2)).round()
            source, focus = source.cropped(as_box(reach)), focus - np.tile(reach[:2], 2)

        # Now and then at any angle, as when a photo has lost its orientation tag.
        angle = rng.uniform(-np.pi, np.pi) if self._chance(0.06) else rng.normal(0, 0.3)
        angle *= self._chance(0.8)
        turned = np.hypot(sides * np.cos(angle), sides[::-1] * np.sin(angle))
        # From coordinates that are the source's pixels, with the focus in the middle.
        stage = onto_view(self._window(np.zeros(2), turned, near)) @ rotation(angle)

        black = cut_out and self._chance(0.7)
        layers = [] if black else self._backdrop(near)
        if in_head:
            head, size = self._heads.pick(rng), sides.mean() * rng.uniform((2.4, 3.4), (3.4, 4.6))
            skin = _skin(self._closed.pick(rng) if source.alpha else source)
            tint = _colour_matrix(np.diag(skin * rng.uniform(0.9, 1.1) / distractors.HEAD_LEVEL))
            centre = (0.5 - np.array(distractors.HEAD_MOUTH)) * size
            layers.append(Layer(head.image, stage @ placed(centre, size), head.alpha, None, tint))

        soft = self._feathered if in_head or self._chance(0.2) else None
        alpha = source.alpha or (source.label if cut_out else soft)
        size = np.array(source.image.size)
        placement = stage @ placed(size / 2 - (focus[:2] + focus[2:]) / 2, size)
        image = source.image
        smooth = self._chance(0.4)
        if self._chance(0.25 if near else 0.5):  # as a photo of fewer pixels
            image = image.reduce(max(1, min(int(rng.integers(2, 5)), int(sides.min() / 36))))
        return [*layers, Layer(image, placement, alpha, source.label, colours, smooth)]

    def _backdrop(self, near: bool) -> list[Layer]:
        """A place or a bare wall, with things in front of it that draw the eye."""
        rng, place = self._rng, self._places.pick(self._rng)
        window = self._part(place, 0.12 if near else 0.3) / np.tile(place.image.size, 2)
        colours = self._recolouring() if self._chance(0.6) else None
        if self._chance(0.12):
            wall = rng.uniform(0, 255) + rng.normal(0, 30, 3) * self._chance(0.6)
            colours = _colour_matrix(np.zeros((3, 3)), wall)
        layers = [Layer(place.image, onto_view(window), colours=colours)]
        for _ in range(0 if near else rng.integers(4)):
            pool = (self._objects, self._objects, self._blobs, self._closed)[rng.integers(4)]
            thing = pool.pick(rng)
            sides = self._between(0.12, 0.55) * rng.uniform(0.8, 1.2, 2)
            placement = placed(rng.random(2), sides, rng.normal(0, 0.4))
            colours = self._recolouring() if pool is self._objects else None
            layers.append(Layer(thing.image, placement, thing.alpha, colours=colours))
        return layers


def _tongue_box(source: Source) -> np.ndarray:
    assert source.label
    return np.array(source.label.getbbox(), float)


def _beside(source: Source, box: np.ndarray, rng: np.random.Generator) -> Source | None:
    """The cheek, chin or lip to one side of the tongue, if the photo shows enough of it."""
    strip, side = np.array([0, 0, *source.image.size]), rng.integers(4)
    strip[side] = box[side - 2]
    wide_enough = (strip[2:] - strip[:2]).min() >= 40
    return Source(source.image.crop(as_box(strip))) if wide_enough else None


def _skin(source: Source) -> np.ndarray:
    """The median colour down the picture's two sides."""
    thumbnail = np.asarray(source.image.resize((10, 6), Image.Resampling.NEAREST))
    return np.median(thumbnail[:, [0, -1]].reshape(-1, 3), axis=0)


def _colour_matrix(matrix: np.ndarray, offset: np.ndarray | None = None) -> tuple[float, ...]:
    return tuple(np.column_stack([matrix, np.zeros(3) if offset is None else offset]).flat)
