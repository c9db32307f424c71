import shutil

import numpy as np
import pytest

import edge_tongue
from edge_tongue import InputError
from edge_tongue.evaluation.metrics import score
from edge_tongue.evaluation.results import positive_classes
from edge_tongue.runtime.task import Task
from tests.tables import answering


def positive_class(classes, named):
    return positive_classes([Task("label", classes)], named)["label"]


def test_only_the_papers_pair_has_a_positive_class_by_default():
    assert positive_class(["Abnormal", "normal"], None) == "Abnormal"
    for pair in (["diabetes", "nondiabetes"], ["case", "ctrl"], ["0", "1"]):
        assert positive_class(pair, None) is None


def test_without_a_positive_class_each_is_reported_in_turn(run_of):
    result = edge_tongue.evaluate(run_of("rwa"), report=False)
    assert [found.positive for found in result.detection] == list(result.per_class)


def test_the_verdict_goes_by_balanced_accuracy():
    truth = np.repeat([0, 1, 2, 3], [100, 100, 10, 10])
    ignoring = score(answering(truth, truth % 2, 4))
    assert ignoring.accuracy.low > ignoring.majority_baseline
    assert 'never predicts "c", "d"' in ignoring.verdict

    truth = np.repeat([0, 1], [267, 48])
    balanced = score(answering(truth, np.where(np.arange(315) % 4, truth, 1 - truth), 2))
    assert balanced.accuracy.high < balanced.majority_baseline
    assert "is significantly above the chance level (50.0%)" in balanced.verdict


def test_held_out_says_that_people_could_not_be_checked(run_of, tmp_path):
    result = edge_tongue.evaluate(run_of("rwa"), report=tmp_path / "page.html")
    assert "people could not be checked" in str(result)
    assert "People could not be checked" in result.report.read_text()


def test_copies_of_training_photos_are_counted_in_the_result(run_of, bundle, drawn, tmp_path):
    assert edge_tongue.evaluate(run_of("rwa")).trained_on == 0
    data = shutil.copytree(drawn / "test", tmp_path / "data")
    shutil.copy(next(drawn.glob("train/Damp-heat/*")), data / "Damp-heat/renamed.jpg")
    assert "training used 1 of these" in str(edge_tongue.evaluate(run_of("rwa"), data))
    assert "only if training used none" in str(edge_tongue.evaluate(bundle, data))


@pytest.mark.parametrize("setting", [{"cost": 5}, {"grid": {"class_weight": [1, 8]}}])
def test_a_setting_that_the_classifier_lacks_is_refused(setting, drawn, tmp_path):
    with pytest.raises(InputError, match="lda has no"):
        edge_tongue.train_chdnet(drawn, tmp_path / "run", classifier="lda", **setting)
