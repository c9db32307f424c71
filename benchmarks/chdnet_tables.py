"""The CHDNet paper's tables, under shuffled and under contiguous folds.

    python -m benchmarks.chdnet_tables $EDGE_TONGUE_DATA/gastritis

The folds, filters and thresholds are those of `edge-tongue evaluate --folds 5`. A fold's features
are computed once for all the rows that use them.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.feature import hog, local_binary_pattern

from benchmarks.results import save
from edge_tongue.data.cache.crops import Crops, listed, unreadable
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.labels.tasks import find_tasks, label_indices
from edge_tongue.evaluation.detection import detection
from edge_tongue.evaluation.results import Plan
from edge_tongue.models.chdnet import fit
from edge_tongue.models.chdnet.classifiers import class_scores, fit_estimator
from edge_tongue.models.chdnet.config import SIZE, CHDNetConfig
from edge_tongue.models.chdnet.kinds import CLASSIFIERS
from edge_tongue.models.chdnet.threshold import calibrate
from edge_tongue.models.classifier import Labelled
from edge_tongue.progress import track
from edge_tongue.runtime.pipeline import Preprocessing
from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.task import Task
from edge_tongue.training.cross_validation import held_out_folds
from edge_tongue.training.data import photo_groups

PARTS = {"NT": "nonlinear", "MFA": "multiscale", "HD": "dispersal", "LRN": "normalization"}
PCANET = CHDNetConfig(**dict.fromkeys(PARTS.values(), False))
EXTRACTORS = {
    "PCANet": PCANET,
    **{f"PCANet + {name}": replace(PCANET, **{part: True}) for name, part in PARTS.items()},
    "CHDNet": CHDNetConfig(),
}


def hog_features(crop: np.ndarray) -> np.ndarray:
    return hog(crop, pixels_per_cell=(8, 8), cells_per_block=(2, 2), channel_axis=-1)


def lbp_features(crop: np.ndarray) -> np.ndarray:
    """The 59 uniform patterns of 8 neighbours, counted on a 4 × 4 grid, at unit length."""
    grey = np.asarray(Image.fromarray(crop).convert("L"))
    codes = local_binary_pattern(grey, 8, 1, "nri_uniform").astype(int)
    cells = codes.reshape(4, 8, 4, 8).swapaxes(1, 2).reshape(16, -1)
    counts = np.concatenate([np.bincount(cell, minlength=59) for cell in cells])
    return counts / np.linalg.norm(counts)


DESCRIPTORS = {"HOG": hog_features, "LBP": lbp_features}
# By table and row: which features, and which classifier.
TABLES = {
    "Features": {name: (name, CHDNetConfig()) for name in (*EXTRACTORS, *DESCRIPTORS)},
    "Class weight": {f"{w} : 1": ("CHDNet", CHDNetConfig(class_weight=w)) for w in (1, 2, 4, 8)},
    "Classifier": {name: ("CHDNet", CHDNetConfig(classifier=name)) for name in CLASSIFIERS},
}
# Accuracy, sensitivity and specificity, as the paper prints them.
PUBLISHED = {
    "PCANet": "84.8 / 100 / 0",
    "PCANet + NT": "85.4 / 100 / 4.2",
    "PCANet + MFA": "86.0 / 99.3 / 12.3",
    "PCANet + HD": "87.4 / 98.2 / 27.4",
    "PCANet + LRN": "84.8 / 100 / 0",
    "CHDNet": "91.1 / 94.3 / 75.4",
    "HOG": "– / 98.0 / 51.3",
    "LBP": "– / 100 / 58.8",
    "1 : 1": "90.6 / 93.8 / 72.9",
    "2 : 1": "91.0 / 94.2 / 73.4",
    "4 : 1": "90.9 / 94.2 / 72.9",
    "8 : 1": "91.1 / 94.3 / 75.4",
    "linear-svm": "91.1 / 94.2 / 75.4",
    "lda": "84.9 / 91.1 / 50.4",
    "knn": "89.6 / 93.1 / 69.7",
    "cart": "87.7 / 93.0 / 57.8",
    "gbdt": "87.9 / 93.2 / 58.6",
    "random-forest": "88.9 / 93.3 / 64.6",
    "kernel-svm": "91.3 / 94.8 / 72.0",
}


def in_their_span(features: np.ndarray) -> np.ndarray:
    """The same points in an orthonormal basis of (photos) dimensions.

    A linear SVM sees only inner products, so it gives the same answers, and far sooner.
    """
    wide = features.astype(float)
    values, vectors = np.linalg.eigh(wide @ wide.T)
    return vectors * np.sqrt(values.clip(0))


def answer_rows(rows: set, photos: Labelled, held: np.ndarray, seed: int, contiguous: bool) -> dict:
    """By row: the answers at the classifier's own threshold, and at the fitted one."""
    train, truth = photos.take(np.flatnonzero(~held)), photos.labels[held, None]
    inner = fit.inner_folds(CHDNetConfig(seed=seed, contiguous=contiguous), train)

    def answered(scores: np.ndarray) -> Predictions:
        tasks = [Task("label", list(photos.classes))]
        return Predictions.of(tasks, ["ok"] * len(truth), truth, {"probabilities": scores})

    @cache
    def features(name: str, rotated: bool) -> np.ndarray:
        if rotated:
            return in_their_span(features(name, False))
        if name in DESCRIPTORS:
            return np.array([DESCRIPTORS[name](crop) for crop in photos.crops])
        extractor = fit.learn_extractor(replace(EXTRACTORS[name], seed=seed), train)
        return fit.extract(extractor, photos.crops)

    def answer(name: str, config: CHDNetConfig) -> tuple[Predictions, Predictions]:
        config = replace(config, seed=seed)
        table = features(name, config.classifier == CHDNetConfig.classifier)
        seen = table[~held]
        fitted = calibrate(fit.held_out_scores(config, seen, train.labels, inner), train.labels)
        scores = class_scores(fit_estimator(config, seen, train.labels), table[held])
        return answered(scores), answered(fitted.probabilities(scores))

    return {row: answer(*row) for row in rows}


