"""The call that a benchmark times for one of a bundle's models."""

from __future__ import annotations

from typing import Callable, Tuple

from ..bundle import Bundle
from ..engines.backends import open_engine, open_pipeline
from ..engines.engine import Engine
from ..image import resample
from ..selftest import first_picture

Opened = Tuple[Engine, Callable[[], object]]


def open_call(bundle: Bundle, role: str, precision: str, threads: int, backend: str) -> Opened:
    pixels = first_picture(bundle)
    if role == "whole":
        pipeline = open_pipeline(bundle, precision, threads, backend)
        return pipeline.engine, lambda: pipeline(pixels)
    engine = open_engine(bundle, role, precision, threads, backend)
    crop = resample.crop(pixels, resample.whole(pixels), bundle.manifest.preprocessing.size)
    return engine, lambda: engine.run({"crop": crop[None]})
