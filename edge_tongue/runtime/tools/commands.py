"""The commands of a bundle's ``run.py``: those of ``edge-tongue``, for a board with no Typer."""

from __future__ import annotations

import logging
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any, Callable, Sequence

from ..bundle import Bundle
from ..engines.backends import AUTO, BACKENDS
from ..errors import EdgeTongueError, InputError
from ..image.files import find_photos
from ..outcomes import NOTICE
from ..predictor import Predictor
from .benchmark import benchmark
from .build import build
from .camera import watch
from .display import benchmark_text, print_json, print_line
from .folder_labels import folder_labels, photo_folders
from .predict import predict_files, threads_for
from .verify import verify


def run(bundle: Path, arguments: Sequence[str]) -> int:
    """Return the exit status."""
    options = _parser().parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger(__name__.rsplit(".", 2)[0]).setLevel(logging.INFO)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        return int(options.command(bundle, options))
    except (EdgeTongueError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return getattr(error, "exit_code", InputError.exit_code)


def _build(bundle: Path, options: Namespace) -> int:
    """Build and test the TensorRT engines."""
    return _show(build(bundle), options)


def _verify(bundle: Path, options: Namespace) -> int:
    """Check the bundle's files, and run its self-test."""
    return _show(verify(bundle, options.engine), options)


def _predict(bundle: Path, o: Namespace) -> int:
    """Answer for photos, a line each."""
    photos = find_photos(o.photos)
    with Predictor(bundle, threads_for(photos, o.threads), o.precision, o.engine) as predictor:
        return predict_files(
            predictor, photos, as_json=o.json, csv=o.csv, cores=o.threads, force=o.force
        )


def _camera(bundle: Path, o: Namespace) -> int:
    """Follow a tongue in a live camera, and print the answer once it is steady."""
    with Predictor(bundle, o.threads, o.precision, o.engine) as predictor:
        watch(predictor, o.source, o.json, o.frames)
    return 0


def _benchmark(bundle: Path, options: Namespace) -> int:
    """Time each precision, and compare it with FP32 on your photos."""
    opened, found = Bundle(bundle), photo_folders(options.photos)
    labels = folder_labels(list(found.values()), opened.manifest.tasks)
    result = benchmark(opened, list(found), labels, options.threads, options.runs, options.engine)
    _show(result, options, benchmark_text(result))
    result.check()
    return 0


def _show(result: Any, options: Namespace, text: str = "") -> int:
    print_json(asdict(result)) if options.json else print_line(text or result)
    return 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(description="Runs this edge-tongue bundle.", epilog=NOTICE)
    commands = parser.add_subparsers(required=True, dest="COMMAND")

    def add(name: str, command: Callable[[Path, Namespace], int]) -> ArgumentParser:
        sub = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        sub.set_defaults(command=command)
        sub.add_argument("--json", action="store_true", help="print only JSON on stdout")
        return sub

    add("build", _build)
    verifying, predicting = add("verify", _verify), add("predict", _predict)
    watching, timing = add("camera", _camera), add("benchmark", _benchmark)
    for sub in (verifying, predicting, watching, timing):
        sub.add_argument("--engine", choices=BACKENDS, default=AUTO)
    predicting.add_argument("photos", nargs="+", type=Path, metavar="PHOTO_OR_FOLDER")
    predicting.add_argument("--csv", type=Path, help="also write the answers to this file")
    predicting.add_argument("--force", action="store_true", help="replace an earlier --csv")
    for sub in (predicting, watching):
        sub.add_argument("--threads", type=_count, help="by default, every core")
        sub.add_argument("--precision", help="another that the bundle has")
    sources = "a camera's number (default: 0), a video file, or a GStreamer pipeline"
    watching.add_argument("source", nargs="?", default="0", metavar="SOURCE", help=sources)
    watching.add_argument("--frames", type=_count, help="stop after this many")
    labelled = "with accuracy, for those in a folder that is named for a class"
    timing.add_argument("photos", nargs="*", type=Path, metavar="PHOTO_OR_FOLDER", help=labelled)
    timing.add_argument("--threads", type=_count, default=1)
    timing.add_argument("--runs", type=_count, default=100, help="timed calls of each model")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)
