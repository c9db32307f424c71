"""The arguments that several commands share, and how a result is printed."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from edge_tongue.runtime.errors import InputError, ReportNotWritten

Bundle = Annotated[Path, Argument(help="A folder written by export.", show_default=False)]
Data = Annotated[Path, Argument(help="A folder of class folders, or a label table.")]
NewestRun = Annotated[Path | None, Argument(help="By default, the newest under runs/.")]
Moved = Annotated[Path | None, Option(help="Where the run's photos have moved to.")]
RunOut = Annotated[Path, Option(help="The run folder to write.")]
Json = Annotated[bool, Option("--json", help="Print only JSON on stdout.")]
Force = Annotated[bool, Option("--force", help="Replace what an earlier command wrote there.")]
Seed = Annotated[int, Option(min=0, help="Seeds the split and the training.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Engine = Annotated[str, Option(help="auto, tensorrt or onnxruntime.")]
Locate = Annotated[bool, Option(help="Crop to the tongue. Turn off for images cut out already.")]
Locator = Annotated[Path | None, Option(help="Your own locator, from `train locator`.")]
ImageColumn = Annotated[str | None, Option(help="The table's column of photo names.")]
LabelColumn = Annotated[str | None, Option(help="The table's column of labels.")]
SubjectColumn = Annotated[str | None, Option(help="The table's column of subjects, or none.")]
SplitColumn = Annotated[str | None, Option(help="The table's column of splits, or none.")]
Encoding = Annotated[str | None, Option(help="A text table's encoding, such as big5 or cp1252.")]
Photos = Annotated[Path | None, Option(help="The folder that the table's photos are in.")]


@contextmanager
def printed_anyway(as_json: bool) -> Iterator[None]:
    """If only the report could not be written, print the result before the error."""
    try:
        yield
    except ReportNotWritten as error:
        show(error.result, as_json)
        raise


def show(
    result: Any, as_json: bool, text: str | None = None, unreadable: Sequence[str] = ()
) -> None:
    """Print a workflow's result. Photos that could not be read show in the exit status."""
    from edge_tongue.runtime.tools.display import print_json, print_line

    print_json(asdict(result)) if as_json else print_line(text or result)
    if unreadable:
        print("\n".join(unreadable), file=sys.stderr)
        raise Exit(InputError.exit_code)
