"""The ``predict`` command, for the installed program and for a board's script alike."""

from __future__ import annotations

import io
import logging
from pathlib import Path
from typing import Callable, Sequence

from ..engines.backends import AUTO
from ..errors import InputError
from ..output import check_file, write_file
from ..predictor import Prediction, Predictor
from .display import prediction_csv, prediction_line, print_json, print_line

log = logging.getLogger(__name__)


def predict_files(
    bundle: Path,
    photos: Sequence[Path],
    as_json: bool = False,
    csv: Path | None = None,
    threads: int | None = None,
    precision: str | None = None,
    each: Callable[[Prediction], object] | None = None,
    engine: str = AUTO,
    force: bool = False,
) -> int:
    """Print a line a photo, in order, as the answers come. Return the exit status.

    ``threads`` is how many cores to use. A refusal is an answer; only an unreadable photo makes
    the status other than 0.
    """
    if csv:
        check_file(csv, force)
    unreadable, rows = 0, io.StringIO()
    # A photo to a core is faster than all cores on each photo.
    with Predictor(bundle, threads if len(photos) == 1 else 1, precision, engine) as predictor:
        log.info("Engine: %s", predictor.engine)
        writers = [each] if each else []
        if csv:
            writers.append(prediction_csv(rows, predictor.manifest))
        for p in predictor.predict_many(photos, threads):
            is_read = print_json(p.to_dict()) if as_json else print_line(prediction_line(p))
            for write in writers:
                write(p)
            unreadable += p.status == "error"
            if not (is_read or writers):
                break
    if csv:
        # The byte-order mark is how Excel knows that the file is UTF-8.
        content = rows.getvalue().encode("utf-8-sig", "backslashreplace")
        write_file(csv, content, force=force, private=True)
    if unreadable and len(photos) > 1:
        log.warning("%d of %d photos could not be read.", unreadable, len(photos))
    return InputError.exit_code if unreadable else 0
