import numpy as np
import pytest

from edge_tongue.data.retakes import CHANGES, Retake
from edge_tongue.data.synthetic.tongue import draw_tongue

PHOTO, _ = draw_tongue(["red"], np.random.default_rng(0), (200, 160))


@pytest.mark.parametrize("kind", CHANGES)
def test_a_retake_differs_from_its_photo_and_is_reproducible(kind):
    first, again, other = (Retake(kind, draw).of(PHOTO, None) for draw in (0, 0, 1))
    assert first.dtype == np.uint8 and not np.array_equal(first, PHOTO)
    assert np.array_equal(first, again)
    assert np.array_equal(first, other) == (kind == "mirror")


def test_only_another_phone_changes_the_light():
    flat = np.full((100, 100, 3), (190, 110, 120), np.uint8)
    booth, phone = (
        np.array([Retake(kind, draw).of(flat, None).mean((0, 1)) for draw in range(20)])
        for kind in ("booth", "phone")
    )
    assert np.abs(booth - flat[0, 0]).max() < 2
    assert phone.std(0).min() > 6


def test_a_cut_out_keeps_its_size_and_its_black_corners():
    cut_out = np.pad(PHOTO[::10, ::10], ((8, 8), (6, 6), (0, 0)))
    retaken = Retake("phone").of(cut_out, None)
    assert retaken.shape == cut_out.shape and retaken[0, 0].max() < 3


def test_a_large_photo_is_cut_and_reduced_around_its_tongue():
    large = np.zeros((3000, 4000, 3), np.uint8)
    assert Retake("mirror").of(large, (1500, 1000, 2140, 1640)).shape == (960, 960, 3)
