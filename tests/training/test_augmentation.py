import numpy as np
import pytest
import torch

from edge_tongue.training.augmentation import views

COLOUR = (190, 110, 120)


def views_of(region, camera, count=32):
    torch.manual_seed(0)
    regions = torch.tensor(region, dtype=torch.uint8).expand(count, 90, 90, 3)
    masks = torch.full((count, 16, 16), 255, dtype=torch.uint8)
    return views(regions, masks, torch.ones(count), 64, camera)


def test_a_fixed_camera_keeps_colour_and_any_camera_changes_it():
    fixed, varied = (views_of(COLOUR, camera).mean((1, 2)) for camera in ("fixed", "any"))
    np.testing.assert_allclose(fixed, np.tile(COLOUR, (64, 1)), atol=1.5)
    assert (varied[:, 0] / varied[:, 2]).log().std() > 0.05
    np.testing.assert_allclose(varied.mean(0), COLOUR, atol=15)


@pytest.mark.parametrize("camera", ["fixed", "any"])
def test_the_second_view_of_each_photo_is_mirrored(camera):
    ramp = np.linspace(40, 200, 90)[None, :, None].repeat(3, 2)
    found = views_of(ramp, camera)
    assert found.shape == (64, 64, 64, 3) and 0 <= found.min() <= found.max() <= 255
    brighter_right = found[:, :, 32:].mean((1, 2, 3)) > found[:, :, :32].mean((1, 2, 3))
    assert brighter_right.tolist() == [True] * 32 + [False] * 32


def test_nothing_leaves_the_training_device():
    """The meta device has no data, so any step that needs the host would fail."""
    with torch.device("meta"):
        arguments = torch.empty(4, 90, 90, 3), torch.empty(4, 16, 16), torch.empty(4)
    assert views(*arguments, 64, "any").is_meta
