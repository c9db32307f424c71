"""Dataclass fields that are also a command's options and a function's keyword arguments."""

import math
import os
from collections.abc import Callable, Collection
from dataclasses import Field, field, fields
from typing import Any, NamedTuple

from edge_tongue.runtime.errors import InputError


class Rule(NamedTuple):
    """The values that an option may have."""

    convert: Callable[[Any], Any]
    allows: Callable[[Any], bool]
    wording: str


def _whole(value: Any) -> int:
    if float(value) % 1:
        raise ValueError(value)
    return int(float(value))


def between(low: float, high: float) -> Rule:
    """Whole numbers if both ends are of type int."""
    whole = isinstance(low, int) and isinstance(high, int)
    wording = f"a {'whole ' * whole}number from {low:.10g} to {high:.10g}"
    return Rule(_whole if whole else float, lambda value: low <= value <= high, wording)


def one_of(choices: Collection[Any]) -> Rule:
    convert = str if all(isinstance(choice, str) for choice in choices) else _whole
    return Rule(convert, choices.__contains__, f"one of {', '.join(map(str, choices))}")


COUNT = Rule(_whole, lambda value: value > 0, "a whole number above 0")
POSITIVE = Rule(float, lambda value: 0 < value < math.inf, "a number above 0")
SWITCH = Rule(lambda value: {0: False, 1: True}[_whole(value)], lambda _: True, "0 or 1")
FILE = Rule(os.fspath, bool, "a path")


def option(default: Any, help: str, rule: Rule | None = None, **command_line: Any) -> Any:
    """``command_line`` may give the option's ``flag``, and its ``type`` if not the field's."""
    return field(default=default, metadata={"help": help, "rule": rule, **command_line})


def options_of(kind: Any) -> dict[str, Field[Any]]:
    return {f.name: f for f in fields(kind) if "help" in f.metadata}


def checked(option: Field[Any], value: Any) -> Any:
    """``value``, which may be text, in the option's own type."""
    if not (rule := option.metadata["rule"]):
        return value
    try:
        if rule.allows(converted := rule.convert(value)):
            return converted
    except TypeError, ValueError, KeyError, OverflowError:
        pass
    raise InputError(f"--{option.name.replace('_', '-')} must be {rule.wording}, not {value!r}.")
