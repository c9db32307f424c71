"""The command line. Each command is one file, and imports its work only when it is called."""

import logging
import sys
from typing import Annotated, NoReturn

import typer

from edge_tongue.cli import (
    benchmark,
    build,
    check,
    compare,
    compress,
    demo,
    evaluate,
    export,
    import_model,
    locate,
    predict,
    report,
    train,
    train_locator,
    verify,
)
from edge_tongue.models.registry import MODELS
from edge_tongue.runtime.errors import EdgeTongueError, InputError

_TRAIN_EXTRA = {
    *("onnxscript", "pywt", "safetensors"),
    *("scipy", "sklearn", "timm", "torch", "torchvision"),
}


def _group(help: str) -> typer.Typer:
    # Plain help text: Rich's takes longer to import than the rest of the program.
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


app = _group(
    "Tongue-image models, from labelled photos to a phone or a Jetson.\n\n"
    "For research only: it gives no diagnosis."
)
training = _group("Train a model on labelled photos.")
for model in MODELS:
    training.command(model)(train.command_for(model))
training.command("locator")(train_locator.command)
app.add_typer(training, name="train")
for module in (
    demo,
    check,
    import_model,
    evaluate,
    compare,
    compress,
    export,
    build,
    verify,
    predict,
    locate,
    benchmark,
    report,
):
    app.command(module.__name__.rpartition(".")[2].removesuffix("_model"))(module.command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"edge-tongue {version('edge-tongue')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    messages = logging.getLogger("edge_tongue")
    messages.setLevel(logging.INFO)
    messages.handlers = [logging.StreamHandler()]
    messages.propagate = False
    # A name that the terminal cannot show must not stop a batch.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="edge-tongue")
    except EdgeTongueError as error:
        _fail(error, error.exit_code)
    except MemoryError:
        _fail("There is not enough memory. Close other programs, and try again.")
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _TRAIN_EXTRA:
            raise
        _fail(
            f'This needs the training extra ({error.name}). Run: pip install "edge-tongue[train]"'
        )


def _fail(message: object, exit_code: int = InputError.exit_code) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(exit_code)
