"""Cross-validates a run's settings. Its fitted values play no part."""

from __future__ import annotations

import logging
from collections.abc import Callable

import numpy as np
import torch

from edge_tongue.api.train_chdnet import group_numbers, refit_chdnet
from edge_tongue.data.cache.crops import unreadable
from edge_tongue.data.labels.attributes import attribute_matrix, match_labels
from edge_tongue.data.labels.read import Example
from edge_tongue.evaluation.cross_validation import Plan, Round
from edge_tongue.evaluation.detection import Answered, detections, share
from edge_tongue.evaluation.results import CrossValidation, positive_class
from edge_tongue.models.chdnet.fit import Labelled
from edge_tongue.models.classifier import Classifier
from edge_tongue.progress import track
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import InputError

log = logging.getLogger(__name__)

REFITS: dict[str, Callable[[Run, Labelled, int, bool], Classifier]] = {
    "chdnet": refit_chdnet,
}
"""The models that fit in seconds. From a run, photos, a seed and whether folds are contiguous."""


def cross_validate(
    run: Run, examples: list[Example], plan: Plan, positive: str | None
) -> CrossValidation:
    if run.name not in REFITS:
        raise InputError(
            f"Cross-validation trains a model for every fold, which is offered for "
            f"{', '.join(REFITS)} and not for {run.name}. Leave out the options for folds."
        )
    classes = attribute_matrix(example.label for example in examples).classes
    if len(classes) < 2:
        raise InputError(f"Cross-validation needs two classes, and there is only {classes[0]}.")
    positive = positive_class(classes, positive)
    labels, groups = np.array(match_labels(examples, classes)), group_numbers(examples)
    rounds = plan.rounds(labels, groups, classes)
    if not (plan.contiguous or any(example.subject for example in examples)):
        log.info("No subjects are given. If shots of one person follow on, add --contiguous.")
    crops = run.crops(examples)
    crop_of = dict(zip(crops.examples, crops, strict=True))
    usable = np.array([example in crop_of for example in examples])

    def answer(fold: Round) -> Answered:
        train, test = (part[usable[part]] for part in (fold.train, fold.test))
        pixels = [crop_of[examples[index]] for index in train]
        photos = Labelled(pixels, labels[train], groups[train], classes)
        model = REFITS[run.name](run, photos, fold.seed, plan.contiguous)
        probabilities = np.full((len(examples), len(classes)), np.nan)
        for index in test:
            crop = torch.tensor(crop_of[examples[index]][None])
            probabilities[index] = model(crop)["probabilities"][0].numpy()
        return Answered(labels[fold.test], probabilities[fold.test])

    folds = [answer(fold) for fold in track(rounds, "Fitting each fold")]
    pooled, independent = Answered.joined(folds), len(set(groups))
    right = float(np.mean(pooled.answers == pooled.truth))
    return CrossValidation(
        plan=plan,
        photos=len(examples),
        groups=independent,
        accuracy=share(right * independent, (1 - right) * independent),
        majority_baseline=float(np.bincount(labels).max() / len(labels)),
        refused_share=len(crops.refused) / len(examples),
        positive=positive,
        detection=detections(folds, classes, positive, independent),
        unreadable=unreadable(crops),
        report=None,
        note=run.note,
    )
