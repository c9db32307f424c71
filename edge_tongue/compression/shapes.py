"""The shapes that a student may have, and the model that each starts as."""

from dataclasses import dataclass, replace

import torch

from edge_tongue.models.rwa.config import RWAConfig
from edge_tongue.models.rwa.network import RWA
from edge_tongue.runs.run import Run


@dataclass(frozen=True)
class Shape:
    widths: tuple[int, ...]
    """Multiples of 16, which is what the INT8 kernels work in."""
    depths: tuple[int, ...]
    size: int

    def __str__(self) -> str:
        return f"{'-'.join(map(str, self.widths))} channels at {self.size} px"


SHAPES = [
    Shape((32, 48, 96, 128), (1, 1, 1, 1), 96),
    Shape((32, 64, 128, 160), (1, 1, 1, 1), 128),
    Shape((48, 96, 128, 160), (1, 1, 1, 1), 160),
    Shape((64, 96, 160, 256), (1, 1, 2, 1), 192),
]
FIRST_TRIED = 2


def shapes_for(teacher: Run) -> list[Shape]:
    """None sees more pixels than the teacher, and none has the teacher's own shape."""
    config, largest = teacher.model.config, max(teacher.preprocessing.size // 32 * 32, 64)
    own = Shape(tuple(getattr(config, "widths", ())), tuple(getattr(config, "depths", ())), largest)
    shapes = dict.fromkeys(replace(shape, size=min(shape.size, largest)) for shape in SHAPES)
    return [shape for shape in shapes if shape != own]


def student_of(teacher: Run, shape: Shape, camera: str, seed: int) -> Run:
    """An untrained RWA with random weights, for the teacher's tasks and photos."""
    torch.manual_seed(seed)
    config = teacher.model.config
    if not isinstance(config, RWAConfig):
        config = RWAConfig(locate=config.locate, attribute_head=False)
    config = replace(
        config,
        backbone="dense",
        wavelet_attention=False,  # it would take over a third of a student's time
        reshape_fusion=True,
        weights=None,
        recipe="default",
        camera=camera,
        seed=seed,
        **vars(shape),
    )
    return replace(
        teacher,
        model=RWA(config, teacher.tasks).eval(),
        preprocessing=replace(teacher.preprocessing, size=shape.size),
        teacher=replace(teacher, teacher=None),
        calibration={},
        familiarity=None,
    )
