"""The paper's seven classifiers, as scikit-learn has them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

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
