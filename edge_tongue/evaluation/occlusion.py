"""Which part of a crop an answer rests on: hide each part in turn, and see what the answer loses.

It needs no gradients, so it works alike for every model, and in the base install.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from PIL import Image

from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.predictions import classify
from edge_tongue.runtime.task import Task, class_slices

CELLS = 8
"""Along each side of the crop."""
_SIDES = (2, 4)  # in cells, of the squares that are hidden


@dataclass(frozen=True)
class ClassMap:
    label: str
    """The likeliest class."""
    probability: float
    lowest: float
    """Its lowest probability with one square hidden."""
    values: np.ndarray
    """(CELLS, CELLS): how far its log-odds fall, on average, when that cell is hidden."""


def class_maps(engine: Engine, crop: np.ndarray, tasks: Sequence[Task]) -> dict[str, ClassMap]:
    """By task, for a uint8 crop (S, S, 3)."""
    places = [(n, y, x) for n in _SIDES for y, x in product(range(CELLS - n + 1), repeat=2)]
    squares = np.zeros((len(places), CELLS, CELLS), bool)
    for square, (side, y, x) in zip(squares, places, strict=True):
        square[y : y + side, x : x + side] = True
    crops = [crop, *(hidden(crop, square) for square in squares)]
    answers, maps = classify(engine, crops)["probabilities"].astype(float), {}
    for task, classes in zip(tasks, class_slices(tasks), strict=True):
        top = int(answers[0, classes].argmax())
        own, others = answers[:, classes][:, top], np.delete(answers[:, classes], top, 1).sum(1)
        odds = np.log((own + 1e-12) / (others + 1e-12))
        values = np.tensordot(odds[0] - odds[1:], squares, 1) / squares.sum(0)
        maps[task.name] = ClassMap(task.classes[top], own[0], own[1:].min(), values)
    return maps


def hidden(crop: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """``crop`` with its mean colour in the true cells of a square grid.

    The edges fade, because a model takes a sharp one for a fissure.
    """
    weights = Image.fromarray(cells * np.uint8(255)).resize(
        crop.shape[:2], Image.Resampling.BILINEAR
    )
    colour = tuple(crop[::4, ::4].mean((0, 1)).round().astype(int).tolist())
    copy = Image.fromarray(crop).copy()
    copy.paste(colour, mask=weights)
    return np.array(copy)
