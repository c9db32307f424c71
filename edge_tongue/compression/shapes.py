"""The shapes that a student may have, and the model that each starts as."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from edge_tongue.compression.pruning import can_prune, prune_into
from edge_tongue.models.rwa.network import RWA


@dataclass(frozen=True)
class Shape:
    widths: tuple[int, ...]
    """Multiples of 16, which is what the INT8 kernels work in."""
    size: int

    def __str__(self) -> str:
        return f"{'-'.join(map(str, self.widths))} channels at {self.size} px"


SHAPES = [
    Shape((32, 48, 64, 96), 96),
    Shape((48, 96, 128, 192), 128),
    Shape((48, 96, 128, 192), 160),
    Shape((64, 96, 160, 256), 160),
    Shape((64, 128, 192, 256), 224),
]


def shapes_for(size: int, widths: Sequence[int]) -> list[Shape]:
    """For a teacher with this crop, and with ``widths`` if it is a student itself.

    None sees more pixels than it. Nor is any its own shape, which only noise would time as faster.
    """
    shapes = dict.fromkeys(replace(shape, size=min(shape.size, size)) for shape in SHAPES)
    return [shape for shape in shapes if shape != Shape(tuple(widths), size)]


def student_of(teacher: RWA, shape: Shape, crops: Tensor, seed: int) -> RWA:
    """Pruned from the teacher where that is a ResNet of basic blocks, and otherwise random."""
    torch.manual_seed(seed)
    student = RWA(
        replace(teacher.config, backbone="slim", widths=shape.widths, size=shape.size),
        teacher.tasks,
    )
    for name in ("mean", "std", "matrix"):
        student.get_buffer(name).copy_(teacher.get_buffer(name))
    if can_prune(teacher, student):
        prune_into(student, teacher, crops)
    return student
