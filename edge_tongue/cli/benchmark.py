from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_tongue.cli import common


def command(
    bundle: common.Bundle,
    data: Annotated[Path | None, Argument(help="Photos to measure parity on too.")] = None,
    threads: Annotated[int, Option(min=1)] = 1,
    runs: Annotated[int, Option(min=1, help="Timed calls of each model.")] = 100,
    engine: common.Engine = "auto",
    image_column: common.ImageColumn = None,
    label_column: common.LabelColumn = None,
    split_column: common.SplitColumn = None,
    encoding: common.Encoding = None,
    photos: common.Photos = None,
    json: common.Json = False,
) -> None:
    """Time a bundle beside its FP32 reference."""
    from edge_tongue import Columns, benchmark
    from edge_tongue.runtime.tools.display import benchmark_text

    columns = Columns(image_column, label_column, None, photos, split_column, encoding)
    result = benchmark(bundle, data, threads=threads, runs=runs, engine=engine, columns=columns)
    common.show(result, json, benchmark_text(result))
    result.check()
