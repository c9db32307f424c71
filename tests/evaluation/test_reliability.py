import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tongue.evaluation.attributes import attribute_scores
from edge_tongue.evaluation.reliability import reliability
from edge_tongue.runtime.task import Task
from tests.tables import table

NAN = np.nan


def answered(truth, first):
    """Two classes, of which the first gets the probabilities ``first``."""
    return table(truth, np.stack([first, 1 - np.array(first)], 1))


def test_the_error_weighs_each_bin_by_its_photos_and_leaves_refusals_out():
    found = reliability(answered([0, 0, 0, 1, 1, 0], [1.0, 0.95, 0.95, 0.94, 0.35, NAN]))
    assert [(b.low, b.photos, b.accuracy.value) for b in found.bins] == [
        (0.6, 1, 1),
        (0.9, 4, 0.75),
    ]
    assert (found.photos, found.accuracy) == (5, 0.8)
    assert found.error == pytest.approx((1 * (1 - 0.65) + 4 * (0.96 - 0.75)) / 5)
    assert reliability(answered([0], [NAN])) is None


def test_luck_explains_a_calibrated_models_error_and_not_an_overconfident_ones():
    rng = np.random.default_rng(0)

    def flagged(sharpness):
        true = rng.uniform(0, 1, 300)
        said = true**sharpness / (true**sharpness + (1 - true) ** sharpness)
        found = reliability(answered((rng.random(300) > true).astype(int), said))
        return found.error > found.chance_error

    assert sum(flagged(1) for _ in range(40)) <= 5
    assert all(flagged(3) for _ in range(5))


@given(st.lists(st.tuples(st.integers(0, 1), st.floats(0, 1, width=32)), min_size=1, max_size=30))
def test_every_answer_is_in_the_bin_of_its_probability(photos):
    found = reliability(answered(*zip(*photos, strict=True)))
    assert sum(b.photos for b in found.bins) == len(photos)
    assert all(b.low - 1e-9 < b.confidence <= b.low + 0.1 + 1e-9 for b in found.bins)
    assert abs(found.accuracy - found.confidence) - 1e-9 <= found.error <= 1


def test_attributes_are_averaged_over_each_true_classs_answered_photos():
    matrix, truth = [[1, 0], [0, 0.5], [1, 1]], np.array([0, 0, 1, 2])
    predicted = np.array([[0.8, 0.1], [0.4, -0.1], [0.1, 0.5], [NAN, NAN]])
    task = Task("label", list("abc"), ["red", "dry"], matrix)
    predictions = table(truth, predicted[:, [0, 0, 0]], task, predicted)
    red, dry = attribute_scores(predictions).values()
    assert (red.true, dry.true) == ([1, 0, 1], [0, 0.5, 1])
    assert red.predicted == pytest.approx([0.6, 0.1, None])
    assert (red.error, dry.error) == pytest.approx((0.9 / 3, 0.2 / 3))
    assert attribute_scores(predictions[3:]) == {}
