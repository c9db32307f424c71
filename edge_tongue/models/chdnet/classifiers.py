"""One way to fit any of the paper's classifiers, and one way to score with it."""

from importlib import import_module
from typing import Any

import numpy as np

from edge_tongue.models.chdnet.config import CHDNetConfig
from edge_tongue.models.chdnet.kinds import CLASSIFIERS


def fit_estimator(
    config: CHDNetConfig, features: Any, labels: np.ndarray, rows: np.ndarray | None = None
) -> Any:
    """Fit on the photos that the mask ``rows`` marks, by default all."""
    kind = CLASSIFIERS[config.classifier]
    rows = np.ones(len(labels), bool) if rows is None else rows
    weights = class_weights(labels[rows], config.class_weight)[labels] * rows
    if not (kind.sparse or rows.all()):  # a weight of 0 spares the sparse features this copy
        features, labels, weights = features[rows], labels[rows], weights[rows]
    module, name = kind.estimator.split(".")
    estimator = getattr(import_module(f"sklearn.{module}"), name)(**kind.options(config, features))
    return estimator.fit(features, labels, **({"sample_weight": weights} if kind.weighted else {}))


def class_weights(labels: np.ndarray, minority: float | None) -> np.ndarray:
    counts = np.bincount(labels)
    if minority is None:
        return counts.mean() / counts
    return np.where(np.arange(len(counts)) == counts.argmax(), 1.0, minority)


def class_scores(estimator: Any, features: Any) -> np.ndarray:
    """(photos, classes), on the estimator's own scale. The largest is its own answer."""
    if not hasattr(estimator, "decision_function"):
        return estimator.predict_proba(features)
    return _a_row_a_class(np.atleast_2d(estimator.decision_function(features).T)).T


def linear_map(estimator: Any) -> tuple[np.ndarray, np.ndarray]:
    """The weight (classes, features) and the bias that give a linear estimator's scores."""
    return _a_row_a_class(estimator.coef_), _a_row_a_class(estimator.intercept_)


def _a_row_a_class(rows: np.ndarray) -> np.ndarray:
    """Of two classes, scikit-learn gives only the second's."""
    return np.concatenate([-rows, rows]) if len(rows) == 1 else rows
