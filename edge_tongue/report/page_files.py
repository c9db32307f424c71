"""Puts a page on disk, whole or not at all."""

from __future__ import annotations

from itertools import count
from pathlib import Path

from edge_tongue.runtime.folders import write_whole


def replace_page(path: Path, html: str) -> None:
    write_whole(path, _encoded(html))


def add_page(path: Path, html: str) -> Path:
    """At ``path``, or ``STEM-2.html`` and so on: the first that is free or holds this very page."""
    content, page, numbers = _encoded(html), path, count(2)
    while not (page.is_file() and page.read_bytes() == content):
        try:
            page.touch(exist_ok=False)  # claims the name, even against another process
        except FileExistsError:
            page = path.with_stem(f"{path.stem}-{next(numbers)}")
            continue
        try:
            write_whole(page, content)
        except BaseException:
            page.unlink()
            raise
        break
    return page


def _encoded(html: str) -> bytes:
    return html.encode("utf-8", errors="xmlcharrefreplace")
