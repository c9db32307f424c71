"""A photo in, an answer out."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Iterable, Iterator

from .bundle import Bundle
from .engines.backends import AUTO, open_pipeline
from .errors import GreyscalePhoto, InputError, PhotoError
from .image.decode import Source
from .image.resample import Box
from .outcomes import Outcome, labelled
from .parallel import ordered_map
from .pipeline import examine


@dataclass(frozen=True)
class Prediction:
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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Predictor:
    """Runs a bundle. Load it once; it may then be called from any number of threads.

    ``threads`` is how many one photo may use, all cores by default. ``precision`` picks among
    those that the bundle has. ``engine`` is ``auto``, ``tensorrt`` or ``onnxruntime``.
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
        self.bundle = Bundle(bundle)
        self.manifest = self.bundle.manifest
        self._pipeline = open_pipeline(self.bundle, precision, threads, engine)
        self.engine = self._pipeline.engine.name

    def predict(self, photo: Source) -> Prediction:
        """Answer for a path, a file's bytes, a PIL image, or a uint8 RGB array (H, W, 3).

        A photo that cannot be read gives the status ``error``; nothing is raised.
        """
        path = os.fspath(photo) if isinstance(photo, (str, os.PathLike)) else None
        prediction = self._predict(photo, path)
        note = self.manifest.note
        message = prediction.message + labelled(note) if prediction.message else note
        return replace(prediction, message=message, engine=self.engine)

    def predict_many(
        self, photos: Iterable[Source], workers: int | None = None
    ) -> Iterator[Prediction]:
        """Answers in order, a photo to a core, in constant memory. Fastest with ``threads=1``."""
        return ordered_map(self.predict, photos, workers)

    def _predict(self, source: Source, path: str | None) -> Prediction:
        try:
            photo, answer = examine(source, self.manifest.preprocessing, self._pipeline)
        except GreyscalePhoto:
            grey = Outcome.GREYSCALE
            return Prediction(path, grey.status, message=grey.advice["en"])
        except PhotoError as error:
            return Prediction(path, "error", message=str(error))
        outcome = answer.outcome
        box = photo.at_full_scale(answer.tongue) if answer.tongue else None
        if outcome != Outcome.OK:
            return Prediction(path, outcome.status, box=box, message=outcome.advice["en"])
        return Prediction(
            path,
            outcome.status,
            label=self.manifest.classes[int(answer.probabilities.argmax())],
            probabilities=dict(zip(self.manifest.classes, answer.probabilities.tolist())),
            attributes=dict(zip(self.manifest.attributes, answer.attributes.tolist())),
            box=box,
        )

    def close(self) -> None:
        self._pipeline.close()

    def __enter__(self) -> Predictor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
