import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import torch

from edge_tongue import InputError
from edge_tongue.models.chdnet.classifiers import (
    class_scores,
    class_weights,
    fit_estimator,
)
from edge_tongue.models.chdnet.config import CHDNetConfig
from edge_tongue.models.chdnet.fit import (
    extract,
    learn_extractor,
)
from edge_tongue.models.chdnet.network import CHDNet
from edge_tongue.models.classifier import Labelled
from tests.cutouts import cutouts
from tests.tables import tasks

SMALL = CHDNetConfig(maps=2, bits=4)


def photos_of(counts, **options):
    labels = np.repeat(range(len(counts)), counts)
    names = list("abc"[: len(counts)])
    return Labelled(cutouts(labels, **options), labels, np.arange(len(labels)), names)


def fit_chdnet(config, photos):
    return CHDNet(config, tasks(2, 0)).fit(photos, "cpu")


def recalls(predicted, labels):
    return [np.mean(predicted[labels == k] == k) for k in np.unique(labels)]


def answers(model, photos):
    return model(torch.from_numpy(photos.crops))["probabilities"].argmax(1).numpy()


def test_the_threshold_finds_a_rare_class_that_the_svm_alone_misses():
    config = replace(SMALL, class_weight=1, cost=0.1)
    train, test = photos_of([60, 8]), photos_of([30, 30], seed=1)
    model, _ = fit_chdnet(config, train)
    svm = fit_estimator(config, extract(model.extractor, train.crops), train.labels)
    assert recalls(svm.predict(extract(model.extractor, test.crops)), test.labels)[1] < 0.2
    assert min(recalls(answers(model, test), test.labels)) > 0.8


def test_the_grid_takes_the_setting_that_does_best_on_the_inner_folds():
    grid = {"maps": [1, 4], "bits": [2, 6]}
    model, record = fit_chdnet(replace(SMALL, grid=grid), photos_of([12, 12], signal=8))
    trials = record["trials"]
    assert [tuple(t["settings"].values()) for t in trials] == [(1, 2), (1, 6), (4, 2), (4, 6)]
    best = max(trials, key=lambda trial: trial["auc"])
    assert best["auc"] > trials[0]["auc"]
    assert {"maps": model.config.maps, "bits": model.config.bits} == best["settings"]


def test_a_photo_of_weight_zero_is_not_learned_from():
    photos = photos_of([10, 10])
    features = extract(learn_extractor(SMALL, photos), photos.crops, sparse=True)
    rows = np.arange(20) % 4 > 0
    masked = fit_estimator(SMALL, features, np.where(rows, photos.labels, 0), rows)
    cut = fit_estimator(SMALL, features[rows], photos.labels[rows])
    np.testing.assert_allclose(class_scores(masked, features), class_scores(cut, features))


def test_sparse_features_are_the_dense_ones_in_less_memory():
    photos = photos_of([20, 20])
    extractor = learn_extractor(CHDNetConfig(), photos.take(np.array([0, 39])))
    tracemalloc.start()
    sparse = extract(extractor, photos.crops, sparse=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    dense = extract(extractor, photos.crops)
    np.testing.assert_array_equal(sparse.toarray(), dense)
    assert peak < dense.nbytes


def test_class_weights():
    labels = np.repeat([0, 1, 2], [2, 6, 4])
    assert class_weights(labels, None).tolist() == [2, pytest.approx(2 / 3), 1]
    assert class_weights(labels, 8).tolist() == [8, 1, 8]


def test_a_class_with_one_subject_is_refused_by_name():
    photos = replace(photos_of([4, 3]), groups=np.array([0, 1, 2, 3, 4, 4, 4]))
    with pytest.raises(InputError, match='"b" from 2 subjects or more, not 1'):
        fit_chdnet(SMALL, photos)


def test_only_the_default_classifier_takes_any_number_of_photos():
    CHDNetConfig().check_photos(10**5)
    with pytest.raises(InputError, match="kernel-svm trains on at most 5,000"):
        CHDNetConfig(classifier="kernel-svm").check_photos(5001)
