import numpy as np
import pytest

from edge_tongue import InputError
from edge_tongue.quantization.gate import Sample, judge, verdict
from edge_tongue.quantization.recipe import load_recipe
from tests.tables import table

LIMITS = load_recipe("mobile").gate


def narrowly(answers):
    """Probabilities that only just favour each answer, so that changing it shifts little."""
    return 0.49 + 0.02 * np.eye(2)[answers]


def judged(truth, before, after):
    return judge(Sample([], table(truth, before)), {"probabilities": after}, LIMITS)


def parity(truth, before, after, refused=()):
    """Photos past those in ``truth`` have no label."""
    labels = [*truth, *[-1] * (len(before) - len(truth)), *refused]
    return judged(labels, [*narrowly(before), *[[np.nan] * 2] * len(refused)], narrowly(after))


def failed(result):
    return [check.name for check in result.checks if not check.passed]


def flipped(answers, where):
    answers = np.array(answers)
    answers[where] ^= 1
    return answers


TRUTH = np.arange(1000) % 2


def test_the_same_function_is_confirmed_however_few_the_photos():
    assert verdict(parity([0, 1], [0, 1], [0, 1])).endswith("parity confirmed")


def test_a_shift_fails_though_no_answer_changes():
    assert failed(judged(TRUTH, narrowly(TRUTH), 0.46 + 0.08 * np.eye(2)[TRUTH])) == ["mean shift"]


def test_changed_answers_fail_though_accuracy_is_level():
    result = parity(TRUTH, flipped(TRUTH, slice(0, 20)), flipped(TRUTH, slice(20, 40)))
    assert failed(result) == ["same top class"]


def test_a_real_drop_fails():
    result = parity(TRUTH, TRUTH, flipped(TRUTH, slice(20)))
    assert failed(result) == ["accuracy", "balanced accuracy"]
    assert "missed on test: accuracy 98.0%" in verdict(result)


def test_a_drop_that_could_be_chance_passes_unconfirmed():
    result = parity(TRUTH[:100], TRUTH[:100], flipped(TRUTH[:100], slice(2)))
    assert failed(result) == []
    assert verdict(result).endswith("accuracy parity unconfirmed")


def test_losing_a_rare_class_fails():
    truth = (np.arange(1000) < 8).astype(int)
    assert failed(parity(truth, truth, np.zeros(1000, int))) == ["balanced accuracy"]


def test_refusals_count_as_wrong_and_a_top_up_does_not_count():
    result = parity([0, 1, 1], [0, 1, 1, 0, 0], [0, 1, 1, 0, 0], refused=[0])
    assert (result.shipped.accuracy.value, result.shipped.refused_share) == (0.75, 0.25)
    assert result.closeness.photos == 5


def test_nan_fails():
    assert "mean shift" in failed(judged([0, 0], narrowly([0, 0]), np.full((2, 2), np.nan)))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[gate]\nmax_shfit = 0.1", "max_shfit"),
        ("[gate]\nmin_agreement = 97", "from 0 to 1"),
        ("[int8]\nweight_bits = 7.5", "whole number"),
        ("[int8]\nkeep_float = 'head'", "list"),
        ("[int8]\nplacement = 'tensorrt'", "placement"),
        ("weight_bits = 7", "tables"),
        ("[gate", "cannot be read"),
    ],
)
def test_a_bad_recipe_is_named(text, named, tmp_path):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(InputError, match=named):
        load_recipe("mobile", tmp_path / "r.toml")
