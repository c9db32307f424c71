"""Works out which row of a label table is its header, and which column is which.

Where two readings are both plausible, it stops and names them.
"""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from edge_tongue.data.example import NONE, Columns, split_flagged, split_named
from edge_tongue.data.labels import headers
from edge_tongue.data.labels.constitutions import constitution
from edge_tongue.data.labels.photo_names import PhotoFolder, has_photo_ending
from edge_tongue.data.labels.tables import TOP, Row, is_missing, number, rows_under
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.task import DEFAULT_TASK
from edge_tongue.runtime.text import listing, plain

_FEWEST_IDS = 5  # a graded sign has fewer values
_MOST_CLASSES = 20
_MOST_OPTIONS = 12


@dataclass(frozen=True)
class Layout:
    header: Row
    body: list[Row]
    image: int
    labels: dict[str, list[int]]
    """By task: one column of labels, or several one-hot columns named for their classes."""
    subject: int | None
    splits: list[int]
    """One column that names the split, or yes-or-no columns such as ``is_test``."""

    def __str__(self) -> str:
        subject = [] if self.subject is None else [self.subject]
        roles = {
            "Photo": [self.image],
            "Label": list(chain(*self.labels.values())),
            "Subject": subject,
        }
        roles["Split"] = self.splits
        used = {column for columns in roles.values() for column in columns}
        roles["Not used"] = [
            i for i, cell in enumerate(self.header.cells) if cell and i not in used
        ]
        return " ".join(
            f"{role}: {listing((self.header.cells[i] for i in columns), 30) or 'none'}."
            for role, columns in roles.items()
        )


def find_layout(
    path: Path,
    rows: list[Row],
    options: Columns,
    photos: PhotoFolder,
    by_subject: bool,
    tasks: Sequence[str],
) -> Layout:
    header = _find_header(path, rows, options, photos)
    table = _Table(path, header, rows_under(header, rows, path))
    if not table.body:
        raise InputError(f"{path} has a header and no rows.")
    # What the user asked for is set aside first, so that nothing else can claim it.
    asked = options.label or [task for task in tasks if table.called(task)]
    labels = [table.take_labels(option) for option in asked]
    subject = table.take_optional(options.subject, "--subject-column")
    split = table.take_optional(options.split, "--split-column")
    image = table.take(options.image, "--image-column") if options.image else table.image(photos)
    splits = [] if split is None else [split]
    if not options.split or options.split == NONE:
        found = table.splits(must_be_one=not options.split)
        splits = [] if options.split else found
    if not options.subject:
        subject = table.subject()
    labels = labels or [table.labels()]
    if by_subject:
        for columns in labels:
            table.refuse_identifier_as_label(columns)
        # A number for each case or visit groups nothing, and another column may.
        if not options.subject and (subject is None or not table.repeats(subject)):
            table.ask_about_subjects()
    names = [",".join(header.cells[i] for i in columns) for columns in labels]
    if len(labels) == 1 and (len(labels[0]) > 1 or not names[0]):
        names = [DEFAULT_TASK]
    return Layout(header, table.body, image, dict(zip(names, labels, strict=True)), subject, splits)


def _find_header(path: Path, rows: list[Row], options: Columns, photos: PhotoFolder) -> Row:
    """Titles and notes may stand above it. A table with none gets ``column 1``, ``column 2``..."""
    top = [row for row in rows[:TOP] if row.filled > 1]
    if not top:
        raise InputError(
            f"{path} has one column, and needs two: the photo and its label, with a comma, "
            "a semicolon or a tab between them."
        )
    asked = {
        plain(name) for name in (options.image, *(options.label or ()), options.subject) if name
    }
    names = headers.KNOWN | asked

    def header_score(row: Row) -> tuple[int, int]:
        known = sum(plain(cell) in names for cell in row.cells if cell)
        return (0 if any(map(has_photo_ending, row.cells)) else known), row.filled

    likeliest = max(top, key=header_score)
    if header_score(likeliest)[0]:
        return likeliest
    for index, row in enumerate(top):
        if any(has_photo_ending(cell) or photos.find(cell) for cell in row.cells if cell):
            if index:
                return top[index - 1]
            return Row(row.number - 1, [f"column {i + 1}" for i in range(len(row.cells))])
    return likeliest


