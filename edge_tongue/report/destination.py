"""Where a report goes."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from edge_tongue.assets import BUILT_IN, WEIGHTS
from edge_tongue.runtime.errors import InputError, ReportNotWritten
from edge_tongue.runtime.output import check_file, write_file, write_numbered
from edge_tongue.runtime.own_files import is_bundle

log = logging.getLogger(__name__)

_LONGEST_WORD = 24  # characters, of up to 4 bytes each; a file's name has 255 bytes at most


@dataclass(frozen=True)
class Destination:
    """The page that the user named, or else the first default page that can be written."""

    named: Path | None
    force: bool
    private: bool = False

    @classmethod
    def checked(
        cls, report: str | PathLike[str] | bool | None, force: bool, private: bool = False
    ) -> Destination:
        """Refuses a bad ``--report`` before the long work."""
        named = None if isinstance(report, bool) or not report else Path(report)
        if named:
            if named.suffix.lower() != ".html" or named.is_dir():
                raise InputError(f"--report must name a file that ends in .html, not {named}.")
            check_file(named, force)
        return cls(named, force, private)

    def write[Result: Any](self, html: str, result: Result, defaults: Sequence[Path]) -> Result:
        """Return ``result`` with its ``report`` set. A default page that exists gets a number."""
        content = html.encode(errors="xmlcharrefreplace")
        if self.named:
            try:
                write_file(self.named, content, force=self.force, private=self.private)
            except InputError as error:
                raise ReportNotWritten(str(error), result) from error
            return replace(result, report=self.named)
        for page in defaults:
            try:
                if not self.force:
                    return replace(
                        result, report=write_numbered(page, content, private=self.private)
                    )
                write_file(page, content, force=True, private=self.private)
                return replace(result, report=page)
            except InputError as error:
                log.warning("%s", error)
        # Nobody asked for this page, so the command does not fail.
        log.warning("No report was written.")
        return result


def default_pages(model: Path, *words: str) -> list[Path]:
    """``report-WORDS.html`` in a run or beside a bundle, and then in the current folder."""
    if model == WEIGHTS:
        return default_pages(Path(BUILT_IN), *words)[1:]
    name, with_owner = (
        "-".join(word[:_LONGEST_WORD] for word in (*owner, "report", *words)) + ".html"
        for owner in ([], [model.resolve().name])
    )
    home = model.resolve().parent / with_owner if is_bundle(model) else model / name
    return [home, Path(with_owner)]
