from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_tongue.cli import common
from edge_tongue.data.example import Columns


@common.with_options(columns=Columns)
def command(
    model: Annotated[Path, Argument(metavar="RUN_OR_BUNDLE")],
    data: Annotated[Path | None, Argument(help="By default, the run's own photos.")] = None,
    split: Annotated[str | None, Option(help="train, val, test or all. By default test.")] = None,
    unseen: Annotated[
        bool, Option("--unseen", help="Score only photos that training has not seen.")
    ] = False,
    retakes: Annotated[int, Option(min=0, help="How many photos get simulated retakes.")] = 300,
    mistakes: Annotated[
        Path | None,
        Option(help="A .csv file for the wrong answers, with a contact sheet beside it."),
    ] = None,
    positive: Annotated[
        str | None, Option(help="The class that sensitivity is of. By default, each in turn.")
    ] = None,
    folds: Annotated[
        int | None, Option(help="Cross-validate in this many folds, by subject.")
    ] = None,
    repeats: Annotated[
        int | None, Option(help="Cross-validate this many times. By default 10 for CHDNet, else 1.")
    ] = None,
    contiguous: Annotated[
        bool, Option("--contiguous", help="Cross-validate once, with folds in file order.")
    ] = False,
    seed: Annotated[int, Option(min=0, help="Seeds the folds.")] = 0,
    report: Annotated[Path | None, Option(help="The .html page to write the report to.")] = None,
    no_report: Annotated[bool, Option("--no-report", help="Write no report.")] = False,
    *,
    columns: common.Values,
    lang: common.Lang = "en",
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Measure accuracy and write a report, or cross-validate a run's settings."""
    from edge_tongue import InputError, evaluate

    if report and no_report:
        raise InputError("Give --report or --no-report, not both.")
    with common.printed_anyway(json):
        evaluation = evaluate(
            model,
            data,
            split=split,
            unseen=unseen,
            retakes=retakes,
            mistakes=mistakes,
            positive=positive,
            folds=folds,
            repeats=repeats,
            contiguous=contiguous,
            seed=seed,
            report=False if no_report else report,
            columns=Columns(**columns),
            lang=lang,
            force=force,
        )
    common.show(evaluation, json, unreadable=evaluation.unreadable)
