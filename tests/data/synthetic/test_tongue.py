import numpy as np
import pytest

from edge_tongue.data.synthetic.tongue import SIGNS, draw_tongue


def draw(signs, seed=0, size=(96, 96)):
    return draw_tongue(signs, np.random.default_rng(seed), size)


def test_a_seed_gives_one_picture_of_the_size_asked_for():
    pixels, mask = draw(["red"], size=(120, 90))
    assert (pixels.shape, pixels.dtype) == ((90, 120, 3), np.uint8)
    assert (mask.shape, mask.dtype) == ((90, 120), bool)
    assert np.array_equal(pixels, draw(["red"], size=(120, 90))[0])
    assert not np.array_equal(pixels, draw(["red"], 1, (120, 90))[0])


@pytest.mark.parametrize("sign", SIGNS)
def test_every_sign_changes_the_tongue(sign):
    usual = ["pale"] if sign == "pale-red" else []  # a tongue with no signs is pale red itself
    (plain, mask), (marked, _) = draw(usual), draw([sign])
    changed = np.abs(plain.astype(int) - marked).max(2) > 10
    assert changed[mask].mean() > 0.03


def test_an_unknown_sign_is_named():
    with pytest.raises(ValueError, match="forked"):
        draw(["red", "forked"])
