"""Renders the templates. Everything put into them is escaped, and nothing is fetched."""

from importlib.metadata import version

import jinja2

from edge_tongue.evaluation import retakes, text
from edge_tongue.report import evaluation_plots, language, plots, roc_plot, tradeoff_plot
from edge_tongue.report.identity import Identity, version_text
from edge_tongue.report.tables import Cell, Table
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.outcomes import NOTICE

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    extensions=["jinja2.ext.do"],
    finalize=lambda value: language.translated(value) if isinstance(value, Message) else value,
)
TEMPLATES.globals.update(
    _=language.gettext,
    language_tag=language.language_tag,
    Table=Table,
    Cell=Cell,
    plots=plots,
    evaluation_plots=evaluation_plots,
    roc_plot=roc_plot,
    tradeoff_plot=tradeoff_plot,
    zip=zip,
    software=version_text(version("edge-tongue")),
    NOTICE=NOTICE,
    RETAKE_TITLES=retakes.TITLES,
    DEPENDS_ON_LIGHT=text.DEPENDS_ON_LIGHT,
    NOT_IN_TRAINING=text.NOT_IN_TRAINING,
)
TEMPLATES.filters.update(
    {
        "as": format,
        "text_width": plots.text_width,
        "address": plots.data_address,
        "svg_address": plots.svg_address,
        # With a context, Jinja does not work a constant out once for all languages.
        "translated": jinja2.pass_context(lambda context, text: language.translated(text)),
    }
)


def render(template: str, lang: str, about: Identity, **values: object) -> str:
    with language.using(lang, about.chinese):
        return TEMPLATES.get_template(template).render(about=about, **values)
