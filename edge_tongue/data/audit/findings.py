"""What a check of labelled photos finds."""

from dataclasses import dataclass
from pathlib import Path

from edge_tongue.data.example import SPLITS, Example
from edge_tongue.runtime.messages import SEMICOLON, Message, joined
from edge_tongue.runtime.text import first_few
from edge_tongue.runtime.tools.display import table

_LISTED = 5


@dataclass(frozen=True)
class Unusable:
    path: Path
    label: str
    message: str

    def __str__(self) -> str:
        if str(self.path) in self.message:
            return self.message
        return Message("{name}: {text}", name=self.path, text=self.message)


@dataclass(frozen=True)
class Linked:
    """Photos that belong together."""

    by: str
    """``exact copy``, ``near duplicate`` or ``subject``: the weakest link between them."""
    photos: list[Example]

    def __str__(self) -> str:
        named = [
            f"{e.path} ({', '.join(filter(None, (e.label, e.split, e.subject)))})"
            for e in self.photos
        ]
        return Message("{name}: {text}", name=self.by, text=first_few(named, _LISTED))


@dataclass(frozen=True)
class Kind:
    """One kind of finding, with its wording."""

    title: str
    advice: str
    fails: bool
    """Whether a finding of this kind fails the check."""
    found: list[str] | list[Unusable] | list[Linked]


@dataclass(frozen=True)
class Findings:
    passed: bool
    """Whether nothing was found that would stop training or bias its result."""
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
        """The most serious first."""
        left_out = Message("Training leaves them out. In val and test they count as wrong answers.")
        leaks = (
            Message("Leaks between splits")
            if self.subjects
            else Message("Leaks between splits (copies only, as no subjects are given)")
        )
        return [
            Kind(
                Message("Problems that stop training"),
                Message("Correct these before you train."),
                True,
                self.obstacles,
            ),
            Kind(
                Message("Missing photos"),
                Message("Correct or remove their rows, or give their folder with --photos."),
                True,
                self.missing,
            ),
            Kind(
                Message("Unreadable photos"),
                Message("Copy them again, or remove them."),
                True,
                self.unreadable,
            ),
            Kind(
                leaks,
                Message(
                    "The same photo or subject is in two splits. Training keeps the photos in "
                    "test, or else those in val, and leaves out the others."
                ),
                True,
                self.leaks,
            ),
            Kind(
                Message("Duplicates with different labels"),
                Message("Correct the labels."),
                True,
                self.label_conflicts,
            ),
            Kind(
                Message("Files in an unsupported format"),
                Message("If they are photos, save them as JPEG."),
                False,
                self.skipped,
            ),
            Kind(Message("Photos with no tongue"), left_out, False, self.no_tongue),
            Kind(Message("Photos of poor quality"), left_out, False, self.poor_quality),
            Kind(
                Message("Sets of duplicates"),
                Message("Training keeps each set within one split."),
                False,
                self.duplicates,
            ),
        ]

    @property
    def verdict(self) -> str:
        if self.passed:
            return Message("Passed.")
        titles = (kind.title for kind in self.kinds if kind.fails and kind.found)
        return Message("Failed: {problems}.", problems=joined(SEMICOLON, titles))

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
                f"{kind.title}: {len(kind.found)}. {kind.advice * bool(kind.found)}".strip()
            )
            lines += [f"  {finding}" for finding in kind.found[:_LISTED]]
            if len(kind.found) > _LISTED:
                lines.append(f"  ... and {len(kind.found) - _LISTED} more.")
        page = f" The contact sheet, which shows the photos, is {self.report}" * bool(self.report)
        return "\n".join([*lines, "", self.verdict + page])
