"""The report of an evaluation."""

from typing import TYPE_CHECKING, Any

from edge_tongue.evaluation.results import Evaluation
from edge_tongue.report import evaluation_plots
from edge_tongue.report.pages import render
from edge_tongue.report.roc_plot import roc_plot

if TYPE_CHECKING:
    from edge_tongue.runs.run import Run


def evaluation_page(result: Evaluation, run: "Run | None", **values: Any) -> str:
    training = run.training if run else {}
    return render(
        "evaluation.html",
        result=result,
        history=training.get("history"),
        kept=training.get("best_epoch"),
        draw=evaluation_plots,
        roc_plot=roc_plot,
        **values,
    )
