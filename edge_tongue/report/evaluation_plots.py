"""The reliability diagram and the learning curves."""

from collections.abc import Mapping, Sequence

from matplotlib.ticker import MaxNLocator, PercentFormatter

from edge_tongue.evaluation.reliability import BINS, Reliability
from edge_tongue.report.language import gettext as _
from edge_tongue.report.plots import COLOURS, legend, new_axes, svg

_GREY, _GREEN, _AMBER = COLOURS[:3]


def reliability_plot(found: Reliability) -> str:
    """Each bin's accuracy against its confidence, over a bar for its share of the photos."""
    axes = new_axes(4.3)
    shares = [b.photos / found.photos for b in found.bins]
    bars = axes.bar(
        [b.low + 0.5 / BINS for b in found.bins],
        [0.2 * share / max(shares) for share in shares],  # kept low, out of the curve's way
        0.92 / BINS,
        color=_GREY,
        alpha=0.25,
        label=_("Number of photos"),
    )
    axes.bar_label(bars, [str(b.photos) for b in found.bins], color=_GREY, fontsize="small")
    axes.plot([0, 1], [0, 1], ":", color=_GREY, label=_("Perfect calibration"))
    x, accuracies = [b.confidence for b in found.bins], [b.accuracy for b in found.bins]
    low, high = [a.low for a in accuracies], [a.high for a in accuracies]
    axes.vlines(x, low, high, color=_GREEN, alpha=0.4)
    y = [a.value for a in accuracies]
    axes.plot(x, y, "o-", color=_GREEN, markersize=5, clip_on=False, label=_("Model (95% CI)"))
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set(xlabel=_("Confidence"), ylabel=_("Accuracy"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    legend(axes)
    return svg(axes)


def learning_curve(
    history: Sequence[Mapping[str, float]], key: str, title: str, kept: int | None
) -> str:
    """One value for each epoch. ``kept`` counts from 1. Epochs on smaller crops are shaded."""
    axes = new_axes(2.4, 3.4)
    values = [epoch[key] for epoch in history]
    if small := sum(epoch["size"] < history[-1]["size"] for epoch in history):
        axes.axvspan(0.5, small + 0.5, color=_GREY, alpha=0.1, linewidth=0)
    axes.plot(range(1, len(values) + 1), values, ".-" if len(values) <= 40 else "-", color=_GREEN)
    if kept:
        axes.plot(kept, values[kept - 1], "o", color=_AMBER)
    axes.set(xlabel=_("Epoch"), ylabel=title, xlim=(0.5, len(values) + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    if key.endswith("accuracy"):
        axes.yaxis.set_major_formatter(lambda share, position: f"{100 * share:g}%")
        axes.set_ylim(max(axes.get_ylim()[0], -0.02), min(axes.get_ylim()[1], 1.02))
    return svg(axes)
