import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from edge_tongue.models.locator import boxes
from edge_tongue.models.locator.network import GRID, MASK


def mask_of(x0, y0, x1, y1):
    mask = torch.zeros(MASK, MASK)
    mask[y0:y1, x0:x1] = 1
    return mask


def box_in(mask):
    return MASK * boxes.corners(*boxes.bounding_box(mask))


def cells_of(*tongues):
    """What a perfect detector gives for tongues of (logit, x, y, side), in shares of the view."""
    cells = torch.zeros(5, GRID**2)
    cells[0], cells[3:] = -9, -2
    for logit, x, y, side in tongues:
        offsets = (torch.tensor([[x], [y]]) - boxes.CELL_CENTRES) / side
        inside = offsets.abs().amax(0) < 0.5
        values = [
            logit - 4 * offsets.norm(dim=0)[None],
            offsets,
            torch.full_like(offsets, side).log(),
        ]
        cells[:, inside] = torch.cat(values)[:, inside]
    return cells.view(1, 5, GRID, GRID)


sides = st.lists(st.integers(0, MASK), min_size=2, max_size=2, unique=True).map(sorted)


@given(sides, sides)
def test_any_rectangle_is_boxed_exactly(across, down):
    box = (across[0], down[0], across[1], down[1])
    assert torch.allclose(box_in(mask_of(*box)), torch.tensor(box).float(), atol=1e-2)


def test_a_side_moves_smoothly_as_a_column_fades_in():
    mask, edges = mask_of(20, 20, 40, 40), []
    for level in torch.linspace(0, 1, 21):
        mask[20:40, 40] = level
        edges.append(box_in(mask)[2])
    steps = torch.stack(edges).diff()
    assert steps.min() > -1e-3
    assert steps.max() < 0.15
    assert abs(steps.sum() - 1) < 1e-3


def test_the_second_proposal_is_another_tongue_and_not_the_first_ones_edge():
    _, centres, found = boxes.best_two(cells_of((5, 0.3, 0.5, 0.5), (0, 0.8, 0.2, 0.2)))
    assert centres.flatten().tolist() == pytest.approx([0.3, 0.5, 0.8, 0.2], abs=1e-3)
    assert found.flatten().tolist() == pytest.approx([0.5, 0.5, 0.2, 0.2], abs=1e-3)


def test_a_window_seldom_moves_when_its_box_moves_by_a_tenth_of_a_pixel():
    centres, side = (
        500 * torch.rand(1000, 2, generator=torch.manual_seed(0)),
        torch.full((2,), 200.0),
    )
    ideal = boxes.surroundings(centres, side)
    before, after = (boxes.snapped(window, side) for window in (ideal, ideal + 0.1))
    assert (before == after).all(1).float().mean() > 0.95
    assert (before - ideal).abs().max() <= 0.06 * 200


@given(st.integers(1, 20000), st.integers(1, 20000), st.integers(0, 99), st.sampled_from([0, 1]))
def test_boxes_are_whole_inside_and_never_empty(width, height, seed, strength):
    mask = strength * torch.rand(MASK, MASK, generator=torch.manual_seed(seed)) ** 400
    frame = torch.tensor([width, height]).float()
    centre, size = (part * frame for part in boxes.bounding_box(mask))
    for box in (boxes.corners(centre, size), boxes.snapped(boxes.surroundings(centre, size), size)):
        pixels = boxes.in_frame(box, frame)
        x0, y0, x1, y1 = pixels
        assert torch.equal(pixels, pixels.round())
        assert 0 <= x0 < x1 <= width
        assert 0 <= y0 < y1 <= height
