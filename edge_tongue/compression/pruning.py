"""Starts a student as the most used channels of its teacher's first block in each stage."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from edge_tongue.models.rwa.network import RWA

_STAGES = ("layer1", "layer2", "layer3", "layer4")


def can_prune(teacher: RWA, student: RWA) -> bool:
    """Whether every weight of the student's backbone is a part of the teacher's of that name."""
    large = teacher.backbone.state_dict()
    return all(
        name in large
        and large[name].shape[2:] == small.shape[2:]
        and all(a >= b for a, b in zip(large[name].shape, small.shape, strict=True))
        for name, small in student.backbone.state_dict().items()
    )


@torch.no_grad()
def prune_into(student: RWA, teacher: RWA, crops: Tensor) -> None:
    """Copy the channels that are used most on ``crops``, uint8 (N, S, S, 3)."""
    use = _use_of_inputs(teacher, crops)

    def most_used(width: int, *readers: str) -> Tensor:
        total = torch.stack([use[name] for name in readers if name in use]).sum(0)
        return total.topk(width).indices.sort().values

    def copy(conv: str, norm: str, outputs: Tensor, inputs: Tensor) -> None:
        small, large = student.backbone, teacher.backbone
        small.get_submodule(conv).weight.copy_(large.get_submodule(conv).weight[outputs][:, inputs])
        state = large.get_submodule(norm).state_dict()
        kept = {name: value[outputs] if value.ndim else value for name, value in state.items()}
        small.get_submodule(norm).load_state_dict(kept)

    widths = student.backbone.feature_info.channels()
    # Within a stage the skip connection ties the channels, so each stage makes one choice.
    inputs = most_used(widths[0], "layer1.0.conv1", "layer1.1.conv1")
    copy("conv1", "bn1", inputs, torch.arange(3))
    for stage, width in zip(_STAGES, widths, strict=True):
        block = f"{stage}.0"
        inner = most_used(width, f"{block}.conv2")
        outputs = inputs
        if stage != _STAGES[0]:
            reader = f"{stage}.1.conv1"
            outputs = most_used(width, reader if reader in use else stage)
            copy(f"{block}.downsample.0", f"{block}.downsample.1", outputs, inputs)
        copy(f"{block}.conv1", f"{block}.bn1", inner, inputs)
        copy(f"{block}.conv2", f"{block}.bn2", outputs, inner)
        inputs = outputs


def _use_of_inputs(teacher: RWA, crops: Tensor) -> dict[str, Tensor]:
    """By convolution, each input channel's spread times the length of the weights that read it.

    By stage, for a teacher with no second block to read them, the spread of its output channels.
    """
    use: dict[str, Tensor] = {}
    names = {module: name for name, module in teacher.backbone.named_modules()}

    def measure(conv: nn.Conv2d, inputs: tuple[Tensor]) -> None:
        use[names[conv]] = inputs[0].std((0, 2, 3)) * conv.weight.square().sum((0, 2, 3)).sqrt()

    hooks = [m.register_forward_pre_hook(measure) for m in names if isinstance(m, nn.Conv2d)]
    maps = teacher.eval().stages(crops)
    for hook in hooks:
        hook.remove()
    return use | {stage: x.std((0, 2, 3)) for stage, x in zip(_STAGES, maps, strict=True)}
