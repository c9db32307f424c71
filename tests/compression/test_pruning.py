import torch

from edge_tongue.compression.pruning import can_prune
from edge_tongue.compression.shapes import SHAPES, Shape, student_of
from edge_tongue.models.rwa.network import RWA, RWAConfig
from tests.tables import tasks

CROPS = torch.randint(256, (4, 64, 64, 3), generator=torch.Generator().manual_seed(0)).byte()


def test_channels_that_do_nothing_are_the_ones_cut():
    torch.manual_seed(0)
    teacher = RWA(RWAConfig(widths=(32, 32, 48, 64)), tasks()).eval()
    kept = {}
    for name, norm in teacher.backbone.named_modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            # A block's inner channels are its own; the others are tied by the skip connection.
            group = (
                name if name.endswith(".bn1") else name.partition(".")[0].replace("bn1", "layer1")
            )
            live = kept.setdefault(group, torch.randperm(norm.num_features)[:16].sort().values)
            norm.weight.data.zero_()[live] = 1 + torch.rand(16)
            norm.bias.data[live] = 1.0
    student = student_of(teacher, Shape((16, 16, 16, 16), 64), CROPS, seed=0).eval()
    maps = zip(teacher.stages(CROPS), student.stages(CROPS), strict=True)
    for stage, (large, small) in enumerate(maps, start=1):
        torch.testing.assert_close(small, large[:, kept[f"layer{stage}"]], atol=1e-4, rtol=1e-4)


def test_every_shape_is_a_part_of_the_default_teacher_and_of_no_mobilenet():
    resnet, mobile = (
        RWA(RWAConfig(), tasks()),
        RWA(RWAConfig(backbone="mobilenetv3_small_050"), tasks()),
    )
    for shape in SHAPES:
        student = student_of(mobile, shape, CROPS, seed=0)
        assert can_prune(resnet, student) and not can_prune(mobile, student)
    student = student_of(resnet, SHAPES[0], CROPS, seed=0)
    stem = resnet.backbone.conv1.weight.flatten(1).tolist()
    assert all(kernel in stem for kernel in student.backbone.conv1.weight.flatten(1).tolist())
