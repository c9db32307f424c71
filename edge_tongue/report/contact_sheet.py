"""The page of a check: every finding by name, and the first of each kind by its picture."""

from __future__ import annotations

import base64
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from edge_tongue.data.audit.findings import Findings, Linked, Unusable
from edge_tongue.data.audit.thumbnails import thumbnails
from edge_tongue.data.example import Example, classes_of

_PICTURED = 48  # findings of a kind; this keeps the page to a few megabytes
_OF_A_SET, _OF_A_CLASS, _CLASSES = 4, 8, 30


def contact_sheet(findings: Findings, examples: Sequence[Example], name: str) -> str:
    # Matplotlib comes with this, and takes longer to import than a small check takes to run.
    from edge_tongue.report.pages import render

    samples = _samples(examples)
    sampled = [example.path for members in samples.values() for example in members]
    pictures = thumbnails([*_pictured(findings), *sampled])
    root = Path(os.path.commonpath([e.path.parent for e in examples])) if examples else Path()
    return render(
        "check.html",
        name=name,
        findings=findings,
        samples=samples,
        most=_PICTURED,
        shown=_shown,
        root=root,
        short=lambda text: str(text).replace(f"{root}{os.sep}", "") if root.name else text,
        pictures={path: base64.b64encode(jpeg).decode() for path, jpeg in pictures.items()},
    )


def _shown(linked: Linked) -> list[Example]:
    """A few of a set. First one of each split and label, since those are what is at issue."""
    unlike = {(example.split, example.label): example for example in reversed(linked.photos)}
    chosen = list(dict.fromkeys([*unlike.values(), *linked.photos]))[:_OF_A_SET]
    return sorted(chosen, key=lambda example: example.path)


def _pictured(findings: Findings) -> Iterator[Path]:
    for kind in findings.kinds:
        for finding in kind.found[:_PICTURED]:
            if isinstance(finding, Linked):
                yield from (example.path for example in _shown(finding))
            elif isinstance(finding, Unusable) and not kind.spoils:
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
