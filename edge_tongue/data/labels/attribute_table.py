"""Reads a user's class-by-attribute table."""

import logging
from collections import Counter
from pathlib import Path

from edge_tongue.data.labels import headers
from edge_tongue.data.labels.class_names import class_key
from edge_tongue.data.labels.tables import TOP, Row, number, read_table, rows_under
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.text import listing, plain

log = logging.getLogger(__name__)


def read_attribute_table(
    path: Path, classes: list[str], encoding: str | None = None
) -> tuple[list[str], dict[str, list[float]]]:
    """The attributes' names, and the row of each of ``classes``, in the table's order."""
    wanted = {class_key(name): name for name in classes}

    def has_each_class_once(rows: list[Row]) -> bool:
        counts = Counter(class_key(cell) for row in rows for cell in row.cells)
        return all(counts[key] == 1 for key in wanted)

    table = read_table(path, has_each_class_once, encoding)
    rows, header = table.rows, _find_header(path, table.rows)
    if table.encoding:
        log.info("%s, read as %s. Columns: %s.", path, table.encoding, listing(header.cells, 30))
    body = rows_under(header, rows, path)
    width = range(len(header.cells))
    # Classes called 0 and 1 also match the values, so a column headed "class" goes first.
    names = max(
        width,
        key=lambda i: (
            len({class_key(row.cell(i)) for row in body} & wanted.keys()),
            plain(header.cells[i]) in headers.LABEL,
        ),
    )
    by_class = _rows_by_class(path, body, names, wanted)
    columns = [
        i
        for i in width
        if i != names
        and plain(header.cells[i]) not in headers.NOT_LABEL | headers.IDENTIFIER
        and any(row.cell(i) and number(row.cell(i)) is not None for row in body)
    ]
    attributes = [header.cells[i] for i in columns]
    if not attributes:
        raise InputError(f"{path} has no attribute: no named column of numbers.")
    if twice := [name for name, count in Counter(attributes).items() if count > 1]:
        raise InputError(f"{path} has the attribute {listing(twice)} twice. Keep one.")
    values = {name: [_value(path, header, row, i) for i in columns] for name, row in by_class}
    return attributes, values


def _find_header(path: Path, rows: list[Row]) -> Row:
    """The row with the most words: a title above it has fewer, and so has a row of numbers."""

    def words(row: Row) -> int:
        return sum(number(cell) is None for cell in row.cells)

    header = max(rows[:TOP], key=words)
    if words(header) < 2:
        raise InputError(
            f"{path}, row {header.number}, should be a header that names the attributes, such as "
            f"class,red,dry. It is {listing(header.cells)}."
        )
    return header


def _rows_by_class(
    path: Path, body: list[Row], column: int, wanted: dict[str, str]
) -> list[tuple[str, Row]]:
    found: dict[str, Row] = {}
    for row in body:
        name = wanted.get(class_key(row.cell(column)))
        if name is not None and found.setdefault(name, row).cells != row.cells:
            raise InputError(
                f'{path}, rows {found[name].number} and {row.number}, are both for "{name}". '
                "Keep one."
            )
    if lacking := [name for name in wanted.values() if name not in found]:
        raise InputError(
            f"{path} has no row for the label {listing(lacking)}. It needs a row a class and a "
            f"column an attribute, and has rows for {listing(row.cell(column) for row in body)}."
        )
    return list(found.items())


def _value(path: Path, header: Row, row: Row, column: int) -> float:
    value = number(row.cells[column]) if column < len(row.cells) else None
    if value is None:
        raise InputError(
            f'{path}, row {row.number}: "{header.cells[column]}" is "{row.cell(column)}". '
            "Write a number, such as 0, 1 or 0.5."
        )
    return value
