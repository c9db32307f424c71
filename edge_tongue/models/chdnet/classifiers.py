"""The paper's seven classifiers, from scikit-learn, behind one way to fit and one to score."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from edge_tongue.models.chdnet.config import CHDNetConfig


@dataclass(frozen=True)
class Kind:
    estimator: str
    """Its name in scikit-learn, which is slow to import and so is loaded only when used."""
    options: Callable[[CHDNetConfig, Any], dict[str, Any]]
    """From the config and the training features."""
    linear: bool = False
    """Whether it ends as one matrix, which a graph can hold."""
    weighted: bool = True
    has_cost: bool = False
    sparse: bool = False
    """Whether it takes sparse features as they are, and drops the photos of weight 0."""
    most_photos: int | None = 5000
    """Dense features take 172 kB a photo, and some of these methods take quadratic time."""


CLASSIFIERS = {
    # LIBLINEAR's own defaults: the dual solver, to a tolerance of 0.1.
    "linear-svm": Kind(
        "svm.LinearSVC",
        lambda c, _: {"C": c.cost, "dual": True, "tol": 0.1, "random_state": c.seed},
        linear=True,
        has_cost=True,
        sparse=True,
        most_photos=None,
    ),
    "lda": Kind(
        "discriminant_analysis.LinearDiscriminantAnalysis",
        lambda c, _: {},
        linear=True,
        weighted=False,
    ),
    "knn": Kind(
        "neighbors.KNeighborsClassifier",
        lambda c, x: {"n_neighbors": min(5, len(x)), "weights": "distance"},
        weighted=False,
    ),
    "cart": Kind("tree.DecisionTreeClassifier", lambda c, _: {"random_state": c.seed}),
    # Trying all 43,008 features at every split would take minutes a fit.
    "gbdt": Kind(
        "ensemble.GradientBoostingClassifier",
        lambda c, _: {"max_features": "sqrt", "random_state": c.seed},
    ),
    "random-forest": Kind("ensemble.RandomForestClassifier", lambda c, _: {"random_state": c.seed}),
    # The default width counts what all photos share as spread. That leaves the kernel nearly flat,
    # and the intercept so arbitrary that no threshold carries over from the inner folds.
    "kernel-svm": Kind(
        "svm.SVC", lambda c, x: {"C": c.cost, "gamma": 1 / (x.var(0).sum() or 1)}, has_cost=True
    ),
}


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
