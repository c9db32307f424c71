"""Builds every engine of a bundle now, so that no later command has to wait for one."""

from __future__ import annotations

import os
import time
from contextlib import closing
from dataclasses import dataclass

from ..bundle import Bundle
from ..engines.backends import TENSORRT, open_engine, pick_backend
from ..engines.trt.cache import cache_folder
from ..engines.trt.gpu import open_gpu
from ..errors import CheckFailed
from ..outcomes import labelled


@dataclass(frozen=True)
class Built:
    engine: str
    seconds: dict[str, float]
    """By graph, how long it took to build, or to load from the cache, and to test."""
    cache: str
    note: str

    def __str__(self) -> str:
        lines = [f"  {name}: {seconds:.1f} s" for name, seconds in self.seconds.items()]
        ready = f"These engines pass their self-test in {self.engine}:{labelled(self.note)}"
        return "\n".join([ready, *lines, f"They are kept in {self.cache}."])


def build(bundle: str | os.PathLike[str]) -> Built:
    """Raises ``CheckFailed`` if any engine fails, once the others have been built."""
    opened = Bundle(bundle)
    pick_backend(opened, TENSORRT)
    seconds, faults, usable = {}, [], True
    for graph in opened.manifest.graphs:
        if graph.role == "reference":  # only ``benchmark`` needs it
            continue
        name, start = f"{graph.role} {graph.precision}", time.perf_counter()
        try:
            with closing(open_engine(opened, graph.role, graph.precision, backend=TENSORRT)):
                seconds[name] = round(time.perf_counter() - start, 2)
        except CheckFailed as error:
            faults.append(f"{name}: {error}")
            usable &= graph.role == "classify"  # no other stage has a second precision
    if faults:
        faults.append(f"Engines that passed: {', '.join(seconds) or 'none'}.")
        working = [p for p in opened.manifest.precisions if f"classify {p}" in seconds]
        if usable and working:
            faults.append(f"`predict` and `camera` will use {working[0].upper()}.")
        raise CheckFailed("\n".join(faults))
    return Built(open_gpu().name, seconds, str(cache_folder()), opened.manifest.note)
