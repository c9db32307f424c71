import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from edge_tongue.cli import common
from edge_tongue.data.example import Columns
from edge_tongue.models.registry import MODELS


def command_for(model: str) -> Callable[..., None]:
    """``train MODEL``, with the options of that model's config."""

    @common.with_options(settings=MODELS[model].config, columns=Columns)
    def command(
        data: common.Data,
        out: common.RunOut,
        settings: common.Values,
        columns: common.Values,
        attributes: common.Attributes = None,
        chinese: common.Chinese = None,
        locator: common.Locator = None,
        from_run: Annotated[
            Path | None,
            Option("--from", help="An earlier run to go on from. Its photos keep their splits."),
        ] = None,
        skip_missing: Annotated[
            bool,
            Option("--skip-missing", help="Train without the rows whose photos are not there."),
        ] = False,
        device: common.Device = "auto",
        force: common.Force = False,
        json: common.Json = False,
    ) -> None:
        from edge_tongue import train

        trained = train(
            model,
            data,
            out,
            columns=Columns(**columns),
            attributes=attributes,
            chinese=common.pairs(chinese),
            locator=locator,
            from_run=from_run,
            skip_missing=skip_missing,
            device=device,
            force=force,
            **settings,
        )
        if os.environ.get("RANK", "0") == "0":  # under torchrun, only the first process prints
            common.show(trained, json)

    command.__doc__ = MODELS[model].config.__doc__
    return command
