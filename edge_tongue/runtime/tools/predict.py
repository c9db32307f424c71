"""The ``predict`` command, for the installed program and for a board's script alike."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Callable, Sequence

from ..errors import InputError
from ..output import check_file, write_file
from ..predictor import Prediction, Predictor
from .display import csv_bytes, prediction_line, prediction_table, print_json, print_line

log = logging.getLogger(__name__)


def threads_for(photos: Sequence[Path], cores: int | None) -> int | None:
    """For one photo. With several, a photo on each core is faster than all cores on each photo."""
    return cores if len(photos) == 1 else 1


def predict_files(
    predictor: Predictor,
    photos: Sequence[Path],
    *,
    as_json: bool,
    csv: Path | None,
    cores: int | None,
    force: bool,
    each: Callable[[Prediction], object] | None = None,
) -> int:
    """Print a line for each photo, in order, as the answers come. Return the exit status.

    A refusal is an answer; only an unreadable photo makes the status other than 0.
    """
    if csv:
        check_file(csv, force)
    log.info("Engine: %s", predictor.engine)
    header, row_of = prediction_table(predictor.manifest)
    unreadable, rows = 0, []
    for p in predictor.predict_many(photos, cores):
        is_read = print_json(p.to_dict()) if as_json else print_line(prediction_line(p))
        unreadable += p.status == "error"
        if each:
            each(p)
        if csv:
            rows.append(row_of(p))
        if not (is_read or each or csv):
            break
    if csv:
        write_file(csv, csv_bytes([header, *rows]), force=force, private=True)
    if unreadable and len(photos) > 1:
        log.warning("%d of %d photos could not be read.", unreadable, len(photos))
    return InputError.exit_code if unreadable else 0
