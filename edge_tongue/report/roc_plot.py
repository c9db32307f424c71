"""Draws ROC curves."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from edge_tongue.evaluation.detection import Detection
from edge_tongue.evaluation.roc import FALSE_POSITIVE_RATES
from edge_tongue.report.language import gettext as _
from edge_tongue.report.language import translated
from edge_tongue.report.plots import COLOURS, legend, new_axes, svg

MOST_CURVES = 10
_LONGEST_NAME = 20  # characters; Chinese ones then fill the plot's width


def of_positive(found: Detection) -> str:
    """The mean curve, its standard deviation over the folds, and the model's operating point."""
    axes, (green, amber) = _axes(4), COLOURS[1:3]
    _curve(axes, found, green, _("ROC curve"))
    if any(found.roc_deviation):
        mean, deviation = np.array(found.roc), np.array(found.roc_deviation)
        low, high = (mean - deviation).clip(0, 1), (mean + deviation).clip(0, 1)
        band = _("± 1 standard deviation over the folds")
        axes.fill_between(FALSE_POSITIVE_RATES, low, high, color=green, alpha=0.15, label=band)
    if found.sensitivity and found.specificity:
        point = 1 - found.specificity.value, found.sensitivity.value
        axes.plot(*point, "o", color=amber, label=_("Operating point"))
    legend(axes)
    return svg(axes)


def of_classes(classes: Sequence[Detection]) -> str:
    """A one-vs-rest curve for each of at most ``MOST_CURVES`` classes."""
    axes = _axes(len(classes) + 1)
    for number, found in enumerate(classes):
        name = translated(found.positive)
        name = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
        # Matplotlib leaves a label that starts with an underscore out of the legend.
        _curve(
            axes,
            found,
            colormaps["tab10"](number),
            f"\u200b{name}" if name.startswith("_") else name,
        )
    legend(axes)
    return svg(axes)


def _axes(legend_lines: int) -> Axes:
    axes = new_axes(3.7 + 0.21 * legend_lines)
    axes.plot([0, 1], [0, 1], ":", color=COLOURS[0], label=_("Chance level"))
    axes.set(xlabel=_("1 − specificity"), ylabel=_("Sensitivity"))
    return axes


def _curve(axes: Axes, found: Detection, colour: object, label: str) -> None:
    axes.plot([0, *FALSE_POSITIVE_RATES], [0, *found.roc], color=colour, label=label)
