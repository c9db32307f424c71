"""What CHDNet's settings may be, checked before any photo is read."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from edge_tongue.runtime.errors import InputError

MOST_TRIALS = 1000


class Range(NamedTuple):
    kind: type
    allows: Callable[[float], bool]
    wording: str


def _between(kind: type, low: float, high: float) -> Range:
    number = "a whole number" if kind is int else "a number"
    return Range(kind, lambda value: low <= value <= high, f"{number} from {low:g} to {high:g}")


_SWITCH = Range(bool, lambda value: True, "0 or 1")
RANGES = {
    "nonlinear": _SWITCH,
    "multiscale": _SWITCH,
    "dispersal": _SWITCH,
    "normalization": _SWITCH,
    "maps": _between(int, 1, 16),
    "bits": _between(int, 2, 8),
    "patch": Range(int, lambda value: value in (3, 5, 7), "3, 5 or 7"),
    "epsilon": _between(float, 0, 1),
    "a": _between(float, 0, 1),
    "sigma": _between(float, 1e-3, 1e3),
    "gamma": _between(float, 0, 100),
    "alpha": _between(float, 0, 100),
    "beta": _between(float, 0, 1),
    "window": Range(int, lambda value: value > 0 and value % 2 == 1, "a positive odd number"),
    "cost": _between(float, 1e-6, 1e6),
    "class_weight": _between(float, 1e-3, 1e3),
}
"""The settings that a grid may search."""


def checked(name: str, value: Any) -> Any:
    """``value``, which may be text, in the setting's own type."""
    if name not in RANGES:
        raise InputError(f"CHDNet has no setting {name}. It has: {', '.join(RANGES)}.")
    kind, allows, wording = RANGES[name]
    try:
        number = float(value)
        if allows(number) and kind(number) == number:
            return kind(number)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be {wording}, not {value!r}.")


def checked_grid(grid: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    values = {name: [checked(name, value) for value in grid[name]] for name in grid}
    trials = math.prod(map(len, values.values()))
    if not 1 <= trials <= MOST_TRIALS:
        raise InputError(f"The grid must have 1 to {MOST_TRIALS:,} points, and has {trials:,}.")
    return values
