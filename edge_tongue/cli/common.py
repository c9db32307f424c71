"""The arguments that several commands share, and how a result is printed."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from typer import Argument, Context, Exit, Option

from edge_tongue.options import options_of
from edge_tongue.runtime.errors import InputError, ReportNotWritten

Bundle = Annotated[Path, Argument(help="A folder written by export, or signs.", show_default=False)]
Data = Annotated[Path, Argument(help="A folder of class folders, or a label table.")]
NewestRun = Annotated[Path | None, Argument(help="By default, the newest under runs/.")]
Moved = Annotated[Path | None, Option(help="Where the run's photos have moved to.")]
RunOut = Annotated[Path, Option(help="The run folder to write.")]
Json = Annotated[bool, Option("--json", help="Print only JSON on stdout.")]
Force = Annotated[bool, Option("--force", help="Replace what an earlier command wrote there.")]
Lang = Annotated[str, Option(help="The language of the HTML report: en or zh.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Engine = Annotated[str, Option(help="auto, tensorrt or onnxruntime.")]
Locate = Annotated[bool, Option(help="Crop to the tongue. Turn off for images cut out already.")]
Attributes = Annotated[
    list[str] | None,
    Option(help="A class-by-attribute table. For several tasks, TASK=FILE; repeat it."),
]
Chinese = Annotated[
    list[str] | None,
    Option(metavar="NAME=中文", help="A task's or class's name in Chinese. Repeat it."),
]
Values = dict[str, Any]
Locator = Annotated[Path | None, Option(help="Your own locator, from `train locator`.")]


def pairs(options: list[str] | None) -> dict[str, str]:
    """Of an option that is repeated as ``NAME=VALUE``."""
    return dict(option.partition("=")[::2] for option in options or ())


def with_options(**groups: type) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replace each named parameter of a command with the options of a dataclass.

    The command is then called with a dict under that name, of the values that the user gave.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def wrapper(context: Context, **values: Any) -> None:
            given: dict[str, Values] = {group: {} for group in groups}
            for group, kind in groups.items():
                for name in options_of(kind):
                    value, source = (
                        values.pop(key := f"{group}_{name}"),
                        context.get_parameter_source(key),
                    )
                    if source and source.name != "DEFAULT":
                        given[group][name] = value
            command(**values, **given)

        parameters = [Parameter("context", Parameter.KEYWORD_ONLY, annotation=Context)]
        for name, parameter in signature(command).parameters.items():
            expanded = _parameters(name, groups[name]) if name in groups else [parameter]
            parameters += [p.replace(kind=Parameter.KEYWORD_ONLY) for p in expanded]
        wrapper.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
        return wrapper

    return decorate


def _parameters(group: str, kind: type) -> Iterator[Parameter]:
    hints = get_type_hints(kind)
    for name, field in options_of(kind).items():
        flag, about = name.replace("_", "-"), field.metadata
        flags = about.get("flag", f"--{flag}/--no-{flag}" if hints[name] is bool else f"--{flag}")
        annotation: Any = Annotated[
            about.get("type", hints[name]), Option(flags, help=about["help"])
        ]
        yield Parameter(
            f"{group}_{name}", Parameter.KEYWORD_ONLY, default=field.default, annotation=annotation
        )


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
