from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from edge_tongue.cli import common
from edge_tongue.runtime.errors import CheckFailed


def command(
    data: common.Data,
    report: Annotated[
        Path | None, Option(help="The contact sheet. By default, check.html.")
    ] = None,
    attributes: Annotated[Path | None, Option(help="A class-by-attribute table.")] = None,
    locate: common.Locate = True,
    locator: common.Locator = None,
    image_column: common.ImageColumn = None,
    label_column: common.LabelColumn = None,
    subject_column: common.SubjectColumn = None,
    split_column: common.SplitColumn = None,
    encoding: common.Encoding = None,
    photos: common.Photos = None,
    seed: Annotated[int, Option(min=0, help="Seeds the split, as in train.")] = 0,
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Find bad photos, duplicates and leaks before training."""
    from edge_tongue import Columns, check

    columns = Columns(image_column, label_column, subject_column, photos, split_column, encoding)
    with common.printed_anyway(json):
        findings = check(
            data,
            report=report or True,
            attributes=attributes,
            columns=columns,
            locate=locate,
            locator=locator,
            seed=seed,
            force=force,
        )
    common.show(findings, json)
    if not findings.passed:
        raise Exit(CheckFailed.exit_code)
