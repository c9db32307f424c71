"""Accuracy against latency, for a teacher and its students."""

from typing import Any

from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter, PercentFormatter

from edge_tongue.report.language import gettext as _
from edge_tongue.report.plots import COLOURS, legend, new_axes, svg

_MARKERS = "o^vDP"


def tradeoff(
    models: dict[str, Any], chosen: str, least_accuracy: float, max_latency: float | None
) -> str:
    """``models`` are by name, the teacher last. Each has ``latency_ms`` and ``val``."""
    axes = new_axes(3.3 + 0.21 * (len(models) + 2))
    for number, (name, model) in enumerate(models.items(), start=1):
        marker = "s" if number == len(models) else _MARKERS[(number - 1) % len(_MARKERS)]
        label = _("{name} (chosen)", name=name) if name == chosen else name
        colour = COLOURS[name == chosen]
        axes.plot(
            model.latency_ms,
            model.val.accuracy,
            marker,
            color=colour,
            ms=8,
            label=label,
            clip_on=False,
        )
    axes.axhline(least_accuracy, color=COLOURS[2], ls="--", lw=1, label=_("Required accuracy"))
    times = [model.latency_ms for model in models.values()]
    if max_latency:
        axes.axvline(max_latency, color=COLOURS[3], ls=":", lw=1, label=_("Latency limit"))
        times.append(max_latency)
    axes.set(
        xscale="log",
        xlabel=_("Latency of the classifier (ms)"),
        ylabel=_("Accuracy on val and its retakes"),
    )
    axes.set_xlim(min(times) / 1.6, max(times) * 1.6)
    accuracies = [least_accuracy, *(model.val.accuracy for model in models.values())]
    axes.set_ylim(min(accuracies) - 0.02, min(max(accuracies) + 0.02, 1.004))  # no tick over 100%
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1, 2, 5) if max(times) < 100 * min(times) else (1,))
    )
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend(axes)
    return svg(axes)
