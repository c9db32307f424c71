"""Reads a text table or a workbook into rows of clean text, whatever they mean."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.text import fold, listing

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
MAX_BYTES = 100 * 10**6
MAX_CELLS = 5 * 10**6
TOP = 100
"""A table's delimiter and header are looked for in this many rows."""

_MAX_UNPACKED = 5 * MAX_BYTES
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# With Windows-1252 or Big5 on this list, a GBK table with short labels is sometimes taken for one.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030"]
_DELIMITERS = "\t;,|"  # on a tie the first wins: a comma is the likeliest to be inside a cell
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202c\u2060\x1a"))
_MISSING = re.compile(r"|na|n/a|n\.a\.|nan|<na>|null|\\n|\?|#n/a|#name\?|#[a-z/0]+!")
# A comma before exactly three digits may be a thousands mark, so that is not taken.
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+|0,\d+|\d+,(?!\d{3}$)\d+)(e[+-]?\d\d?)?")
_MARKS = {
    **dict.fromkeys(["true", "yes", "y", "是", "有", "√", "✓", "✔"], 1.0),
    **dict.fromkeys(["false", "no", "n", "否", "无", "無", ""], 0.0),
}


class Row(NamedTuple):
    number: int
    """As an editor or a spreadsheet shows it."""
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def is_missing(cell: str) -> bool:
    """Empty, NA or a spreadsheet's error. Not ``none``, which is a common grade of a sign."""
    return _MISSING.fullmatch(fold(cell)) is not None


def number(cell: str) -> float | None:
    """A cell's value, if it has one. Yes or a tick is 1; no or an empty cell is 0."""
    text = fold(cell)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else _MARKS.get(text)


class Table(NamedTuple):
    rows: list[Row]
    """Those that are not blank."""
    encoding: str | None
    """None for a workbook."""


def read_table(
    path: Path, wanted: Callable[[list[Row]], bool], encoding: str | None = None
) -> Table:
    """Of a workbook's sheets, ``wanted`` picks the one to read."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, the limit for a table.")
    if content.startswith(_WORKBOOK_STARTS):  # not by its ending, which is often wrong
        table = Table(_pick_sheet(path, _sheets(path, content), wanted), None)
    else:
        table = _text_table(path, content, encoding)
    if not table.rows:
        raise InputError(f"{path} is empty.")
    return table


def rows_under(header: Row, rows: list[Row], path: Path) -> list[Row]:
    """The table's body, less the repeats of the header that joined files have."""
    body = [row for row in rows if row.number > header.number and row.cells != header.cells]
    for row in body:
        if any(row.cells[len(header.cells) :]):
            raise InputError(
                f"{path}, row {row.number}, has more cells than the header: {listing(row.cells)}. "
                "Put quotes around a value that holds the delimiter."
            )
    return body


def _clean(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():  # a workbook stores 7 as 7.0
        cell = int(cell)
    return unicodedata.normalize("NFC", str(cell)).translate(_INVISIBLE).strip()


def _text_table(path: Path, content: bytes, encoding: str | None) -> Table:
    from charset_normalizer import from_bytes

    # No threshold: a table repeats itself so much that it would be turned down as noise.
    candidates = [encoding.lower().removesuffix("-sig")] if encoding else _ENCODINGS
    decoded = from_bytes(content, cp_isolation=candidates, threshold=math.inf).best()
    if decoded is None:
        raise InputError(
            f"{path} is not text in {encoding or 'UTF-8, UTF-16 or GBK'}. Save it as CSV UTF-8 or "
            "xlsx, or name its encoding, as in --encoding big5 or --encoding cp1252."
        )
    text = str(decoded)
    delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(path, text, candidate))
    return Table(list(_parse(path, text, delimiter)), decoded.encoding.replace("_", "-"))


def _regularity(path: Path, text: str, delimiter: str) -> int:
    """How many of the top rows a delimiter cuts into one same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(InputError):
        for row in islice(_parse(path, text[:100_000], delimiter), TOP):
            widths[len(row.cells)] += len(row.cells) > 1
    return max(widths.values(), default=0)


def _parse(path: Path, text: str, delimiter: str) -> Iterator[Row]:
    # Strict, or one stray quote would swallow rows unseen. A space after a quote is harmless.
    text = re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', text)
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            row = Row(line, [_clean(cell) for cell in cells])
            if row.filled:
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, row {line}: {error}. Is a quote left open?") from error


def _sheets(path: Path, content: bytes) -> dict[str, list[Row]]:
    """The visible sheets that hold anything."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _check_extent(path, content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        merges = b"opendocument" not in content[:100]  # calamine cannot read those of an .ods
        sheets = {
            name: _sheet_rows(book.get_sheet_by_name(name, load_merged_cells=merges), merges)
            for name in names
        }
    except CalamineError as error:
        raise InputError(
            f"{path} is not a workbook that can be read ({error}). Unpack it if it is an archive, "
            "or save it again with no password."
        ) from error
    return {name: rows for name, rows in sheets.items() if rows}


def _check_extent(path: Path, content: bytes) -> None:
    """calamine allocates every cell up to the furthest one that holds anything, even a space."""
    with suppress(BadZipFile), ZipFile(io.BytesIO(content)) as book:
        for part in book.infolist():
            if part.file_size > _MAX_UNPACKED:
                raise InputError(f"{path} is too large when unpacked. Save the table as CSV.")
            if not part.filename.startswith("xl/worksheets/"):
                continue
            right, bottom = (0, b"A"), 0
            for cell in _FILLED_CELL.finditer(book.read(part)):
                right, bottom = max(right, (len(cell[1]), cell[1])), max(bottom, int(cell[2]))
            if bottom * reduce(lambda n, letter: 26 * n + letter - 64, right[1], 0) > MAX_CELLS:
                raise InputError(
                    f"{path} has a sheet that reaches cell {right[1].decode()}{bottom}, over the "
                    f"limit of {MAX_CELLS:,} cells. Even a space counts: delete the rows and "
                    "columns outside the table, or save it as CSV."
                )


def _sheet_rows(sheet: Any, merges: bool) -> list[Row]:
    from python_calamine import CellError

    grid = [
        [cell.value if isinstance(cell, CellError) else _clean(cell) for cell in cells]
        for cells in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    # One label or subject merged down several rows is stored in the first alone.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for cells in grid[top + 1 : bottom + 1]:
            cells[left : left + 1] = grid[top][left : left + 1]
    return [Row(line, cells) for line, cells in enumerate(grid, 1) if any(cells)]


def _pick_sheet(
    path: Path, sheets: dict[str, list[Row]], wanted: Callable[[list[Row]], bool]
) -> list[Row]:
    names = [name for name, rows in sheets.items() if wanted(rows)] or list(sheets)
    if len(names) > 1:
        raise InputError(
            f"{path} has several sheets that could be the table: {listing(names)}. "
            "Hide the others, or save the right one as a file of its own."
        )
    return sheets[names[0]] if names else []
