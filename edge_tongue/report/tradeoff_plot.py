"""Accuracy against latency, for a teacher and its students."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter, PercentFormatter

from edge_tongue.report.plots import COLOURS, new_axes, svg

Point = tuple[str, float, float, bool]
"""A model's name, milliseconds and accuracy, and whether it was chosen."""


def tradeoff(points: Sequence[Point], least_accuracy: float, max_latency: float | None) -> str:
    axes = new_axes(9, 3.8)
    for name, ms, accuracy, chosen in points:
        axes.plot(ms, accuracy, "o", color=COLOURS[chosen], ms=8)
        label = f"{name}, chosen" if chosen else name
        axes.annotate(label, (ms, accuracy), (8, 5), textcoords="offset points")
    axes.axhline(least_accuracy, color=COLOURS[2], ls="--", lw=1, label="accuracy to keep")
    if max_latency:
        axes.axvline(max_latency, color=COLOURS[3], ls=":", lw=1, label="latency limit")
    axes.set(
        xscale="log",
        xlabel="milliseconds, classifier only",
        ylabel="accuracy on val and its retakes",
    )
    times = [ms for _, ms, _, _ in points] + [max_latency] * bool(max_latency)
    axes.set_xlim(min(filter(None, times)) / 1.6, max(filter(None, times)) * 1.8)
    accuracies = [least_accuracy, *(accuracy for _, _, accuracy, _ in points)]
    axes.set_ylim(min(accuracies) - 0.02, min(max(accuracies) + 0.02, 1.004))  # no tick over 100%
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return svg(axes)
