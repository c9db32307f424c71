from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_tongue.cli import common
from edge_tongue.data.example import Columns


@common.with_options(columns=Columns)
def command(
    bundle: common.Bundle,
    data: Annotated[Path | None, Argument(help="Photos to measure parity on too.")] = None,
    threads: Annotated[int, Option(min=1)] = 1,
    runs: Annotated[int, Option(min=1, help="Timed calls of each model.")] = 100,
    engine: common.Engine = "auto",
    *,
    columns: common.Values,
    json: common.Json = False,
) -> None:
    """Time a bundle beside its FP32 reference."""
    from edge_tongue import benchmark
    from edge_tongue.runtime.tools.display import benchmark_text

    result = benchmark(
        bundle, data, threads=threads, runs=runs, engine=engine, columns=Columns(**columns)
    )
    common.show(result, json, benchmark_text(result))
    result.check()
