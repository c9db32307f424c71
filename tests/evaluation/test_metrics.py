import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics

from edge_tongue.evaluation.metrics import score
from edge_tongue.quantization.gate import drop_p_value
from edge_tongue.runtime.intervals import paired_difference, proportion
from tests.tables import answering


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1))
def test_scores_match_scikit_learn(pairs):
    truth, predicted = np.array(pairs).T
    scores = score(answering(truth, predicted, 4))
    balanced = scores.balanced_accuracy
    assert scores.accuracy.value == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert balanced.value == pytest.approx(metrics.balanced_accuracy_score(truth, predicted))
    assert -1e-9 <= balanced.low <= balanced.value + 1e-9 <= balanced.high + 2e-9 <= 1 + 3e-9
    expected = metrics.confusion_matrix(truth, predicted, labels=[0, 1, 2, 3, -1])
    assert scores.confusion == expected[:4].tolist()


@given(st.integers(0, 300), st.integers(1, 300))
def test_the_interval_is_wilsons(hits, misses):
    estimate = proportion(hits, hits + misses)
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=1e-6)


@given(st.integers(0, 40), st.integers(1, 40))
def test_the_paired_test_is_mcnemars(gained, lost):
    gains = np.repeat([1, -1, 0], [gained, lost, 100])
    expected = binomtest(gained, gained + lost, alternative="less").pvalue
    assert drop_p_value(gains) == pytest.approx(expected, abs=0.012)


def test_the_paired_interval_covers_the_truth():
    rng = np.random.default_rng(0)
    draws = (rng.choice([1, -1, 0], 300, p=[0.01, 0.03, 0.96]) for _ in range(600))
    covered = [e.low <= -0.02 <= e.high for e in map(paired_difference, draws)]
    assert 0.93 <= np.mean(covered) < 0.995
