"""Measures latency, and names the machine."""

from __future__ import annotations

import platform
import random
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Mapping, Sequence

import numpy as np

from ..parallel import cores

WARM_UP = 5


@dataclass(frozen=True)
class Latency:
    """In milliseconds."""

    p50: float
    p90: float
    p99: float
    samples: list[float]

    @classmethod
    def of(cls, samples: Sequence[float]) -> Latency:
        p50, p90, p99 = np.percentile(samples, [50, 90, 99]).round(4).tolist()
        return cls(p50, p90, p99, [round(sample, 4) for sample in samples])


def interleaved(calls: Mapping[str, Callable[[], object]], runs: int) -> dict[str, Latency]:
    """Time the calls in turns, so that heat and other work slow them all alike.

    Each round has another order. In a fixed one, a busy machine can interrupt one call every time.
    """
    order, shuffler = list(calls.items()), random.Random(0)
    samples: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(WARM_UP + runs):
        shuffler.shuffle(order)
        for name, call in order:
            start = time.perf_counter()
            call()
            samples[name].append(1000 * (time.perf_counter() - start))
    return {name: Latency.of(times[WARM_UP:]) for name, times in samples.items()}


def proc_field(file: str, key: str) -> str | None:
    """A value from one of Linux's ``key: value`` files, if this machine has it."""
    path = Path("/proc", file)
    found = re.search(rf"^{key}\s*:\s*(.+)$", path.read_text(), re.M) if path.exists() else None
    return found.group(1) if found else None


def hardware() -> str:
    processor = proc_field("cpuinfo", "model name") or platform.processor() or "unknown processor"
    count = "1 core" if cores() == 1 else f"{cores()} cores"
    return f"{processor}, {count}, {platform.system()} {platform.machine()}"
