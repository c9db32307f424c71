import itertools

import numpy as np
import pytest
import pywt
import torch

from benchmarks.literal_rwa import LiteralRWA, attend, haar_dwt
from edge_tongue.models.rwa.fusion import ReshapeFusion
from edge_tongue.models.rwa.network import RWA, RWAConfig
from edge_tongue.models.rwa.wavelet import WaveletAttention, band_matrices
from tests.tables import tasks


def crops(count=2, size=64):
    return torch.randint(0, 256, (count, size, size, 3), dtype=torch.uint8)


def pywt_bands(x, wavelet):
    low, details = pywt.dwt2(x.numpy(), wavelet, "periodization")
    return [torch.from_numpy(band) for band in (low, *details)]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_default_model_has_the_papers_parameter_count():
    assert round(sum(p.numel() for p in RWA(RWAConfig(), tasks()).parameters()) / 1e6, 2) == 11.88


@pytest.mark.parametrize("wavelet", ["haar", "db2", "sym4", "bior2.2"])
def test_the_dwt_is_pywavelets(wavelet):
    x = torch.randn(2, 1, 12, 20)
    rows, columns = band_matrices(wavelet, x)
    expected = torch.cat(pywt_bands(x, wavelet), 1)
    torch.testing.assert_close(rows @ x @ columns.mT, expected)


def test_the_oracles_dwt_is_pywavelets():
    x = torch.randn(2, 3, 8, 6)
    torch.testing.assert_close(haar_dwt(x), pywt_bands(x, "haar"))


def test_folding_holds_for_a_longer_wavelet():
    block, x = WaveletAttention(5, 7, "db3"), torch.randn(2, 5, 8, 12)
    literal = attend(block, x, lambda x: pywt_bands(x, "db3")).mean((2, 3))
    torch.testing.assert_close(block(x)[0], literal)


def test_the_folded_model_equals_the_literal_one_in_outputs_and_gradients():
    model = RWA(RWAConfig(), tasks()).double()
    for weight in model.parameters():  # timm starts residual branches at zero, hiding their layers
        weight.data += 0.02 * torch.randn_like(weight)
    model.matrix.copy_(torch.rand(9, 15).round())
    batch, labels = crops(), torch.tensor([2, 7])

    literal = LiteralRWA(model)(batch)
    folded = model(batch)
    for name, value in literal.items():
        torch.testing.assert_close(folded[name], value, atol=1e-6, rtol=0)

    cross_entropy = -literal["probabilities"][[0, 1], labels].log()  # (25)
    distance = ((literal["attributes"] - model.matrix[labels]) ** 2).sum(1)  # (26)
    expected = torch.autograd.grad((cross_entropy + distance).mean(), list(model.parameters()))
    actual = torch.autograd.grad(
        model.loss(model.score(batch), labels[:, None]), list(model.parameters())
    )
    assert all(gradient.abs().max() > 0 for gradient in expected)
    torch.testing.assert_close(actual, expected, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize(
    ("attention", "fusion", "attributes"), list(itertools.product([True, False], repeat=3))
)
def test_each_part_can_be_switched_off(attention, fusion, attributes):
    model = RWA(
        RWAConfig(backbone="test_resnet", wavelet_attention=attention, reshape_fusion=fusion),
        tasks(4, 6 * attributes),
    )
    outputs = model(crops())
    assert ("attributes" in outputs, "attention" in outputs) == (attributes, attention)
    assert any(name.startswith("fusion") for name in model.state_dict()) == fusion
    np.testing.assert_allclose(outputs["probabilities"].sum(1).detach(), 1, atol=1e-6)
    model.loss(model.score(crops()), torch.tensor([[0], [3]])).backward()
    assert all(weight.grad is not None for weight in model.parameters())


def test_with_all_parts_off_it_is_resnet18():
    model = RWA(RWAConfig(wavelet_attention=False, reshape_fusion=False), tasks(1000, 0))
    assert sum(p.numel() for p in model.parameters()) == 11_689_512


@pytest.mark.parametrize("backbone", ["mobilenetv3_small_050", "convnext_atto", "mambaout_femto"])
def test_other_backbones(backbone):
    assert RWA(RWAConfig(backbone=backbone), tasks())(crops())["probabilities"].shape == (2, 9)


@pytest.mark.parametrize(
    ("features", "layout"),
    [(960, (15, 8, 8)), (1152, (18, 8, 8)), (664, (166, 2, 2)), (7, (7, 1, 1))],
)
def test_fusion_takes_the_largest_grid(features, layout):
    assert ReshapeFusion(features).layout == layout
