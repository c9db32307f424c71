"""The ``camera`` command: a stream over the frames of a camera or of a video file."""

from __future__ import annotations

import logging
import os
import threading
from contextlib import closing, suppress
from importlib import import_module
from itertools import islice
from typing import Any, Generator, Iterable, Iterator

import numpy as np

from ..errors import InputError
from ..outcomes import labelled
from ..predictor import FramePrediction, Predictor
from .display import answer_text, print_json, print_line

log = logging.getLogger(__name__)


def watch(predictor: Predictor, source: str, as_json: bool, limit: int | None = None) -> None:
    """Print a line when the advice or the answer changes; with ``as_json``, one for each frame."""
    stream, last = predictor.stream(), None
    log.info("Engine: %s. Press Ctrl-C to stop.", predictor.engine)
    with closing(frames_of(source)) as frames, suppress(KeyboardInterrupt):
        for frame in islice(frames, limit):
            result = stream.push(frame, bgr=True)
            line = frame_line(result)
            if not (print_json(result.to_dict()) if as_json else line == last or print_line(line)):
                break
            last = line


def frame_line(result: FramePrediction) -> str:
    """An answer is shown only once it is steady."""
    if result.status != "ok":
        return result.message
    several = len(result.tasks) > 1
    answers = (f"{name}: " * several + answer_text(task) for name, task in result.tasks.items())
    return ("; ".join(answers) if result.steady else "Hold still.") + labelled(result.message)


def frames_of(source: str) -> Generator[np.ndarray, None, None]:
    """BGR frames: all of a file's, and of a camera's always the newest."""
    capture = _opencv().VideoCapture(int(source) if source.isdecimal() else source)
    try:
        if not capture.isOpened():
            raise InputError(
                f"The camera {source} cannot be opened. Give its number (0 for /dev/video0), a "
                "video file, or a GStreamer pipeline for a CSI camera. Close other programs that "
                "use it, and join the group `video`."
            )
        if os.path.isfile(source):  # noqa: PTH113 (Path raises on a long pipeline)
            yield from _all(capture)
        else:
            yield from _newest(_all(capture))
            raise InputError(f"The camera {source} stopped giving frames. Check its cable.")
    finally:
        capture.release()


def _opencv() -> Any:
    try:
        return import_module("cv2")
    except ImportError as error:
        raise InputError(
            f"OpenCV cannot be imported ({error}). On a Jetson, run: sudo apt install "
            "python3-opencv. On JetPack 5 and 6 it needs NumPy under 2: python3 -m pip install "
            "--user 'numpy<2'. Elsewhere: pip install opencv-python-headless"
        ) from error


def _all(capture: Any) -> Iterator[np.ndarray]:
    while True:
        ok, frame = capture.read()
        if not ok:
            return
        yield frame


def _newest(frames: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Reads in a thread, and drops the frames that arrive while the caller is busy.

    A camera's driver would queue them, and the answer would be about someone who has left.
    """
    waiting: list[np.ndarray] = []
    changed, ended = threading.Condition(), threading.Event()

    def read() -> None:
        try:
            for frame in frames:
                with changed:
                    waiting[:] = [frame]
                    changed.notify()
                if ended.is_set():
                    break
        finally:
            with changed:
                ended.set()
                changed.notify()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        while True:
            with changed:
                changed.wait_for(lambda: waiting or ended.is_set())
                if not waiting:
                    return
                frame = waiting.pop()
            yield frame
    finally:
        ended.set()
        reader.join()  # OpenCV may crash if a capture is released during a read