def measure(examples: list, photos: Labelled, plan: Plan, repeats: dict[str, int]) -> dict:
    """By table and row: the detection at the classifier's own threshold, and at the fitted one."""
    answers = defaultdict(list)
    rounds = list(held_out_folds(examples, photos.groups, plan))
    for index, fold in enumerate(track(rounds, str(plan))):
        due = {
            (title, name): row
            for title, count in repeats.items()
            for name, row in TABLES[title].items()
            if index < count * plan.folds
        }
        answered = answer_rows(set(due.values()), photos, *fold, plan.contiguous)
        for key, row in due.items():
            answers[key].append(answered[row])
    positive = photos.classes.index("abnormal")
    people = len(set(photos.groups))
    return {
        key: [detection(side, positive, people) for side in zip(*both, strict=True)]
        for key, both in answers.items()
    }


def read_photos(data: Path) -> tuple[list, Labelled]:
    """Of images that are cut out already."""
    crops = Crops(read_examples(data), Preprocessing(SIZE, locate=False), None)
    if faults := unreadable(crops):
        raise SystemExit(listed(faults))
    (task,) = find_tasks(crops.examples)
    labels, groups = label_indices(crops.examples, [task])[:, 0], photo_groups(crops.examples)
    numbers = np.array(list(groups.values()))
    return crops.examples, Labelled(list(crops), labels, numbers, task.classes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="two classes of tongues on black")
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--classifier-repeats", type=int, default=2, help="these fit slowly")
    arguments = parser.parse_args()
    repeats = dict.fromkeys(TABLES, arguments.repeats)
    repeats["Classifier"] = arguments.classifier_repeats
    photos = read_photos(arguments.data)
    shuffled = measure(*photos, Plan(repeats=max(repeats.values())), repeats)
    contiguous = measure(*photos, Plan(repeats=1, contiguous=True), repeats)

    def rates(found) -> str:
        measures = found.accuracy, found.sensitivity, found.specificity
        return " / ".join(f"{100 * measure.value:.1f}" for measure in measures)

    def row(title: str, name: str) -> dict:
        (own, fitted), (_, in_order) = shuffled[title, name], contiguous[title, name]
        return {
            title: name,
            "Published": PUBLISHED[name],
            "Own threshold": rates(own),
            "Fitted threshold": rates(fitted),
            "G-mean": f"{fitted.g_mean:.2f}" if name == "CHDNet" else f"{fitted.g_mean.value:.2f}",
            "AUC": f"{fitted.auc:.2f}" if name == "CHDNet" else f"{fitted.auc.value:.2f}",
            "Contiguous G-mean": f"{in_order.g_mean.value:.2f}",
            "Contiguous AUC": f"{in_order.auc.value:.2f}",
        }

    for title in filter(repeats.get, TABLES):
        save(f"chdnet-{title.lower().replace(' ', '-')}", (row(title, n) for n in TABLES[title]))


if __name__ == "__main__":
    main()