class _Table:
    """Hands out columns, each to one role."""

    def __init__(self, path: Path, header: Row, body: list[Row]) -> None:
        self.path, self.header, self.body = path, header, body
        self.names = [plain(cell) for cell in header.cells]
        self.values = [
            [cell for cell in dict.fromkeys(row.cell(i) for row in body) if not is_missing(cell)]
            for i in range(len(self.names))
        ]
        self.free = list(range(len(self.names)))

    def take(self, name: str, option: str) -> int:
        found = self.called(name)
        if not found:
            raise InputError(
                f'{self.path} has no column "{name}" for {option}. '
                f"Its columns are {self._titles(range(len(self.names)))}."
            )
        return self._only(found, f'"{name}"', "Rename one.")

    def take_optional(self, name: str | None, option: str) -> int | None:
        return self.take(name, option) if name and name != NONE else None

    def take_labels(self, option: str) -> list[int]:
        names = [option] if self.called(option) else option.split(",")
        return [self.take(name.strip(), "--label-column") for name in names]

    def image(self, photos: PhotoFolder) -> int:
        found = self._named(headers.IMAGE)
        if len(found) != 1:
            found = [i for i in found or self.free if self._names_photos(i, photos)] or found
        # image_name beside image_path is no choice at all.
        if len(found) > 1 and self._same_photos(found, photos):
            self.free = [i for i in self.free if i not in found[1:]]
            found = found[:1]
        return self._only(found, "the photo", "Name it with --image-column.")

    def splits(self, must_be_one: bool) -> list[int]:
        found = self._named(headers.SPLIT) or [i for i in self.free if self._holds_splits(i)]
        if len(found) > 1 and must_be_one:
            self._only(found, "the split", "Name it with --split-column.")
        found = found or [
            i for i in self.free if split_flagged(self.header.cells[i]) and self._holds_flags(i)
        ]
        if must_be_one and (most := [i for i in found if self._holds_out_most(i)]):
            raise InputError(
                f"The column {self._titles(most)} of {self.path} would hold out most photos. "
                "If it is not about the split, give --split-column none."
            )
        self.free = [i for i in self.free if i not in found]
        return found

    def _holds_out_most(self, column: int) -> bool:
        """Such as ``valid`` as a mark of quality."""
        marked = sum(number(row.cell(column)) == 1 for row in self.body)
        return split_flagged(self.header.cells[column]) == "val" and 2 * marked > len(self.body)

    def subject(self) -> int | None:
        found = self._named(headers.SUBJECT) or self._named(headers.SUBJECT_NAME)
        return self._only(found, "the subject", "Name it with --subject-column.") if found else None

    def labels(self) -> list[int]:
        if len(named := self._named(headers.LABEL)) == 1:
            return [self._only(named, "the label", "")]
        if named:
            raise self._label_question(named)
        flags = [i for i in self.free if self._holds_flags(i)]
        constitutions = [i for i in flags if constitution(self.header.cells[i])]
        if len(constitutions) > 1:
            return self._with_other_classes(constitutions, flags)
        unlikely = headers.NOT_LABEL | headers.IDENTIFIER | headers.IMAGE | headers.SUBJECT_NAME
        rest = [i for i in self.free if self.values[i] and self.names[i] not in unlikely]
        are_flags = len(rest) > 1 and set(rest) <= set(flags)
        marks = (
            {sum(bool(number(row.cell(i))) for i in rest) for row in self.body} if are_flags else {}
        )
        # A row with no 1 is unlabelled in a one-hot task, and negative for all of separate tasks.
        if len(rest) == 1 or marks == {1}:
            self.free = [i for i in self.free if i not in rest]
            return rest
        raise self._label_question(sorted(rest, key=self._label_rank), one_hot=marks == {0, 1})

    def _label_question(self, found: list[int], one_hot: bool = False) -> InputError:
        found = found or list(range(len(self.names)))
        names = [self.header.cells[i] for i in found if self.header.cells[i]]
        options = [f"--label-column {shlex.quote(name[:50])}" for name in names[:_MOST_OPTIONS]]
        joined = shlex.quote(",".join(names))
        together = f"\nOr, if they are one task with one class a photo: --label-column {joined}"
        return InputError(
            f"Which column of {self.path} is the label: {self._titles(found)}? Add one of these "
            f"options to the command, or several to train one model for several tasks:\n  "
            f"{' '.join(options)}{together * one_hot}"
        )

    def refuse_identifier_as_label(self, labels: list[int]) -> None:
        values = self.values[labels[0]]
        if len(values) > max(len(self.body) / 2, _MOST_CLASSES):
            raise InputError(
                f"The label column {self._titles(labels)} of {self.path} has {len(values)} "
                f"different values in {len(self.body)} rows, as an id has: {listing(values, 3)}. "
                "Name the column of classes with --label-column."
            )

    def ask_about_subjects(self) -> None:
        """A person's photos in two splits would flatter the model, so an id is never ignored."""
        if found := [i for i in self.free if self._may_identify(i)]:
            raise InputError(
                f"Does a column of {self.path} say whose photo it is: {self._titles(found)}? Its "
                "values repeat, as a patient's id does. If so, give --subject-column "
                f"{shlex.quote(self.header.cells[found[0]]) if found[1:] == [] else 'NAME'}, so "
                "that one person's photos stay in one split. If not, give --subject-column none."
            )

    def repeats(self, column: int) -> bool:
        return len(self.values[column]) < self._filled(column)

    def _filled(self, column: int) -> int:
        return sum(not is_missing(row.cell(column)) for row in self.body)

    def _may_identify(self, column: int) -> bool:
        values, name = self.values[column], self.names[column]
        filled = self._filled(column)
        fewest = 2 if name in headers.IDENTIFIER else min(max(_FEWEST_IDS, filled / 100), 30)
        measurements = sum((number(value) or 0) % 1 != 0 for value in values)
        return (
            fewest <= len(values) < filled
            and name not in headers.NOT_SUBJECT
            and 2 * measurements < len(values)
            and not all(map(constitution, values))
        )

    def _label_rank(self, column: int) -> tuple[bool, ...]:
        """Sorts the likeliest first: constitutions, then a few words, then a few numbers."""
        values = self.values[column][:TOP]
        return (
            not all(map(constitution, values)),
            not 2 <= len(values) <= min(_MOST_CLASSES, len(self.body) / 2),
            all(number(value) is not None for value in values),
        )

    def _holds_splits(self, column: int) -> bool:
        """Any other value, such as ``external``, is left for the reader to name, with its row."""
        named = {value: split for value in self.values[column] if (split := split_named(value))}
        rows = sum(row.cell(column) in named for row in self.body)
        only_splits = (
            len(named) == len(self.values[column]) and self.names[column] not in headers.NOT_SUBJECT
        )
        return bool(named) and (
            only_splits or len(set(named.values())) > 1 or 2 * rows > len(self.body)
        )

    def _holds_flags(self, column: int) -> bool:
        """Mostly 0 or 1. A stray value is left for the reader to name, with its row."""
        cells = [row.cell(column) for row in self.body[:TOP]]
        return 2 * sum(is_missing(cell) or number(cell) in (0, 1) for cell in cells) > len(cells)

    def _with_other_classes(self, one_hot: list[int], flags: list[int]) -> list[int]:
        """A yes-or-no column that is set only where ``one_hot`` are not is one more class."""
        labelled = [row for row in self.body if any(number(row.cell(i)) for i in one_hot)]
        return [
            i
            for i in flags
            if i in one_hot
            or (
                self.names[i] not in headers.NOT_LABEL
                and not any(number(r.cell(i)) for r in labelled)
            )
        ]

    def _names_photos(self, column: int, photos: PhotoFolder) -> bool:
        sample = self.values[column][:TOP]
        # Row numbers and grades would match 1.jpg and 2.jpg by chance.
        numbers_count = self.names[column] in headers.IMAGE | headers.IDENTIFIER
        hits = sum(
            has_photo_ending(cell)
            or ((numbers_count or not cell.isdecimal()) and bool(photos.find(cell)))
            for cell in sample
        )
        return 2 * hits > len(sample)

    def _same_photos(self, columns: list[int], photos: PhotoFolder) -> bool:
        first, *others = columns
        return all(
            photos.find(row.cell(first)) == photos.find(row.cell(other))
            for row in self.body
            for other in others
        )

    def called(self, name: str) -> list[int]:
        exact = [i for i, cell in enumerate(self.header.cells) if cell == name]
        return exact or [i for i, known in enumerate(self.names) if known == plain(name)]

    def _named(self, names: Collection[str]) -> list[int]:
        return [i for i in self.free if self.names[i] in names]

    def _only(self, found: list[int], role: str, fix: str) -> int:
        if len(found) != 1:
            raise InputError(
                f"Which column of {self.path} is {role}: "
                f"{self._titles(found or range(len(self.names)))}? {fix}"
            )
        self.free = [i for i in self.free if i != found[0]]
        return found[0]

    def _titles(self, columns: Collection[int]) -> str:
        return listing((self.header.cells[i] for i in columns if self.header.cells[i]), most=30)
