"""The CHDNet paper's tables, as Markdown, under shuffled and under contiguous folds.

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
from edge_tongue.api.train_chdnet import group_numbers
from edge_tongue.evaluation.cross_validation import Plan, Round
from PIL import Image
from skimage.feature import hog, local_binary_pattern

from edge_tongue.data.cache.crops import Crops, listed, unreadable
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.labels.tasks import attribute_matrix, match_labels
from edge_tongue.evaluation.detection import Answered, detection
from edge_tongue.evaluation.results import positive_class
from edge_tongue.models.chdnet import fit
from edge_tongue.models.chdnet.classifiers import CLASSIFIERS, Choice, class_scores, fit_estimator
from edge_tongue.models.chdnet.features import SIZE
from edge_tongue.models.chdnet.network import CHDNetConfig
from edge_tongue.models.chdnet.threshold import calibrate
from edge_tongue.progress import track
from edge_tongue.runtime.pipeline import Preprocessing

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
    "Features": {name: (name, Choice()) for name in (*EXTRACTORS, *DESCRIPTORS)},
    "Class weight": {f"{w} : 1": ("CHDNet", Choice(class_weight=w)) for w in range(1, 10)},
    "Classifier": {name: ("CHDNet", Choice(name)) for name in CLASSIFIERS},
}


def in_their_span(features: np.ndarray) -> np.ndarray:
    """The same points in an orthonormal basis of (photos) dimensions.

    A linear SVM sees only inner products, so it gives the same answers, and far sooner.
    """
    wide = features.astype(float)
    values, vectors = np.linalg.eigh(wide @ wide.T)
    return vectors * np.sqrt(values.clip(0))


def answer_rows(rows: set, photos: fit.Labelled, fold: Round, contiguous: bool) -> dict:
    """By row: the answers at the classifier's own threshold, and at the fitted one."""
    train, truth = photos.take(fold.train), photos.labels[fold.test]
    inner = fit.inner_folds(train, None if contiguous else np.random.default_rng(fold.seed))

    @cache
    def features(name: str, rotated: bool) -> np.ndarray:
        if rotated:
            return in_their_span(features(name, False))
        if name in DESCRIPTORS:
            return np.array([DESCRIPTORS[name](crop) for crop in photos.crops])
        extractor = fit.learn_extractor(replace(EXTRACTORS[name], seed=fold.seed), train)
        return fit.extract(extractor, photos.crops)

    def answer(name: str, choice: Choice) -> tuple[Answered, Answered]:
        choice = replace(choice, seed=fold.seed)
        table = features(name, choice.classifier == Choice.classifier)
        seen = table[fold.train]
        fitted = calibrate(fit.held_out_scores(choice, seen, train.labels, inner), train.labels)
        scores = class_scores(fit_estimator(choice, seen, train.labels), table[fold.test])
        return Answered(truth, scores), Answered(truth, fitted.probabilities(scores))

    return {row: answer(*row) for row in rows}


def measure(photos: fit.Labelled, plan: Plan, repeats: dict[str, int]) -> dict:
    """By table and row: the detection at the classifier's own threshold, and at the fitted one."""
    answers = defaultdict(list)
    rounds = plan.rounds(photos.labels, photos.groups, photos.classes)
    for index, fold in enumerate(track(rounds, str(plan))):
        due = {
            (title, name): row
            for title, count in repeats.items()
            for name, row in TABLES[title].items()
            if index < count * plan.folds
        }
        answered = answer_rows(set(due.values()), photos, fold, plan.contiguous)
        for key, row in due.items():
            answers[key].append(answered[row])
    positive = photos.classes.index(positive_class(photos.classes, None))
    people = len(set(photos.groups))
    return {
        key: [detection(side, photos.classes, positive, people) for side in zip(*both, strict=True)]
        for key, both in answers.items()
    }


def read_photos(data: Path) -> fit.Labelled:
    """Of images that are cut out already."""
    crops = Crops(read_examples(data), Preprocessing(SIZE, locate=False), None)
    if faults := unreadable(crops):
        raise SystemExit(listed(faults))
    classes = attribute_matrix(example.label for example in crops.examples).classes
    labels = np.array(match_labels(crops.examples, classes))
    return fit.Labelled(list(crops), labels, group_numbers(crops.examples), classes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="two classes of tongues on black")
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--classifier-repeats", type=int, default=2, help="these fit slowly")
    arguments = parser.parse_args()
    repeats = dict.fromkeys(TABLES, arguments.repeats)
    repeats["Classifier"] = arguments.classifier_repeats
    photos = read_photos(arguments.data)
    shuffled = measure(photos, Plan(repeats=max(repeats.values())), repeats)
    contiguous = measure(photos, Plan(repeats=1, contiguous=True), repeats)

    def rates(found) -> str:
        measures = found.accuracy, found.sensitivity, found.specificity
        return " / ".join(f"{100 * measure.value:.1f}" for measure in measures)

    def summary(found) -> str:
        return f"{found.g_mean.value:.2f} | {found.auc.value:.2f}"

    for title in filter(repeats.get, TABLES):
        print(f"\n{repeats[title]} × 5 folds; accuracy / sensitivity / specificity, in percent\n")
        print(f"| {title} | Own threshold | Fitted threshold | G-mean | AUC ", end="")
        print("| Contiguous G-mean | Contiguous AUC |\n" + "|---" * 7 + "|")
        for name in TABLES[title]:
            (own, fitted), (_, in_order) = shuffled[title, name], contiguous[title, name]
            cells = name, rates(own), rates(fitted), summary(fitted), summary(in_order)
            print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
