"""A page's table as data. Its HTML and its CSV are both made from this."""

from dataclasses import dataclass, replace
from typing import Any

from edge_tongue.report.language import gettext as _
from edge_tongue.report.language import interval, translated
from edge_tongue.runtime.intervals import Estimate
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.tools.display import csv_bytes

Value = str | int | float | Estimate | None


@dataclass(frozen=True)
class Cell:
    value: Value
    """None is a value that does not exist, such as 0 / 0."""
    spec: str = ".1%"
    """The format of a float or an estimate."""
    style: str = ""
    """CSS classes."""
    bar: float | None = None
    """The length of a bar beside the value, from 0 to 1."""
    shade: float = 0
    """The strength of a matrix cell's colour, from 0 to 1."""
    note: str = ""
    """Small text under the value. The CSV leaves it out."""
    link: str = ""
    """The id of the part of the page that the cell refers to."""

    @property
    def text(self) -> str:
        value = self.value.value if isinstance(self.value, Estimate) else self.value
        if value is None:
            return "–"
        return format(value, self.spec) if isinstance(value, float) else str(value)

    @property
    def interval(self) -> str:
        return interval(self.value, self.spec) if isinstance(self.value, Estimate) else ""


class Table:
    """The first cell of a row is its heading. ``name`` is its id, and the name of its files."""

    def __init__(self, name: str, *header: str) -> None:
        self.name, self.header = name, header
        self.rows: list[list[Cell]] = []

    def add(self, *values: Cell | Value) -> None:
        cells = (value if isinstance(value, Cell) else Cell(value) for value in values)
        self.rows.append(
            [
                replace(c, value=translated(c.value)) if type(c.value) is Message else c
                for c in cells
            ]
        )

    def drop_empty_columns(self) -> None:
        filled = [
            k
            for k in range(len(self.header))
            if any(row[k].value not in (None, "") for row in self.rows)
        ]
        self.header = tuple(self.header[k] for k in filled)
        self.rows = [[row[k] for k in filled] for row in self.rows]

    def is_text(self, column: int) -> bool:
        return all(isinstance(row[column].value, str) for row in self.rows)

    def csv(self) -> bytes:
        """Numbers stay numbers, with shares from 0 to 1. An estimate takes three columns."""
        columns: list[list[Any]] = []
        for index, title in enumerate(self.header):
            values = [row[index].value for row in self.rows]
            columns.append([title, *(getattr(value, "value", value) for value in values)])
            if any(isinstance(value, Estimate) for value in values):
                ends = {
                    "low": _("{title}, 95% CI lower", title=title),
                    "high": _("{title}, 95% CI upper", title=title),
                }
                columns += [
                    [name, *(getattr(v, end, None) for v in values)] for end, name in ends.items()
                ]
        return csv_bytes(map(_rounded, row) for row in zip(*columns, strict=True))


def _rounded(value: object) -> object:
    return round(value, 6) if isinstance(value, float) else value
