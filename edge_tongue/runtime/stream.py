"""Frames of a live camera, one after another. What is remembered is decided in the graphs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from .engines.engine import Engine
from .image import resample
from .locate import as_box
from .pipeline import Answer, SingleGraph, Staged


class Step(NamedTuple):
    answer: Answer
    steady: bool
    state: np.ndarray


class Stepper(Protocol):
    """A frame and the state before it, to the answer and the state after it."""

    @property
    def engine(self) -> Engine:
        """The one that it adds to a predictor's."""

    def __call__(self, pixels: np.ndarray, bgr: bool, state: np.ndarray) -> Step: ...


@dataclass(frozen=True)
class SingleGraphStepper:
    """``stream.onnx``, which the kits run too."""

    engine: Engine

    def __call__(self, pixels: np.ndarray, bgr: bool, state: np.ndarray) -> Step:
        outputs = self.engine.run(
            {"image": resample.swapped(pixels) if bgr else pixels, "state": state}
        )
        return Step(
            SingleGraph.answer_in(outputs), bool(outputs["steady"][0]), outputs["next_state"]
        )


@dataclass(frozen=True)
class StagedStepper:
    engine: Engine
    """The track stage."""
    pipeline: Staged

    def __call__(self, pixels: np.ndarray, bgr: bool, state: np.ndarray) -> Step:
        start = as_box(state[:4]) if state[:4].any() else None
        answer, located, crop = self.pipeline.stages(pixels, bgr, start)
        shapes, classes = self.engine.input_shapes, len(answer.probabilities)
        scores = np.zeros(shapes["scores"], np.float32)
        scores[: classes + len(answer.attributes)] = np.append(
            answer.probabilities, answer.attributes
        )
        outputs = self.engine.run(
            {
                "crop": np.zeros(shapes["crop"], np.uint8) if crop is None else crop,
                "status": np.array([answer.outcome], np.float32),
                "window": np.array(located.next_window or (0, 0, 0, 0), np.float32),
                "scores": scores,
                "state": state,
            }
        )
        mean = outputs["mean_scores"]
        answer = replace(
            answer, probabilities=mean[:classes], attributes=mean[classes:], sure=outputs["sure"]
        )
        return Step(answer, bool(outputs["steady"][0]), outputs["next_state"])
