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
    data: common.Moved = None,
    seed: Annotated[int, Option(min=0, help="Seeds the students' training.")] = 0,
    device: common.Device = "auto",
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Make the fastest student of an RWA run that is as accurate."""
    from edge_tongue import compress

    compressed = compress(
        run,
        out,
        keep=keep,
        max_latency=max_latency,
        minutes=minutes,
        data=data,
        seed=seed,
        device=device,
        force=force,
    )
    common.show(compressed, json)
