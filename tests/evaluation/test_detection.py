import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn import metrics

from edge_tongue.evaluation import roc
from edge_tongue.evaluation.detection import MEASURES, detection
from tests.tables import table


def answered(truth, chances):
    chances = np.array(chances, float)
    return table(truth, np.stack([1 - chances, chances], 1))


def detect(*folds, positive=1):
    return detection(folds, positive, len(folds[0].truth))


@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from([0, 0.2, 0.4, 0.7, 1])), max_size=30))
def test_the_measures_are_scikit_learns(photos):
    truth, chances = np.array([(0, 0.2), (1, 0.7), *photos]).T
    found, called = detect(answered(truth.astype(int), chances)), chances > 0.5
    recalls = metrics.recall_score(truth, called, average=None)
    precisions = metrics.precision_score(truth, called, average=None)
    expected = {
        "accuracy": metrics.accuracy_score(truth, called),
        "sensitivity": recalls[1],
        "specificity": recalls[0],
        "ppv": precisions[1],
        "npv": precisions[0],
        "f1": metrics.f1_score(truth, called),
        "g_mean": np.sqrt(recalls.prod()),
        "auc": metrics.roc_auc_score(truth, chances),
    }
    assert list(expected) == list(MEASURES)
    for name, value in expected.items():
        estimate = getattr(found, name)
        assert estimate.value == pytest.approx(value)
        assert estimate.low - 1e-9 <= value <= estimate.high + 1e-9
        assert estimate.high - estimate.low > 0.01


def test_the_baseline_always_answers_the_largest_class():
    baseline = detect(answered([1, 1, 1, 0], [0.9, 0.8, 0.2, 0.1])).baseline
    assert baseline == {
        "accuracy": 0.75,
        "sensitivity": 1,
        "specificity": 0,
        "ppv": 0.75,
        "npv": None,
        "f1": pytest.approx(6 / 7),
        "g_mean": 0,
        "auc": 0.5,
    }


def test_a_refusal_is_wrong_whichever_class_is_positive():
    photos = answered([1, 1, 0, 0], [0.9, np.nan, 0.1, np.nan])
    for found in (detect(photos), detect(photos, positive=0)):
        assert (found.sensitivity.value, found.specificity.value) == (0.5, 0.5)
        assert found.auc.value == 0.25


def test_repeats_do_not_narrow_the_intervals():
    photos = answered([1, 1, 1, 0, 0], [0.9, 0.8, 0.2, 0.1, 0.6])
    once, often = detect(photos), detect(*[photos] * 10)
    for name in MEASURES:
        assert vars(getattr(often, name)) == pytest.approx(vars(getattr(once, name)))


def test_with_one_class_only_what_can_be_measured_is_given():
    found = detect(answered([1, 1], [0.9, 0.2]))
    assert found.sensitivity.value == 0.5
    assert (found.specificity, found.g_mean, found.auc, found.roc) == (None, None, None, [])


def test_the_mean_curve_averages_the_folds():
    found = detect(answered([0, 1], [0.1, 0.9]), answered([0, 1], [0.5, 0.5]))
    np.testing.assert_allclose(found.roc, (1 + roc.FALSE_POSITIVE_RATES) / 2)
    assert found.auc.value == 0.75


def test_the_auc_interval_covers_the_truth_about_95_times_in_100():
    rng, positive = np.random.default_rng(0), np.arange(100) < 20
    areas = (roc.auc(positive, rng.normal(positive)) for _ in range(400))
    intervals = (roc.auc_interval(area, 20, 80) for area in areas)
    assert 0.92 < np.mean([i.low < norm.cdf(0.5**0.5) < i.high for i in intervals]) < 0.99
