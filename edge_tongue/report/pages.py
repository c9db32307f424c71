"""Renders the templates. Everything put into them is escaped, and nothing is fetched."""

from __future__ import annotations

import jinja2

from edge_tongue.evaluation.retakes import TITLES
from edge_tongue.report import plots
from edge_tongue.runtime.outcomes import NOTICE

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(notice=NOTICE, plots=plots, zip=zip, retake_titles=TITLES)
_TEMPLATES.filters["as"] = format


def render(template: str, note: str = "", **values: object) -> str:
    """``note`` is shown above all else: it marks a page that comes from the synthetic demo."""
    return _TEMPLATES.get_template(template).render(note=note, **values)
