import numpy as np
import pytest

from edge_tongue.evaluation.retakes import measure_retakes, subject_agreement
from tests.tables import answering, table


def test_each_kind_of_change_is_scored_against_the_photos_as_taken():
    truth = [0, 0, 1, 1]
    plain = table(truth, [[0.95, 0.05], [0.6, 0.4], [0.05, 0.95], [0.05, 0.95]])
    phone = table(truth, [[0.05, 0.95], [0.4, 0.6], [0.05, 0.95], [np.nan, np.nan]])
    for answers in (plain, phone):
        answers.sure[:, 0] = answers.probabilities.max(1) > 0.9
    found = measure_retakes(lambda retake: phone if retake and retake.kind == "phone" else plain)
    scores = found["label"].kinds["phone"]
    shares = (scores.accuracy, scores.changed, scores.sure, scores.sure_accuracy)
    assert [share.value for share in shares] == pytest.approx([1 / 4, 2 / 3, 1 / 2, 1 / 2])
    assert (scores.contradictions.value, scores.refused_share) == (1 / 4, 1 / 4)
    unseen = [kind for kind, scores in found["label"].kinds.items() if scores.unseen]
    assert unseen == ["angle", "denoising", "hdr"]


@pytest.mark.parametrize(("wrong", "depends"), [(2, False), (30, True)])
def test_it_says_when_a_model_has_learned_the_light(wrong, depends):
    plain, phone = (answering([0] * 100, [1] * n + [0] * (100 - n), 2) for n in (0, wrong))
    found = measure_retakes(lambda retake: phone if retake and retake.kind == "phone" else plain)
    assert found["label"].depends_on_light == depends


def test_kappa_is_fleiss_over_the_subjects_with_several_answers():
    people = [*"aabbccdd", "alone", None, None]
    answers = answering([0] * 11, [0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1], 2)
    found = subject_agreement(answers, people)
    chance = (5 / 8) ** 2 + (3 / 8) ** 2
    assert (found.subjects, found.agreement) == (4, 3 / 4)
    assert found.kappa == pytest.approx((3 / 4 - chance) / (1 - chance))
    assert subject_agreement(answers, [None] * 11) is None
