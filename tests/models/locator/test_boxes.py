import torch
from hypothesis import given
from hypothesis import strategies as st

from edge_tongue.models.locator.boxes import bounding_box, in_pixels, main_blob, surroundings
from edge_tongue.models.locator.network import MASK


def mask_of(*boxes):
    mask = torch.zeros(1, 1, MASK, MASK)
    for x0, y0, x1, y1 in boxes:
        mask[..., y0:y1, x0:x1] = 1
    return mask


def box_in(mask):
    return MASK * bounding_box(main_blob(mask))[0]


sides = st.lists(st.integers(0, MASK), min_size=2, max_size=2, unique=True).map(sorted)


@given(sides, sides)
def test_any_rectangle_is_boxed_exactly(across, down):
    box = (across[0], down[0], across[1], down[1])
    assert torch.allclose(box_in(mask_of(box)), torch.tensor(box).float(), atol=1e-3)


def test_a_stray_blob_is_left_out():
    assert box_in(mask_of((2, 2, 8, 8), (30, 30, 60, 70))).round().tolist() == [30, 30, 60, 70]


def test_of_two_equal_blobs_one_is_taken():
    blobs = [[4, 4, 32, 32], [48, 48, 76, 76]]
    assert box_in(mask_of(*blobs)).round().tolist() in blobs


def test_a_side_moves_smoothly_as_a_column_fades_in():
    mask, edges = mask_of((20, 20, 40, 40)), []
    for level in torch.linspace(0, 1, 21):
        mask[..., 20:40, 40] = level
        edges.append(box_in(mask)[2])
    steps = torch.stack(edges).diff()
    assert steps.min() > -1e-3
    assert steps.max() < 0.15
    assert abs(steps.sum() - 1) < 1e-3


@given(st.integers(1, 20000), st.integers(1, 20000), st.integers(0, 99), st.sampled_from([0, 1]))
def test_boxes_are_whole_inside_and_never_empty(width, height, seed, strength):
    mask = strength * torch.rand(1, 1, MASK, MASK, generator=torch.manual_seed(seed)) ** 400
    outline = bounding_box(main_blob(mask))
    frame = torch.tensor([width, height]).float()
    for box in (outline, surroundings(outline)):
        pixels = in_pixels(box[0], torch.cat([0 * frame, frame]), frame)
        x0, y0, x1, y1 = pixels
        assert torch.equal(pixels, pixels.round())
        assert 0 <= x0 < x1 <= width
        assert 0 <= y0 < y1 <= height
