from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from edge_tongue.models.chdnet.config import CHDNetConfig
from edge_tongue.models.chdnet.features import Extractor
from edge_tongue.models.chdnet.filters import learn_filters
from tests.cutouts import cutouts
from tests.models.chdnet import oracle

CROPS = cutouts([0, 1, 2] * 3)
PARTS = ("nonlinear", "multiscale", "dispersal", "normalization")
SWITCHED = [
    CHDNetConfig(**dict(zip(PARTS, parts, strict=True)))
    for parts in product([True, False], repeat=4)
]
RETUNED = [
    CHDNetConfig(a=0, epsilon=1e-2, sigma=5, alpha=10, beta=0.5, window=3),
    CHDNetConfig(a=0.5, epsilon=1e-2, gamma=0, alpha=1, beta=0.25),
    CHDNetConfig(maps=3, bits=5, patch=3),
]


def learned(constants, crops=CROPS[:3]):
    extractor = Extractor(constants)
    learn_filters(extractor, crops)
    return extractor


def expected(extractor, crop):
    filters = (stage.weight.double().numpy() for stage in (extractor.stage1, extractor.stage2))
    return oracle.features(crop, *filters, extractor.constants)


@pytest.fixture(scope="module")
def extractor():
    return learned(CHDNetConfig())


def test_there_are_43008_features_and_32768_in_pcanet(extractor):
    assert extractor(torch.from_numpy(CROPS)).shape == (9, 43_008)
    assert Extractor(CHDNetConfig(multiscale=False)).width == 32_768


@pytest.mark.parametrize("constants", SWITCHED + RETUNED)
def test_the_features_are_the_equations(constants):
    """In float64, where no response lies within rounding of the sign threshold."""
    extractor = learned(constants).double()
    got = extractor(torch.from_numpy(CROPS[4:5]))[0]
    np.testing.assert_allclose(got, expected(extractor, CROPS[4]), rtol=1e-5)


def test_in_float32_on_real_tongues_hardly_a_count_differs(real_data):
    files = sorted((real_data / "gastritis").rglob("*.png"))[::32]
    crops = np.array([Image.open(file).convert("RGB") for file in files])
    extractor = learned(CHDNetConfig(), crops)
    got = extractor(torch.from_numpy(crops)).numpy()
    wrong = ~np.isclose(got, [expected(extractor, crop) for crop in crops], rtol=1e-3)
    assert np.median(wrong.sum(1)) == 0
    assert wrong.sum(1).max() <= 18  # a flipped sign moves one count on each of three levels


@settings(max_examples=15)
@given(st.lists(st.integers(0, len(CROPS) - 1), min_size=1, max_size=20))
def test_a_photos_features_do_not_depend_on_its_batch(extractor, batch):
    together = extractor(torch.from_numpy(CROPS[batch]))
    alone = torch.cat([extractor(torch.from_numpy(CROPS[[index]])) for index in batch])
    torch.testing.assert_close(together, alone, rtol=1e-6, atol=0)


@pytest.mark.parametrize(
    "constants", [CHDNetConfig(), CHDNetConfig(nonlinear=False), CHDNetConfig(a=0)]
)
@pytest.mark.parametrize("shade", [0, 131, 255])
def test_rounding_on_a_flat_area_sets_no_bit(constants, shade):
    signs = learned(constants).signs(torch.full((1, 32, 32, 3), shade, dtype=torch.uint8))
    assert not signs[..., 4:-4, 4:-4].any()
