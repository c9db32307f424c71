"""A photo in, an answer out."""

from __future__ import annotations

import os
import threading
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any, Callable, Iterable, Iterator, Tuple

import numpy as np

from .bundle import Bundle
from .engines.backends import AUTO, open_pipeline, open_stepper
from .errors import GreyscalePhoto, InputError, PhotoError
from .image.decode import Photo, Source, decode
from .image.resample import Box
from .manifest import Manifest
from .outcomes import Outcome, labelled
from .parallel import ordered_map
from .pipeline import Answer, Pipeline, examine
from .stream import Stepper
from .task import class_slices

Opened = Tuple[Manifest, Pipeline, Callable[[], Stepper]]


@dataclass(frozen=True)
class TaskAnswer:
    label: str
    """The likeliest class. Do not show it as the answer if ``sure`` is False."""
    probabilities: dict[str, float]
    sure: bool | None
    """Whether the answer can be relied on. None for a bundle of an earlier release."""


@dataclass(frozen=True)
class Prediction:
    """``label``, ``probabilities``, ``attributes`` and ``sure`` are those of the first task."""

    path: str | None
    """None for a photo that did not come from a file."""
    status: str
    """``ok``, ``no_tongue``, ``poor_quality`` or ``error``."""
    label: str | None = None
    """None unless the status is ``ok``."""
    probabilities: dict[str, float] = field(default_factory=dict)
    attributes: dict[str, float] = field(default_factory=dict)
    box: Box | None = None
    """x0, y0, x1, y1 in the upright photo's pixels; None if no tongue was found."""
    message: str = ""
    engine: str = ""
    """What computed the answer."""
    sure: bool | None = None
    tasks: dict[str, TaskAnswer] = field(default_factory=dict)
    """By name. Empty unless the status is ``ok``."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class FramePrediction(Prediction):
    """Its probabilities are the mean over the good frames of this tongue."""

    steady: bool = False
    """Whether three good frames have agreed. The answer then stays until the tongue is lost."""


class Predictor:
    """Runs a bundle. Load it once; it may then be called from any number of threads.

    Args:
        bundle: A folder that ``export`` wrote.
        threads: How many one photo may use. By default, all cores.
        precision: ``int8``, ``fp16`` or ``fp32``, among those that the bundle has.
        engine: ``auto``, ``tensorrt`` or ``onnxruntime``.
    """

    def __init__(
        self,
        bundle: str | os.PathLike[str],
        threads: int | None = None,
        precision: str | None = None,
        engine: str = AUTO,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}.")
        self.manifest, self._pipeline, self._open_stepper = self._open(
            bundle, threads, precision, engine
        )
        self.engine = self._pipeline.engine.name
        self._tasks = list(zip(self.manifest.tasks, class_slices(self.manifest.tasks)))
        self._stepper: Stepper | None = None
        self._lock = threading.Lock()

    def predict(self, photo: Source, bgr: bool = False) -> Prediction:
        """Answer for one photo. One that cannot be read gets the status ``error``.

        Args:
            photo: A path, a file's bytes, a PIL image, or a uint8 RGB array (H, W, 3).
            bgr: Whether an array is BGR, as OpenCV's are.
        """
        path = os.fspath(photo) if isinstance(photo, (str, os.PathLike)) else None
        photo, bgr = _as_stored(photo, bgr)
        try:
            found = examine(
                photo, self.manifest.preprocessing, lambda pixels: self._pipeline(pixels, bgr)
            )
        except PhotoError as error:
            return Prediction(path, **self._refusal(error))
        return Prediction(path, **self._fields(*found))

    def predict_many(
        self, photos: Iterable[Source], workers: int | None = None
    ) -> Iterator[Prediction]:
        """Answer for photos in order, in constant memory. It is fastest with ``threads=1``.

        Args:
            photos: Each as ``predict`` takes it.
            workers: How many photos to work on at once. By default, one for each core.
        """
        return ordered_map(self.predict, photos, workers)

    def stream(self) -> Stream:
        """A new stream, for the frames of one camera."""
        if not self.manifest.state_size:
            raise InputError(
                "This model is from an earlier release, and has no stream. Export it again."
            )
        with self._lock:
            self._stepper = self._stepper or self._open_stepper()
        return Stream(self, self._stepper)

    def close(self) -> None:
        """Free the engines."""
        self._pipeline.close()
        if self._stepper:
            self._stepper.engine.close()

    def __enter__(self) -> Predictor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(
        self,
        bundle: str | os.PathLike[str],
        threads: int | None,
        precision: str | None,
        engine: str,
    ) -> Opened:
        self.bundle = Bundle(bundle)
        pipeline = open_pipeline(self.bundle, precision, threads, engine)
        return (
            self.bundle.manifest,
            pipeline,
            partial(open_stepper, self.bundle, pipeline, threads, engine),
        )

    def _fields(self, photo: Photo, answer: Answer) -> dict[str, Any]:
        """Of a ``Prediction``, but for its path."""
        outcome, box = answer.outcome, answer.tongue and photo.at_full_scale(answer.tongue)
        fields = {**self._status(outcome.status, outcome.advice["en"]), "box": box}
        if outcome != Outcome.OK:
            return fields
        tasks, values = {}, answer.probabilities.tolist()
        for index, (task, classes) in enumerate(self._tasks):
            probabilities = dict(zip(task.classes, values[classes]))
            sure = None if answer.sure is None else bool(answer.sure[index])
            tasks[task.name] = TaskAnswer(
                max(task.classes, key=probabilities.__getitem__), probabilities, sure
            )
        attributes = dict(zip(self.manifest.attributes, answer.attributes.tolist()))
        return {
            **fields,
            **vars(next(iter(tasks.values()))),
            "attributes": attributes,
            "tasks": tasks,
        }

    def _refusal(self, error: PhotoError) -> dict[str, Any]:
        if isinstance(error, GreyscalePhoto):
            return self._status(Outcome.GREYSCALE.status, Outcome.GREYSCALE.advice["en"])
        return self._status("error", str(error))

    def _status(self, status: str, message: str) -> dict[str, Any]:
        note, sure = self.manifest.note, False if self.manifest.sure_for else None
        message = message + labelled(note) if message else note
        return {"status": status, "message": message, "engine": self.engine, "sure": sure}


class Stream:
    """Follows one tongue from frame to frame. Use it from one thread at a time.

    It starts again when the tongue is lost, or when the picture changes to another tongue.
    """

    def __init__(self, predictor: Predictor, stepper: Stepper) -> None:
        self._predictor, self._stepper = predictor, stepper
        self._state = np.zeros(predictor.manifest.state_size, np.float32)

    def push(self, frame: Source, bgr: bool = False) -> FramePrediction:
        """Answer for the next frame.

        Args:
            frame: A uint8 RGB array (H, W, 3), upright and not cropped.
            bgr: Whether the array is BGR, as OpenCV's are.
        """
        frame, bgr = _as_stored(frame, bgr)
        try:
            photo = decode(frame)
        except PhotoError as error:
            self.reset()
            return FramePrediction(None, **self._predictor._refusal(error))
        answer, steady, self._state = self._stepper(photo.pixels, bgr, self._state)
        return FramePrediction(None, **self._predictor._fields(photo, answer), steady=steady)

    def reset(self) -> None:
        """Forget the frames so far."""
        self._state = np.zeros_like(self._state)


def _as_stored(source: Source, bgr: bool) -> tuple[Source, bool]:
    """``frame[..., ::-1]`` is taken as the frame that it is a view of, which spares a slow copy."""
    if not isinstance(source, np.ndarray):
        return source, False
    return (source[..., ::-1], not bgr) if source.strides[2:] == (-1,) else (source, bgr)
