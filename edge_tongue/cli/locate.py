from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from edge_tongue.cli import common
from edge_tongue.runtime.errors import InputError


def command(
    photos: Annotated[list[Path], Argument(metavar="PHOTO_OR_FOLDER...")],
    out: Annotated[Path | None, Option(help="Write masks/, crops/ and overlays/ here.")] = None,
    csv: Annotated[Path | None, Option(help="Write the boxes and measurements here.")] = None,
    locator: common.Locator = None,
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Find and measure the tongue in photos, a line each."""
    from edge_tongue import locate

    found = locate(
        photos, out, csv=csv, locator=locator, force=force, each=lambda f: common.show(f, json)
    )
    if any(location.status == "error" for location in found):
        raise Exit(InputError.exit_code)
