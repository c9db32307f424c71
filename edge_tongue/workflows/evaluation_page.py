"""Where an evaluation's report goes. It replaces no file unasked, and enters no bundle."""

from __future__ import annotations

import logging
from pathlib import Path

from edge_tongue.report.page_files import add_page, bundle_around
from edge_tongue.runtime.bundle import MANIFEST

log = logging.getLogger(__name__)

_LONGEST_WORD = 24  # characters, of up to 4 bytes each; a file's name has 255 bytes at most


def keep(html: str, model: Path, data: Path | None, kind: str) -> Path | None:
    """Write the page into a run or beside a bundle, or failing that into the current folder.

    ``kind`` is the split or the order of the folds. None if neither place will take the page:
    nobody asked for it, so that is no reason to lose the result.
    """
    words = ["report", *([data.resolve().stem] if data else []), kind]
    name, named = (_file_name(*owner, *words) for owner in ([], [model.resolve().name]))
    home = model.resolve().parent / named if (model / MANIFEST).exists() else model / name
    for page in (home, Path(named)):
        if bundle_around(page.parent):
            continue
        try:
            return add_page(page, html)
        except OSError as error:
            log.warning("The report cannot go in %s: %s.", page.parent.resolve(), error.strerror)
    log.warning("No report was written. Give --report a file that can be.")
    return None


def _file_name(*words: str) -> str:
    return "-".join(word[:_LONGEST_WORD] for word in words) + ".html"
