from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from edge_tongue.cli import common
from edge_tongue.data.example import Columns
from edge_tongue.models.config import CAMERA_HELP


@common.with_options(columns=Columns)
def command(
    model: Annotated[Path, Argument(help="An ONNX image classifier.", show_default=False)],
    data: common.Data,
    out: common.RunOut,
    classes: Annotated[str, Option(metavar="A,B,C", help="The model's outputs, in order.")],
    columns: common.Values,
    mean: Annotated[
        str | None, Option(metavar="R,G,B", help="From 0 to 1, or to 255. By default, ImageNet's.")
    ] = None,
    std: Annotated[str | None, Option(metavar="R,G,B", help="On the scale of --mean.")] = None,
    bgr: Annotated[bool, Option("--bgr", help="The model takes blue first.")] = False,
    size: Annotated[int | None, Option(min=1, help="For a graph that takes any size.")] = None,
    locate: common.Locate = True,
    camera: Annotated[str, Option(help=CAMERA_HELP)] = "any",
    chinese: common.Chinese = None,
    locator: common.Locator = None,
    seed: Annotated[int, Option(help="Seeds the split, if the photos have none.")] = 0,
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Make a run of your own ONNX model."""
    from edge_tongue import import_model

    imported = import_model(
        model,
        data,
        out,
        classes=classes.replace("，", ",").split(","),
        mean=_numbers(mean),
        std=_numbers(std),
        bgr=bgr,
        size=size,
        locate=locate,
        camera=camera,
        chinese=common.pairs(chinese),
        locator=locator,
        columns=Columns(**columns),
        seed=seed,
        force=force,
    )
    common.show(imported, json)


def _numbers(text: str | None) -> list[float] | None:
    try:
        return None if text is None else list(map(float, text.split(",")))
    except ValueError as error:
        raise BadParameter(f"{text} is not three numbers with commas between them.") from error
