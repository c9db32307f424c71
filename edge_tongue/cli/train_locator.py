from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_tongue.cli import common

_DATA = "Folders of images/ and masks/, of images/ and boxes.csv, or of photos with no tongue."


def command(
    data: Annotated[list[Path], Argument(metavar="DATA...", help=_DATA)],
    out: common.RunOut,
    splits: Annotated[Path | None, Option(help="A table of image and split to keep to.")] = None,
    steps: Annotated[int, Option(help="Each is a batch of 96 scenes.")] = 12_000,
    seed: Annotated[int, Option(min=0, help="Seeds the training.")] = 0,
    device: common.Device = "auto",
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Train your own tongue locator. One is built in."""
    from edge_tongue import train_locator

    trained = train_locator(
        data, out, splits=splits, steps=steps, seed=seed, device=device, force=force
    )
    common.show(trained, json)
