"""CHDNet's settings. The defaults are the paper's, and with its four parts off it is PCANet."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from edge_tongue.models.chdnet.kinds import CLASSIFIERS
from edge_tongue.models.config import CAMERA_HELP, Config
from edge_tongue.options import COUNT, SWITCH, Rule, between, checked, one_of, option, options_of
from edge_tongue.runtime.errors import InputError

SIZE = 32
"""The side of the crop."""
MOST_TRIALS = 1000
_ODD = Rule(COUNT.convert, lambda value: value > 0 and value % 2 == 1, "a positive odd number")
_NOT_SEARCHED = {"locate", "camera", "seed", "classifier", "grid", "contiguous"}


@dataclass(frozen=True)
class CHDNetConfig(Config):
    """Train CHDNet: PCA filters and a classical classifier, in seconds, for small data."""

    camera: str = option("fixed", f"{CAMERA_HELP} The paper's is fixed.", one_of(["any", "fixed"]))
    classifier: str = option(
        "linear-svm",
        "linear-svm or lda; or, not for export: knn, cart, gbdt, random-forest, kernel-svm.",
        one_of(CLASSIFIERS),
    )
    cost: float = option(1.0, "The SVMs' penalty C.", between(1e-6, 1e6))
    class_weight: float | None = option(
        None,
        "The weight of every class but the largest. By default, all classes weigh the same.",
        between(1e-3, 1e3),
    )
    nonlinear: bool = option(True, "The nonlinear transformation (NT).", SWITCH)
    multiscale: bool = option(True, "Multiscale feature analysis (MFA).", SWITCH)
    dispersal: bool = option(True, "High dispersal (HD).", SWITCH)
    normalization: bool = option(True, "Local response normalization (LRN).", SWITCH)
    maps: int = option(8, "The number of filters in stage 1 (V1).", between(1, 16))
    bits: int = option(8, "The number of filters in stage 2 (V2).", between(2, 8))
    patch: int = option(5, "The side of a filter.", one_of([3, 5, 7]))
    epsilon: float = option(1e-8, "Constant ε of the nonlinear transformation.", between(0, 1.0))
    a: float = option(1.0, "Weight a of the nonlinear transformation.", between(0, 1.0), flag="--a")
    sigma: float = option(2.238, "Length σ to which high dispersal scales.", between(1e-3, 1e3))
    gamma: float = option(2.0, "Offset γ of local response normalization.", between(0, 100.0))
    alpha: float = option(1e-4, "Scale α of local response normalization.", between(0, 100.0))
    beta: float = option(0.75, "Exponent β of local response normalization.", between(0, 1.0))
    window: int = option(5, "The number of maps that local response normalization spans.", _ODD)
    grid: Mapping[str, Sequence[Any]] | None = option(
        None,
        "Values to try for a setting, such as sigma=1,2,4. May be repeated.",
        type=list[str] | None,
    )
    contiguous: bool = option(
        False,
        "Fit the threshold on folds in file order, for consecutive shots with no subjects.",
        flag="--contiguous",
    )
    stored_photos: int = 0
    """How many photos' features a classifier that is not linear keeps."""

    on_black: ClassVar[bool] = True
    several_tasks: ClassVar[bool] = False

    @classmethod
    def of(cls, **values: Any) -> Self:
        config = super().of(**values)
        grid, kind = _checked_grid(config.grid or {}), CLASSIFIERS[config.classifier]
        for name, taken in {"cost": kind.has_cost, "class_weight": kind.weighted}.items():
            if not taken and (name in grid or getattr(config, name) != getattr(cls, name)):
                raise InputError(f"{config.classifier} has no {name.replace('_', ' ')} to set.")
        return replace(config, grid=grid)

    @property
    def crop_size(self) -> int:
        return SIZE

    def check_photos(self, count: int) -> None:
        if (most := CLASSIFIERS[self.classifier].most_photos) and count > most:
            raise InputError(
                f"{self.classifier} trains on at most {most:,} photos, and there are {count:,}. "
                f"{CHDNetConfig.classifier} has no limit."
            )


def _checked_grid(given: Mapping[str, Sequence[Any]] | Sequence[str]) -> dict[str, list[Any]]:
    """From a mapping, or from the command line's ``name=1,2,4``."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        texts = (text.partition("=") for text in given)
        pairs = [(name.strip().replace("-", "_"), values.split(",")) for name, _, values in texts]
    options = {n: o for n, o in options_of(CHDNetConfig).items() if n not in _NOT_SEARCHED}
    grid: dict[str, list[Any]] = {}
    for name, values in pairs:
        if name not in options:
            raise InputError(
                f"There is no setting {name} to search. There are: {', '.join(options)}."
            )
        if values == [""]:
            raise InputError(f"Give --grid some values, as in {name}=1,2,4.")
        grid.setdefault(name, []).extend(checked(options[name], value) for value in values)
    if not 1 <= (trials := math.prod(map(len, grid.values()))) <= MOST_TRIALS:
        raise InputError(f"The grid must have 1 to {MOST_TRIALS:,} points, and has {trials:,}.")
    return grid
