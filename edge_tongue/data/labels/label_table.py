"""Reads the examples that a label table lists."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from edge_tongue.data.example import NONE, Columns, Example, split_flagged, split_named
from edge_tongue.data.labels import headers
from edge_tongue.data.labels.class_names import class_key
from edge_tongue.data.labels.layout import Layout, find_layout
from edge_tongue.data.labels.photo_names import PhotoFolder, has_photo_ending
from edge_tongue.data.labels.tables import TOP, Row, is_missing, number, read_table
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.text import fold, listing, plain

log = logging.getLogger(__name__)

_DASHES = {"-", "--", "–", "—", "/"}


class MissingPhotos(InputError):
    """A table names photos that are not there. It carries the rest, for a report to go on with."""

    def __init__(self, message: str, names: list[str], examples: list[Example]) -> None:
        super().__init__(message)
        self.names, self.examples = names, examples


def read_label_table(
    path: Path, options: Columns, by_subject: bool, tasks: Sequence[str] = ()
) -> list[Example]:
    photos = PhotoFolder(Path(options.photos or path.parent))
    if not photos.root.is_dir():
        raise InputError(f"--photos {options.photos} is not a folder.")
    table = read_table(path, _lists_photos, options.encoding)
    layout = find_layout(path, table.rows, options, photos, by_subject, tasks)
    labelled = _labelled_rows(path, layout)
    classes = "; ".join(
        listing(dict.fromkeys(filter(None, (labels[task] for _, labels in labelled))))
        for task in layout.labels
    )
    read_as = f", read as {table.encoding}" if table.encoding else ""
    log.info("%s%s. %s Classes: %s.", path, read_as, layout, classes)
    if table.encoding == "gb18030" and not options.encoding:
        log.info("If those names are garbled, give --encoding, such as big5 or cp1252.")
    listed: dict[Path, tuple[Row, Example]] = {}
    missing: list[Row] = []
    for row, labels in labelled:
        where = f"{path}, row {row.number}"
        photo = _photo(where, row.cell(layout.image), photos)
        if photo is None:
            missing.append(row)
            continue
        subject = row.cell(layout.subject)
        unknown = is_missing(subject) or subject in _DASHES
        split = _split(where, layout, row)
        example = Example(photo, labels, split, None if unknown else subject)
        first_row, first = listed.setdefault(photo, (row, example))
        if first is not example:
            where = f"{path}, rows {first_row.number} and {row.number}"
            listed[photo] = first_row, _merged(where, first, example)

    examples = [example for _, example in listed.values()]
    if not layout.splits and options.split != NONE:
        examples = _split_by_folder(examples, photos)
    if missing:
        names = [row.cell(layout.image) for row in missing]
        raise MissingPhotos(
            f"{path} names photos that are not under {photos.root}, the first in row "
            f"{missing[0].number}: {listing(names, most=5)}. Correct or remove those rows, or "
            "give the photos' folder with --photos. `train --skip-missing` trains without them.",
            names,
            examples,
        )
    return examples


def _lists_photos(rows: list[Row]) -> bool:
    cells = (cell for row in rows[:TOP] if row.filled > 1 for cell in row.cells)
    return any(plain(cell) in headers.IMAGE or has_photo_ending(cell) for cell in cells)


def _labelled_rows(path: Path, layout: Layout) -> list[tuple[Row, dict[str, str | None]]]:
    """The rows with a label for at least one task."""
    by_task = {}
    for task, columns in layout.labels.items():
        cells = [_label(path, layout, columns, row) for row in layout.body]
        # Beside + and ++, a dash is the grade "negative".
        blanks = {""} if any("+" in fold(cell) for cell in set(cells)) else {"", *_DASHES}
        if dashes := sum(cell in blanks for cell in cells if cell):
            message = '%s: a dash under "%s" is read as no label (%d). For a class, write "none".'
            log.warning(message, path, task, dashes)
        by_task[task] = [None if cell in blanks else cell for cell in cells]
        if not any(by_task[task]):
            titles = listing(layout.header.cells[i] for i in columns)
            raise InputError(f"{path} has no labels under {titles}.")
    rows = [(row, {t: by_task[t][i] for t in by_task}) for i, row in enumerate(layout.body)]
    if unlabelled := [row.number for row, labels in rows if not any(labels.values())]:
        message = "%s: rows with no label are left out (%d, the first being row %d)."
        log.warning(message, path, len(unlabelled), unlabelled[0])
    return [(row, labels) for row, labels in rows if any(labels.values())]


def _label(path: Path, layout: Layout, columns: list[int], row: Row) -> str:
    """Empty for a photo that has none."""
    cells = {i: row.cell(i) for i in columns if not is_missing(row.cell(i))}
    if len(columns) == 1:
        return " ".join("".join(cells.values()).split())
    for i, cell in cells.items():
        if number(cell) not in (0, 1):
            raise InputError(
                f'{path}, row {row.number}: the one-hot column "{layout.header.cells[i]}" holds '
                f'"{cell}". Write 0 or 1, or name the column to learn with --label-column.'
            )
    marked = [layout.header.cells[i] for i, cell in cells.items() if number(cell)]
    if len(marked) > 1:
        raise InputError(
            f"{path}, row {row.number}, marks several classes: {listing(marked)}. A one-hot task "
            "has one. Mark one, or give --label-column once for each column, to make each a task."
        )
    return "".join(marked)


def _photo(where: str, name: str, photos: PhotoFolder) -> Path | None:
    if not name:
        raise InputError(f"{where}, has a label and no photo. Fill it in, or remove the row.")
    found = photos.find(name)
    if len(found) > 1:
        raise InputError(
            f'{where}: "{name}" could be any of {listing(found, most=5)}. Give the right folder '
            "with --photos, or write the path and ending in the table."
        )
    return found[0] if found else None


def _split(where: str, layout: Layout, row: Row) -> str | None:
    for column in layout.splits:
        header, cell = layout.header.cells[column], row.cell(column)
        flagged = split_flagged(header)
        if is_missing(cell) or (flagged and number(cell) == 0):
            continue
        if split := split_named(cell) or (flagged if number(cell) == 1 else None):
            return split
        raise InputError(
            f"{where}: the split {listing([cell])} under {listing([header])} is not "
            f"{'0 or 1' if flagged else 'train, val or test'}. Correct it, or move such rows to a "
            "table of their own. --split-column none ignores the column."
        )
    only = [split_flagged(layout.header.cells[column]) for column in layout.splits]
    return "test" if only == ["train"] and not is_missing(row.cell(layout.splits[0])) else None


def _merged(where: str, first: Example, again: Example) -> Example:
    """A photo's two rows count as one, if they do not contradict each other."""
    pairs = [(label, again.labels[task]) for task, label in first.labels.items()]
    for what, differs, values in (
        *(("labels", a and b and class_key(a) != class_key(b), (a, b)) for a, b in pairs),
        ("splits", first.split != again.split, (first.split, again.split)),
        ("subjects", first.person != again.person, (first.subject, again.subject)),
    ):
        if differs:
            raise InputError(
                f"{where}, give {first.path} two {what}: {listing(v or '' for v in values)}. "
                "Keep one."
            )
    return replace(first, labels={t: label or again.labels[t] for t, label in first.labels.items()})


def _split_by_folder(examples: list[Example], photos: PhotoFolder) -> list[Example]:
    """Photos kept in train/, val/ and test/ folders are split already."""
    splits = [
        next(filter(None, map(split_named, reversed(photos.folders_of(example.path)))), None)
        for example in examples
    ]
    if None in splits or len(set(splits)) < 2:
        return examples
    return [replace(e, split=split) for e, split in zip(examples, splits, strict=True)]
