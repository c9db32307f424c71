"""Draws the frontier of accuracy against latency, for docs/benchmarks.md."""

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from benchmarks.results import ROOT
from edge_tongue.report.plots import COLOURS


def draw(rows: list[dict]) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    panels = {"Native, ms": [0.5, 1, 2, 4], "WebAssembly, ms": [2, 4, 8, 16]}
    for axes, (key, ticks) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        for row, marker in zip(rows, "*osP^vXD<>ph", strict=False):
            if row[key]:
                ours = marker == "*"
                style = {"color": COLOURS[ours], "markersize": 15 if ours else 8}
                axes.plot(row[key], row["Mean, %"], marker, label=row["Model"], **style)
        axes.set(xscale="log", xlabel=f"{key}, on one thread")
        axes.set_xticks(ticks, map(str, ticks))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.axes[0].set_ylabel("Mean of clean and other-phone accuracy, %")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right", frameon=False)
    figure.savefig(ROOT / "docs/pictures/frontier.png", dpi=110, metadata={"Software": None})
