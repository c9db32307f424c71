"""Adds the benchmarks of devices to an export's report, which is written long before they exist."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import jinja2

from edge_tongue.report.identity import Identity
from edge_tongue.report.language import LANGUAGES
from edge_tongue.report.pages import render
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.output import write_file
from edge_tongue.runtime.tools.benchmark import Benchmark

# export.html writes both. A page of 0.2.0 has only the first.
_PLACE = re.compile(r"<!-- devices: (\S+) (\S+) (\S+) (\w+) -->")
_CHINESE = re.compile(r"<!-- chinese: (\{.*\}) -->")


def add_devices(page: Path, benchmarks: Mapping[str, Benchmark], lang: str | None) -> None:
    """``benchmarks`` are by the name of their file. Either all are added, or none.

    With no ``lang``, they are in the page's own language.
    """
    text = page.read_text("utf-8", errors="replace") if page.is_file() else ""
    place = _PLACE.search(text)
    if not place:
        raise InputError(f"{page} is not an export's report. Give RUN/report-TARGET.html.")
    model, target, precision, fingerprint = place.groups()
    exported = _kind(model, target, precision)
    lang = lang or ("zh" if f'<html lang="{LANGUAGES["zh"]}">' in text else "en")
    chinese = _CHINESE.search(text)
    about = Identity(page.name, {}, chinese=json.loads(chinese[1]) if chinese else {})
    for file, benchmark in benchmarks.items():
        # An app has no manifest and so no fingerprint: its kind is all that can be compared.
        measured = _kind(benchmark.model, benchmark.target, benchmark.precision)
        if measured != exported or benchmark.bundle not in ("", fingerprint):
            how = f"{measured}, not {exported}" if measured != exported else "another export"
            raise InputError(
                f"{file} was measured on another bundle than the one in {page}: {how}."
            )
        try:
            section = render("device.html", lang, about, benchmark=benchmark)
        except (ValueError, TypeError, jinja2.UndefinedError) as error:
            raise InputError(f"{file} holds a value that cannot be shown: {error}") from error
        if section not in text:
            text = text.replace(place[0], f"{section}\n{place[0]}")
    write_file(page, text.encode(errors="xmlcharrefreplace"), force=True, private=False)


def _kind(model: str, target: str, precision: str) -> str:
    return f"{model} for {target} in {precision}"
