from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_tongue.cli import common
from edge_tongue.data.example import Columns


@common.with_options(columns=Columns)
def command(
    runs: Annotated[
        list[Path], Argument(metavar="RUN RUN...", help="Differences are from the first.")
    ],
    data: Annotated[Path | None, Option(help="Labelled photos. By default, the runs' own.")] = None,
    folds: Annotated[
        int | None, Option(help="Compare by cross-validation in this many folds.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the folds.")] = 0,
    *,
    columns: common.Values,
    json: common.Json = False,
) -> None:
    """Compare runs on the photos that none of them was trained on."""
    from edge_tongue import compare

    common.show(compare(runs, data, folds=folds, seed=seed, columns=Columns(**columns)), json)
