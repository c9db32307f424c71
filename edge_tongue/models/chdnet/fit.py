"""Fits a CHDNet. Filters, tuning and threshold all come from the photos given, and no others."""

from __future__ import annotations

import itertools
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array

from edge_tongue.data.cache.crops import batched
from edge_tongue.evaluation.folds import fewest_groups, stratified_folds
from edge_tongue.evaluation.roc import auc
from edge_tongue.models.chdnet.classifiers import (
    CLASSIFIERS,
    Choice,
    class_scores,
    fit_estimator,
    linear_map,
)
from edge_tongue.models.chdnet.features import Extractor
from edge_tongue.models.chdnet.filters import balanced_sample, learn_filters
from edge_tongue.models.chdnet.network import CHDNet, CHDNetConfig
from edge_tongue.models.chdnet.threshold import Calibration, calibrate
from edge_tongue.runtime.errors import InputError

Grid = Mapping[str, Sequence[Any]]
"""By the name of a field of ``CHDNetConfig``, the values to try."""

_INNER_FOLDS = 5
_BATCH = 4  # larger batches fall out of the processor's cache


@dataclass(frozen=True)
class Labelled:
    crops: Sequence[np.ndarray]
    labels: np.ndarray
    groups: np.ndarray
    """Photos of one group are never on both sides of a fold."""
    classes: Sequence[str]

    def take(self, indices: np.ndarray) -> Labelled:
        crops = [self.crops[index] for index in indices]
        return Labelled(crops, self.labels[indices], self.groups[indices], self.classes)


@dataclass(frozen=True)
class Trial:
    """One point of the grid."""

    settings: dict[str, Any]
    auc: float
    """On the inner folds: the mean over the classes, each against the rest."""


@dataclass(frozen=True)
class Fitting:
    grid: Grid = field(default_factory=dict)
    contiguous: bool = False
    """Whether the inner folds are."""
    device: str = "cpu"


def fit_chdnet(
    config: CHDNetConfig,
    photos: Labelled,
    fitting: Fitting,
    progress: Callable[[list[Any]], Iterable[Any]] = iter,
) -> tuple[CHDNet, list[Trial]]:
    """The model, on the CPU, and the grid's trials if there is a grid."""
    check_size(config, len(photos.labels))
    folds = inner_folds(photos, None if fitting.contiguous else np.random.default_rng(config.seed))
    points = list(itertools.product(*fitting.grid.values())) if fitting.grid else []
    trials = [
        _try(config, dict(zip(fitting.grid, values, strict=True)), photos, folds, fitting.device)
        for values in progress(points)
    ]
    if trials:
        config = replace(config, **max(trials, key=lambda trial: trial.auc).settings)

    extractor = learn_extractor(config, photos, fitting.device)
    features = extract(extractor, photos.crops, CLASSIFIERS[config.classifier].sparse)
    calibration = calibrate(held_out_scores(config, features, photos.labels, folds), photos.labels)
    return _assemble(config, extractor, features, photos.labels, calibration), trials


def check_size(choice: Choice, photos: int) -> None:
    most = CLASSIFIERS[choice.classifier].most_photos
    if most and photos > most:
        raise InputError(
            f"{choice.classifier} trains on at most {most:,} photos, and there are {photos:,}. "
            f"{Choice.classifier} has no limit."
        )


def inner_folds(photos: Labelled, rng: np.random.Generator | None) -> np.ndarray:
    """Fewer than five where a class is too small for five."""
    rarest, groups = fewest_groups(photos.labels, photos.groups, len(photos.classes))
    if groups < 2:
        raise InputError(
            f'Fitting the threshold needs training photos labelled "{photos.classes[rarest]}" '
            f"from 2 subjects or more, not {groups}. Add photos, or merge or remove the class."
        )
    count = min(_INNER_FOLDS, groups)
    return stratified_folds(photos.labels, photos.groups, photos.classes, count, rng)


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
    choice: Choice, features: Any, labels: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """(photos, classes): each photo's scores from a classifier fitted on the other folds."""
    scores = np.empty((len(labels), labels.max() + 1))
    for fold in np.unique(folds):
        held = folds == fold
        scores[held] = class_scores(fit_estimator(choice, features, labels, ~held), features[held])
    return scores


def _try(
    config: CHDNetConfig, settings: dict[str, Any], photos: Labelled, folds: np.ndarray, device: str
) -> Trial:
    config = replace(config, **settings)
    extractor = learn_extractor(config, photos, device)
    features = extract(extractor, photos.crops, CLASSIFIERS[config.classifier].sparse)
    scores = held_out_scores(config, features, photos.labels, folds)
    areas = [auc(photos.labels == k, column) for k, column in enumerate(scores.T)]
    return Trial(settings, float(np.mean(areas)))


def _assemble(
    config: CHDNetConfig,
    extractor: Extractor,
    features: Any,
    labels: np.ndarray,
    calibration: Calibration,
) -> CHDNet:
    linear = CLASSIFIERS[config.classifier].linear
    model = CHDNet(replace(config, stored_photos=0 if linear else len(labels)))
    model.extractor.load_state_dict(extractor.state_dict())
    if linear:
        weight, bias = linear_map(fit_estimator(config, features, labels))
    else:
        weight, bias = np.eye(config.classes), np.zeros(config.classes)
        model.stored_features, model.stored_labels = map(torch.from_numpy, (features, labels))
    model.head.weight.copy_(torch.from_numpy(calibration.slope * weight))
    model.head.bias.copy_(torch.from_numpy(calibration.slope * bias + calibration.offsets))
    return model.eval()
