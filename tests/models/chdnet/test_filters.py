import weakref

import numpy as np
import pytest
import torch

from edge_tongue.models.chdnet.config import CHDNetConfig
from edge_tongue.models.chdnet.features import Extractor
from edge_tongue.models.chdnet.filters import balanced_sample, learn_filters, principal_filters
from tests.cutouts import cutouts
from tests.models.chdnet import oracle

CROPS = cutouts([0, 1] * 3)


def filters_of(crops):
    extractor = Extractor(CHDNetConfig())
    learn_filters(extractor, crops)
    return [stage.weight.double().numpy() for stage in (extractor.stage1, extractor.stage2)]


def test_the_filters_are_the_principal_components_of_the_centred_patches():
    first, second = filters_of(CROPS)
    images = CROPS.transpose(0, 3, 1, 2) / 255
    maps = [one[None] for crop in CROPS for one in oracle.maps(crop, first, CHDNetConfig())]
    for filters, inputs in ((first, images), (second, maps)):
        cosines = (filters.reshape(8, -1) * oracle.pca(inputs, 8, 5)).sum(1)
        np.testing.assert_allclose(abs(cosines), 1, atol=1e-4)


def test_neither_the_order_of_the_photos_nor_the_solvers_signs_change_them(monkeypatch):
    before, eigh = filters_of(CROPS), torch.linalg.eigh

    def negated(matrix):
        found = eigh(matrix)
        found.eigenvectors.neg_()
        return found

    monkeypatch.setattr(torch.linalg, "eigh", negated)
    for was, now in zip(before, filters_of(CROPS[::-1]), strict=True):
        np.testing.assert_allclose(now, was, atol=1e-6)


def test_no_batch_is_kept():
    alive, counts = weakref.WeakSet(), []

    def batches():
        for _ in range(10):
            alive.add(batch := torch.rand(1, 1, 32, 32))
            counts.append(len(alive))
            yield batch

    principal_filters(batches(), (8, 1, 5, 5))
    assert len(counts) == 10 and max(counts) <= 2


@pytest.mark.parametrize("counts", [(30, 4), (5, 9, 7)])
def test_the_sample_has_as_many_of_each_class_as_the_rarest(counts):
    labels = np.repeat(range(len(counts)), counts)
    sample = balanced_sample(labels, np.random.default_rng(0))
    assert len(set(sample)) == len(sample)
    assert set(np.bincount(labels[sample])) == {min(counts)}
