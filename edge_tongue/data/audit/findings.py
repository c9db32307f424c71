"""What a check of labelled photos finds."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from edge_tongue.data.example import SPLITS, Example
from edge_tongue.runtime.tools.display import table

_LISTED = 5


@dataclass(frozen=True)
class Unusable:
    path: Path
    label: str
    message: str

    def __str__(self) -> str:
        return self.message if str(self.path) in self.message else f"{self.path}: {self.message}"


@dataclass(frozen=True)
class Linked:
    """Photos that belong together."""

    by: str
    """``exact copy``, ``near duplicate`` or ``subject``: the loosest link among them."""
    photos: list[Example]

    def __str__(self) -> str:
        named = [
            f"{e.path} ({', '.join(filter(None, (e.label, e.split, e.subject)))})"
            for e in self.photos[:_LISTED]
        ]
        more = f" and {len(self.photos) - _LISTED} more" * (len(self.photos) > _LISTED)
        return f"{self.by}: {', '.join(named)}{more}"


@dataclass(frozen=True)
class Kind:
    """One kind of finding, as it is told."""

    title: str
    meaning: str
    spoils: bool
    found: list[str] | list[Unusable] | list[Linked]


@dataclass(frozen=True)
class Findings:
    passed: bool
    """Whether nothing was found that would stop training or spoil its result."""
    class_counts: dict[str, int]
    """Of the photos that are there, usable or not."""
    split_counts: dict[str, dict[str, int]]
    """By split and then by class, as ``train`` would divide them. Empty if it could not."""
    missing: list[str]
    """As the table names them."""
    skipped: list[str]
    """Files in the class folders whose format is not read, such as raw photos."""
    subjects: int
    """How many different subjects the data names. With none, leaks of people cannot be found."""
    unreadable: list[Unusable]
    no_tongue: list[Unusable]
    poor_quality: list[Unusable]
    duplicates: list[Linked]
    label_conflicts: list[Linked]
    """The sets of ``duplicates`` whose labels differ."""
    leaks: list[Linked]
    """Between the splits that were given."""
    too_small: list[str]
    """The classes that cannot reach every split that they must."""
    obstacles: list[str]
    """Why the photos as a whole cannot be trained on."""
    report: Path | None = None

    @property
    def kinds(self) -> list[Kind]:
        """The gravest first."""
        left_out = "Training leaves them out, and in val and test they count as wrong."
        leak = "Training leaves out the train side of each, or the val side if the other is test."
        unchecked = "" if self.subjects else " (copies only: no subjects are given)"
        return [
            Kind("Obstacles to training", "Training stops at these.", True, self.obstacles),
            Kind(
                "Missing photos",
                "Correct or remove their rows, or give --photos.",
                True,
                self.missing,
            ),
            Kind("Unreadable photos", "Copy them again, or remove them.", True, self.unreadable),
            Kind(f"Leaks between splits{unchecked}", leak, True, self.leaks),
            Kind(
                "Duplicates with different labels",
                "Correct the labels.",
                True,
                self.label_conflicts,
            ),
            Kind("Files that are not read", "Save any photo as JPEG.", False, self.skipped),
            Kind("Photos with no tongue", left_out, False, self.no_tongue),
            Kind("Photos of poor quality", left_out, False, self.poor_quality),
            Kind("Sets of duplicates", "Training keeps each on one side.", False, self.duplicates),
        ]

    @property
    def verdict(self) -> str:
        grave = [kind.title.lower() for kind in self.kinds if kind.spoils and kind.found]
        return "Passed." if self.passed else f"Failed: {', '.join(grave)}."

    @property
    def counts(self) -> list[list[object]]:
        """A table with a header, a row a class, and their sum."""
        columns = {"photos": self.class_counts, **self.split_counts}
        names = [name for name in ("photos", *SPLITS) if name in columns]
        return [
            ["class", *names],
            *([label, *(columns[n].get(label, 0) for n in names)] for label in self.class_counts),
            ["all", *(sum(columns[name].values()) for name in names)],
        ]

    def __str__(self) -> str:
        lines = [table(self.counts), ""]
        for kind in self.kinds:
            lines.append(
                f"{kind.title}: {len(kind.found)}. {kind.meaning * bool(kind.found)}".strip()
            )
            lines += [f"  {finding}" for finding in kind.found[:_LISTED]]
            if len(kind.found) > _LISTED:
                lines.append(f"  ... and {len(kind.found) - _LISTED} more.")
        page = f" The contact sheet, which shows the photos, is {self.report}" * bool(self.report)
        return "\n".join([*lines, "", self.verdict + page])
