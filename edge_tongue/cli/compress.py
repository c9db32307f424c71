from pathlib import Path
from typing import Annotated

from typer import Option

from edge_tongue.cli import common


def command(
    out: common.RunOut,
    run: common.NewestRun = None,
    keep: Annotated[float, Option(help="The share of the run's val accuracy to keep.")] = 0.99,
    max_latency: Annotated[
        float | None, Option(help="Take the best student within so many ms on one thread here.")
    ] = None,
    minutes: Annotated[float, Option(help="The time budget.")] = 60,
    target: Annotated[str, Option(help="Where the students are timed: mobile or web.")] = "mobile",
    camera: Annotated[str | None, Option(help="any or fixed. By default, the teacher's.")] = None,
    unlabelled: Annotated[
        list[Path] | None, Option(help="A folder of more tongue photos. Repeat it.")
    ] = None,
    data: common.Moved = None,
    seed: Annotated[int, Option(min=0, help="Seeds the students' training.")] = 0,
    device: common.Device = "auto",
    lang: common.Lang = "en",
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Make the fastest student of a run that is as accurate."""
    from edge_tongue import compress

    compressed = compress(
        run,
        out,
        keep=keep,
        max_latency=max_latency,
        minutes=minutes,
        target=target,
        camera=camera,
        unlabelled=unlabelled or (),
        data=data,
        seed=seed,
        device=device,
        lang=lang,
        force=force,
    )
    common.show(compressed, json)
