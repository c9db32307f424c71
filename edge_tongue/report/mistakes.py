"""Writes ``evaluate --mistakes``: a table, and beside it a contact sheet. Both are private."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from edge_tongue.data.audit.thumbnails import thumbnails
from edge_tongue.evaluation.mistakes import Mistake
from edge_tongue.evaluation.results import Evaluation
from edge_tongue.report.identity import Identity
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.output import check_file, write_file
from edge_tongue.runtime.tools.display import csv_bytes

_PICTURED = 300  # this keeps the page to a few megabytes


def check_destination(table: Path, force: bool) -> None:
    if table.suffix.lower() != ".csv":
        raise InputError(f"--mistakes must name a file that ends in .csv, not {table}.")
    for file in (table, table.with_suffix(".html")):
        check_file(file, force)


def write_mistakes(
    table: Path,
    mistakes: Sequence[Mistake],
    result: Evaluation,
    about: Identity,
    lang: str,
    force: bool,
) -> None:
    from edge_tongue.report.pages import render  # Matplotlib is slow to import

    shown = mistakes[:_PICTURED]
    html = render(
        "mistakes.html",
        lang,
        about,
        result=result,
        mistakes=shown,
        file=table.name,
        counts=Counter(mistake.task for mistake in mistakes),
        pictures=thumbnails(mistake.path for mistake in shown),
    )
    write_file(table, csv_bytes([Mistake._fields, *mistakes]), force=force, private=True)
    write_file(
        table.with_suffix(".html"),
        html.encode(errors="xmlcharrefreplace"),
        force=force,
        private=True,
    )
