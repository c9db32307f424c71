"""Renders the templates. Everything put into them is escaped, and nothing is fetched."""

from __future__ import annotations

from pathlib import Path

import jinja2

from edge_tongue.report import plots
from edge_tongue.report.page_files import replace_page
from edge_tongue.runtime.outcomes import NOTICE

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(notice=NOTICE, plots=plots, zip=zip)
_TEMPLATES.filters["as"] = format


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def write_page(path: Path, template: str, note: str = "", **values: object) -> None:
    """``note`` is shown above all else: it marks a page that comes from the synthetic demo."""
    page = render(template, note=note, **values)
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_page(path, page)
