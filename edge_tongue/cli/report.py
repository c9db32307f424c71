from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_tongue.cli import common


def command(
    page: Annotated[Path, Argument(help="The report that export wrote, RUN/report-TARGET.html.")],
    benchmarks: Annotated[list[Path], Argument(help="Saved output of `benchmark --json`.")],
    lang: Annotated[
        str | None, Option(help="en or zh. By default, the report's own language.")
    ] = None,
    json: common.Json = False,
) -> None:
    """Add benchmarks from devices to an export's report."""
    from edge_tongue import report_benchmarks

    common.show(report_benchmarks(page, benchmarks, lang=lang), json)
