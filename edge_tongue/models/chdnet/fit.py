"""The steps of fitting a CHDNet."""

import itertools
from array import array
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score

from edge_tongue.data.cache.crops import batched
from edge_tongue.data.splits import assign_folds
from edge_tongue.models.chdnet.classifiers import class_scores, fit_estimator
from edge_tongue.models.chdnet.config import CHDNetConfig
from edge_tongue.models.chdnet.features import Extractor
from edge_tongue.models.chdnet.filters import balanced_sample, learn_filters
from edge_tongue.models.chdnet.kinds import CLASSIFIERS
from edge_tongue.models.classifier import Labelled
from edge_tongue.progress import track
from edge_tongue.runtime.errors import InputError

_INNER_FOLDS = 5
_BATCH = 4  # larger batches do not fit in the processor's cache


def inner_folds(config: CHDNetConfig, photos: Labelled) -> np.ndarray:
    """Fewer than five where a class is too small for five."""
    counts = [len(set(photos.groups[photos.labels == k])) for k in range(len(photos.classes))]
    if min(counts) < 2:
        rarest = photos.classes[counts.index(min(counts))]
        raise InputError(
            f'Fitting the threshold needs training photos labelled "{rarest}" '
            f"from 2 subjects or more, not {min(counts)}. Add photos, or merge or remove the class."
        )
    classes = [[photos.classes[label]] for label in photos.labels]
    seed = None if config.contiguous else config.seed
    return assign_folds(classes, photos.groups, min(_INNER_FOLDS, *counts), seed)


def search_grid(
    config: CHDNetConfig, photos: Labelled, folds: np.ndarray, device: str
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The settings with the best mean AUC on the folds, and every trial."""
    if not config.grid:
        return {}, []
    trials: list[dict[str, Any]] = []
    for values in track(list(itertools.product(*config.grid.values())), "Searching the grid"):
        settings = dict(zip(config.grid, values, strict=True))
        trial = replace(config, **settings)
        extractor = learn_extractor(trial, photos, device)
        features = extract(extractor, photos.crops, CLASSIFIERS[trial.classifier].sparse)
        scores = held_out_scores(trial, features, photos.labels, folds)
        areas = [roc_auc_score(photos.labels == k, column) for k, column in enumerate(scores.T)]
        trials.append({"settings": settings, "auc": float(np.mean(areas))})
    return max(trials, key=lambda trial: trial["auc"])["settings"], trials


def learn_extractor(config: CHDNetConfig, photos: Labelled, device: str = "cpu") -> Extractor:
    extractor = Extractor(config).to(device)
    sample = balanced_sample(photos.labels, np.random.default_rng(config.seed))
    learn_filters(extractor, photos.take(sample).crops)
    return extractor


def extract(extractor: Extractor, crops: Sequence[np.ndarray], sparse: bool = False) -> Any:
    """(photos, features): dense float32, or sparse float64, which is what LIBLINEAR reads."""
    batches = (torch.from_numpy(b).to(extractor.pyramid.device) for b in batched(crops, _BATCH))
    rows = (row for batch in batches for row in extractor(batch).cpu().numpy())
    if not sparse:
        return np.fromiter(rows, np.dtype((np.float32, extractor.width)), len(crops))
    # These grow in place; stacking pieces would hold every feature twice.
    values, columns, ends = array("d"), array("i"), array("i", [0])
    for row in rows:
        filled = np.flatnonzero(row != 0)
        values.frombytes(row[filled].astype("d").tobytes())
        columns.frombytes(filled.astype("i").tobytes())
        ends.append(len(values))
    return csr_array(tuple(map(np.asarray, (values, columns, ends))), (len(crops), extractor.width))


def held_out_scores(
    config: CHDNetConfig, features: Any, labels: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """(photos, classes): each photo's scores from a classifier fitted on the other folds."""
    scores = np.empty((len(labels), labels.max() + 1))
    for fold in np.unique(folds):
        held = folds == fold
        scores[held] = class_scores(fit_estimator(config, features, labels, ~held), features[held])
    return scores
