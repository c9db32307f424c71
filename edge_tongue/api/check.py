"""``edge-tongue check``."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from edge_tongue.data.audit.duplicates import copies_among, differently_labelled
from edge_tongue.data.audit.findings import Findings, Linked, Unusable
from edge_tongue.data.audit.fingerprints import Fingerprints
from edge_tongue.data.audit.problems import training_problem
from edge_tongue.data.example import SPLITS, Columns, Example, classes_of
from edge_tongue.data.labels.label_table import MissingPhotos
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.labels.tasks import attribute_tables, find_tasks
from edge_tongue.data.splits import TooFewPhotos, leaking, leaks, split_without
from edge_tongue.models.locator.file import read_locator
from edge_tongue.report.contact_sheet import contact_sheet
from edge_tongue.report.destination import Destination
from edge_tongue.report.language import check_language
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.image.files import natural_key, unread_files
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.outcomes import Outcome


def check(
    data: str | PathLike[str],
    *,
    report: str | PathLike[str] | bool | None = None,
    attributes: str | PathLike[str] | Sequence[str] | None = None,
    columns: Columns | None = None,
    locate: bool = True,
    locator: str | PathLike[str] | None = None,
    seed: int = 0,
    lang: str = "en",
    force: bool = False,
) -> Findings:
    """Find the problems in labelled photos that would stop or mislead training. It changes nothing.

    Args:
        data: A folder of class folders, or a label table.
        report: The contact sheet to write, an .html file, or True for ``check.html``.
        attributes: A class-by-attribute table. For several tasks, a list of ``TASK=FILE``.
        columns: How to read a label table.
        locate: Look for the tongue in each photo. Turn it off for images that are cut out.
        locator: Your own locator, from ``train_locator``.
        seed: Seeds the split, as in training.
        lang: The language of the contact sheet: ``en`` or ``zh``.
        force: Replace an earlier contact sheet.
    """
    check_language(lang)
    columns = columns or Columns()
    examples, missing = _read(Path(data), columns)
    own_locator = read_locator(locator) if locate and locator else None
    destination = Destination.checked(report, force, private=True)

    fingerprints = Fingerprints(example.path for example in examples)
    faults = fingerprints.faults
    readable = [
        replace(e, sha256=fingerprints.content(e.path)) for e in examples if e.path not in faults
    ]
    judged = Fingerprints(fingerprints.found, own_locator) if own_locator else fingerprints
    refused = _refused(readable, judged, locate)
    copies = copies_among(fingerprints)
    by_path = {example.path: example for example in readable}
    set_of = {photo: number for number, photos in enumerate(copies) for photo in photos}

    def linked(photos: list[Example]) -> Linked:
        if len({set_of.get(example.path, example.path) for example in photos}) > 1:
            return Linked(Message("subject"), photos)
        exact = len({example.sha256 for example in photos}) == 1
        return Linked(Message("exact copy") if exact else Message("near duplicate"), photos)

    def unusable(status: str) -> list[Unusable]:
        chosen = ((e, outcome) for e, outcome in refused.items() if outcome.status == status)
        return [Unusable(e.path, e.label, outcome.advice["en"]) for e, outcome in chosen]

    divided, too_small = [], []
    obstacles = [_matrix_fault(examples, attribute_tables(attributes), columns)]
    try:
        divided = split_without(readable, leaking(readable, copies), seed, copies)
    except TooFewPhotos as error:
        too_small = error.labels
        obstacles.append(str(error))
    reasons = {example.path: outcome.advice["en"] for example, outcome in refused.items()}
    undivided = [replace(example, split=None) for example in readable]
    obstacles.append(training_problem(divided or undivided, reasons, locate))

    findings = Findings(
        passed=True,
        class_counts=_class_counts(examples),
        split_counts={
            split: _class_counts([example for example in divided if example.split == split])
            for split in SPLITS
            if divided
        },
        missing=missing,
        skipped=[str(path) for path in unread_files(Path(data))] if Path(data).is_dir() else [],
        subjects=len({example.person for example in examples} - {None}),
        unreadable=[
            Unusable(e.path, e.label, faults[e.path]) for e in examples if e.path in faults
        ],
        no_tongue=unusable("no_tongue"),
        poor_quality=unusable("poor_quality"),
        duplicates=[linked([by_path[photo] for photo in photos]) for photos in copies],
        label_conflicts=[linked(photos) for photos in differently_labelled(readable, copies)],
        leaks=[linked(photos) for photos in leaks(readable, copies)],
        too_small=too_small,
        obstacles=[fault for fault in obstacles if fault],
    )
    findings = replace(findings, passed=not any(k.fails and k.found for k in findings.kinds))
    if not report:
        return findings
    html = contact_sheet(findings, readable, Path(data).resolve().name, seed, lang)
    return destination.write(html, findings, [Path("check.html")])


def _read(data: Path, columns: Columns) -> tuple[list[Example], list[str]]:
    """The examples whose photos are there, and the names of those that are not."""
    try:
        return read_examples(data, columns, by_subject=True), []
    except MissingPhotos as error:
        if not error.examples:  # not a finding: the photos are looked for in the wrong place
            raise
        return error.examples, error.names


def _refused(
    examples: list[Example], fingerprints: Fingerprints, locate: bool
) -> dict[Example, Outcome]:
    """The photos that would give training no crop."""
    cut_out_already = fingerprints.mostly_small
    refused: dict[Example, Outcome] = {}
    for example in examples:
        found = fingerprints.found[example.path]
        whole = not locate or (cut_out_already and found.small)
        outcome = found.outcome_whole if whole else found.outcome
        if outcome != Outcome.OK:
            refused[example] = outcome
    return refused


def _matrix_fault(examples: list[Example], tables: list[str], columns: Columns) -> str | None:
    """Such as a stray label among constitutions."""
    try:
        find_tasks(examples, tables, columns.encoding)
    except InputError as error:
        return str(error)
    return None


def _class_counts(examples: list[Example]) -> dict[str, int]:
    counts = Counter(name for example in examples for name in classes_of(example))
    return {label: counts[label] for label in sorted(counts, key=natural_key)}
