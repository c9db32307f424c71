"""The page of a check: every finding by name, and the first of each kind by its picture."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from edge_tongue.data.audit.findings import Findings, Linked, Unusable
from edge_tongue.data.audit.thumbnails import thumbnails
from edge_tongue.data.example import Example, classes_of
from edge_tongue.data.labels.constitutions import CHINESE, CLASSES
from edge_tongue.report.identity import Identity
from edge_tongue.runtime.messages import Message

_PICTURED = 48  # findings of a kind; this keeps the page to a few megabytes
_OF_A_SET, _OF_A_CLASS, _CLASSES = 4, 8, 30


def contact_sheet(
    findings: Findings, examples: Sequence[Example], name: str, seed: int, lang: str
) -> str:
    # Matplotlib comes with this, and takes longer to import than a small check takes to run.
    from edge_tongue.report.pages import render

    samples = _samples(examples)
    sampled = [example.path for members in samples.values() for example in members]
    pictures = thumbnails([*_pictured(findings), *sampled])
    root = Path(os.path.commonpath([e.path.parent for e in examples])) if examples else Path()
    facts: dict[str, str] = {Message("Data"): name, Message("Seed of the split"): str(seed)}
    return render(
        "check.html",
        lang,
        Identity(name, facts, chinese={label: CHINESE[label] for label in CLASSES}),
        findings=replace(
            findings, skipped=[str(Path(file).resolve()) for file in findings.skipped]
        ),
        samples=samples,
        several_tasks=any(len(example.labels) > 1 for example in examples),
        most=_PICTURED,
        shown=_shown,
        root=root,
        short=lambda text: str(text).replace(f"{root}{os.sep}", "") if root.name else str(text),
        pictures=pictures,
    )


def _shown(linked: Linked) -> list[Example]:
    """A few of a set. One of each split and label comes first, since those show the problem."""
    unlike = {(example.split, example.label): example for example in reversed(linked.photos)}
    chosen = list(dict.fromkeys([*unlike.values(), *linked.photos]))[:_OF_A_SET]
    return sorted(chosen, key=lambda example: example.path)


def _pictured(findings: Findings) -> Iterator[Path]:
    for kind in findings.kinds:
        for finding in kind.found[:_PICTURED]:
            if isinstance(finding, Linked):
                yield from (example.path for example in _shown(finding))
            elif isinstance(finding, Unusable) and not kind.fails:
                yield finding.path


def _samples(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """Evenly spaced photos of each class."""
    by_class = defaultdict(list)
    for example in examples:
        for name in classes_of(example):
            by_class[name].append(example)
    return {
        label: members[:: max(len(members) // _OF_A_CLASS, 1)][:_OF_A_CLASS]
        for label, members in sorted(by_class.items())[:_CLASSES]
    }
