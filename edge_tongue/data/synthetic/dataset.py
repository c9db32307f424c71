"""A data set of drawn tongues whose signs follow the constitution matrix."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from edge_tongue.data.example import Example
from edge_tongue.data.labels.constitutions import CLASSES, SIGNS
from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.runtime.parallel import ordered_map

_PREFIX = "synthetic-demo-"


def draw_dataset(
    folder: Path, per_class: Mapping[str, int], classes: Sequence[str] = CLASSES, side: int = 192
) -> None:
    """Write ``folder/SPLIT/CLASS/*.jpg``, with ``per_class[SPLIT]`` pictures in each."""
    jobs = [
        (label, folder / split / label / f"{_PREFIX}{index:03}.jpg")
        for split, count in per_class.items()
        for label in classes
        for index in range(count)
    ]

    def draw(seed: int) -> None:
        label, path = jobs[seed]
        pixels, _ = draw_tongue(SIGNS[label], np.random.default_rng(seed), (side, side))
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path, quality=92)

    list(ordered_map(draw, range(len(jobs))))


def is_synthetic(examples: Sequence[Example]) -> bool:
    """Known by the pictures' names, so that any model trained on them is marked."""
    return any(example.path.name.startswith(_PREFIX) for example in examples)
