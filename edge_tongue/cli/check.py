from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from edge_tongue.cli import common
from edge_tongue.data.example import Columns
from edge_tongue.runtime.errors import CheckFailed


@common.with_options(columns=Columns)
def command(
    data: common.Data,
    report: Annotated[
        Path | None, Option(help="The contact sheet. By default, check.html.")
    ] = None,
    attributes: common.Attributes = None,
    locate: common.Locate = True,
    locator: common.Locator = None,
    *,
    columns: common.Values,
    seed: Annotated[int, Option(min=0, help="Seeds the split, as in train.")] = 0,
    lang: common.Lang = "en",
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Find bad photos, duplicates and leaks before training."""
    from edge_tongue import check

    with common.printed_anyway(json):
        findings = check(
            data,
            report=report or True,
            attributes=attributes,
            columns=Columns(**columns),
            locate=locate,
            locator=locator,
            seed=seed,
            lang=lang,
            force=force,
        )
    common.show(findings, json)
    if not findings.passed:
        raise Exit(CheckFailed.exit_code)
