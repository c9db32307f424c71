"""The TOML recipes of calibration/. The keys are explained in calibration/mobile.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edge_tongue.assets import RECIPES
from edge_tongue.runtime.errors import InputError


@dataclass(frozen=True)
class Int8Recipe:
    placement: str
    keep_float: list[str]
    weight_bits: int
    calibration_photos: int
    range_quantile: float
    most_float_layers: float


@dataclass(frozen=True)
class Limits:
    max_shift: float
    min_agreement: float
    min_accuracy_ratio: float
    significance: float
    min_photos: int


@dataclass(frozen=True)
class Recipe:
    int8: Int8Recipe
    gate: Limits


_BOUNDS = {"weight_bits": (2, 8), "calibration_photos": (1, 10_000), "min_photos": (1, 10_000)}


def load_recipe(target: str, changes: Path | None = None) -> Recipe:
    """The target's recipe, with the keys of the file ``changes`` laid over it."""
    tables = _tables(target)
    if changes:
        try:
            document = tomllib.loads(changes.read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"The recipe {changes} cannot be read: {error}") from error
        document.pop("base", None)
        for table, values in document.items():
            if table not in tables or not isinstance(values, dict):
                raise InputError(f"{changes}: {table} is not one of the tables [int8] and [gate].")
            for key, value in values.items():
                if fault := _fault(key, value, tables[table]):
                    raise InputError(f"{changes}: [{table}] {key} {fault}.")
                tables[table][key] = value
    return Recipe(Int8Recipe(**tables["int8"]), Limits(**tables["gate"]))


def _tables(target: str) -> dict[str, dict[str, Any]]:
    document = tomllib.loads((RECIPES / f"{target}.toml").read_text("utf-8"))
    if "base" not in document:
        return document
    base = _tables(document["base"])
    return {table: values | document.get(table, {}) for table, values in base.items()}


def _fault(key: str, value: Any, known: dict[str, Any]) -> str | None:
    if key not in known:
        return f"is unknown. The keys are: {', '.join(known)}"
    if key == "placement":
        return None if value == known[key] else f"must be {known[key]!r} for this target"
    if key == "keep_float":
        patterns = isinstance(value, list) and all(isinstance(item, str) for item in value)
        return None if patterns else "must be a list of layer names or patterns"
    low, high = _BOUNDS.get(key, (0, 1))
    kinds, noun = (int, "whole number") if key in _BOUNDS else (int | float, "number")
    fits = isinstance(value, kinds) and low <= value <= high
    return None if fits else f"must be a {noun} from {low} to {high}"
