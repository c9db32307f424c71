"""The reliability diagram and the learning curves.

They hold no name of the user's: those stay in the page's own text, where any script can be shown.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from matplotlib.ticker import MaxNLocator, PercentFormatter

from edge_tongue.evaluation.reliability import BINS, Reliability
from edge_tongue.report.plots import COLOURS, new_axes, svg

_GREY, _GREEN, _AMBER = COLOURS[:3]


def reliability_plot(found: Reliability) -> str:
    """Each bin's accuracy against its confidence, over a bar for its share of the photos."""
    axes = new_axes(4.4, 4.2)
    shares = [b.photos / found.photos for b in found.bins]
    bars = axes.bar(
        [b.low + 0.5 / BINS for b in found.bins],
        [0.2 * share / max(shares) for share in shares],  # kept low, out of the curve's way
        0.92 / BINS,
        color=_GREY,
        alpha=0.25,
        label="number of photos",
    )
    axes.bar_label(bars, [str(b.photos) for b in found.bins], color=_GREY, fontsize="x-small")
    axes.plot([0, 1], [0, 1], ":", color=_GREY, label="perfect calibration")
    x, accuracies = [b.confidence for b in found.bins], [b.accuracy for b in found.bins]
    low, high = [a.low for a in accuracies], [a.high for a in accuracies]
    axes.vlines(x, low, high, color=_GREEN, alpha=0.4)
    y = [a.value for a in accuracies]
    axes.plot(x, y, "o-", color=_GREEN, markersize=5, clip_on=False, label="model (95% interval)")
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.set(xlabel="probability given to the answer", ylabel="answers that were right")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize="small")
    return svg(axes)


def learning_curve(history: Sequence[Mapping[str, float]], key: str, kept: int | None) -> str:
    """One figure of each epoch. ``kept`` counts from 1. Epochs on smaller crops are shaded."""
    axes = new_axes(3.4, 2.4)
    values = [epoch[key] for epoch in history]
    if small := sum(epoch["size"] < history[-1]["size"] for epoch in history):
        axes.axvspan(0.5, small + 0.5, color=_GREY, alpha=0.1, linewidth=0)
    axes.plot(range(1, len(values) + 1), values, ".-" if len(values) <= 40 else "-", color=_GREEN)
    if kept:
        axes.plot(kept, values[kept - 1], "o", color=_AMBER)
    axes.set(xlabel="epoch", xlim=(0.5, len(values) + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    if key.endswith("accuracy"):
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.set_ylim(max(axes.get_ylim()[0], -0.02), min(axes.get_ylim()[1], 1.02))
    return svg(axes)
