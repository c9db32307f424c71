import numpy as np
import pytest

from edge_tongue.models.chdnet.threshold import calibrate


def two_columns(scores):
    return np.stack([-scores, scores], 1)


def test_unequal_classes_get_the_posterior_of_equal_ones():
    """Unit normals about 4 and 6: with equal priors the log odds are 2 (score - 5)."""
    labels = np.repeat([0, 1], [2000, 18_000])
    scores = np.random.default_rng(0).normal(4 + 2 * labels)
    at = np.array([3.0, 4, 5, 6])
    got = calibrate(two_columns(scores), labels).probabilities(two_columns(at))[:, 1]
    np.testing.assert_allclose(got, 1 / (1 + np.exp(-2 * (at - 5))), atol=0.02)


def test_a_few_separable_photos_give_no_certainty():
    scores = two_columns(np.array([-1.0, -1, -1, 1, 1, 1]))
    top = calibrate(scores, np.repeat([0, 1], 3)).probabilities(scores).max(1)
    assert top == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("scores", [[1.0, 2, -1, -2], [3.0, 3, 3, 3]])
def test_misleading_or_constant_scores_give_doubt_and_keep_the_ranking(scores):
    columns = two_columns(np.array(scores))
    fitted = calibrate(columns, np.array([0, 0, 1, 1]))
    assert fitted.slope > 0
    np.testing.assert_allclose(fitted.probabilities(columns), 0.5, atol=0.05)
