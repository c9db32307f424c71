from pathlib import Path
from typing import Annotated

from typer import Option

from edge_tongue.cli import common


def command(
    target: Annotated[str, Option(help="jetson, mobile or web.")],
    run: common.NewestRun = None,
    out: Annotated[Path | None, Option(help="By default, bundles/TARGET.")] = None,
    precision: Annotated[str, Option(help="auto, fp32, fp16 or int8.")] = "auto",
    recipe: Annotated[Path | None, Option(help="A TOML file of changes to the recipe.")] = None,
    data: common.Moved = None,
    ort: Annotated[bool, Option("--ort", help="mobile: add model.ort, for small builds.")] = False,
    web_runtime: Annotated[
        Path | None, Option(help="web: onnxruntime-web's .tgz, where npm cannot fetch it.")
    ] = None,
    lang: common.Lang = "en",
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Quantize a run, check it against FP32, and write a bundle."""
    from edge_tongue import export

    exported = export(
        run,
        target=target,
        out=out,
        precision=precision,
        recipe=recipe,
        data=data,
        ort=ort,
        web_runtime=web_runtime,
        lang=lang,
        force=force,
    )
    common.show(exported, json)
