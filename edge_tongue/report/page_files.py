"""Puts a page on disk, whole or not at all, and never into a bundle."""

from __future__ import annotations

import os
from itertools import count
from pathlib import Path

from edge_tongue.runtime.bundle import MANIFEST_CHECKSUM
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.folders import write_whole


def make_way(page: Path, force: bool) -> None:
    """Refuse a bad ``--report`` before the long work."""
    if page.suffix.lower() != ".html" or page.is_dir():
        raise InputError(f"--report must name a file that ends in .html, not {page}.")
    if bundle := bundle_around(page.parent):
        raise InputError(
            f"{page} is inside the bundle {bundle}, which gets handed around. Give --report a "
            "file outside it."
        )
    if page.exists() and not force:
        raise InputError(f"{page} exists. Give --report a new file, or --force to replace it.")
    page.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(page.parent, os.W_OK):
        raise InputError(f"{page.parent} cannot be written to. Give --report another folder.")


def bundle_around(folder: Path) -> Path | None:
    # Other programs write a manifest.json too.
    places = (folder.resolve(), *folder.resolve().parents)
    return next((place for place in places if os.path.lexists(place / MANIFEST_CHECKSUM)), None)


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
