"""Load time and peak memory, each model in a process of its own so that no other counts."""

from __future__ import annotations

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from ..bundle import Bundle
from ..errors import CheckFailed
from .timed_call import open_call
from .timing import proc_field


@dataclass(frozen=True)
class Footprint:
    load_ms: float
    """Loading the inference library, and reading, checking and preparing the model."""
    peak_memory_mb: float | None
    """Of a whole Python process that loads the model and runs it. Measured on Linux only."""


def footprint(bundle: Bundle, role: str, precision: str, threads: int, backend: str) -> Footprint:
    root = Path(__file__).resolve().parents[__name__.count(".")]
    # Ahead of the working folder, which could hold another package of the same name.
    script = f"import sys; sys.path.insert(0, {str(root)!r}); import {__name__} as m; m._measure()"
    arguments = [str(bundle.folder), role, precision, str(threads), backend]
    done = subprocess.run([sys.executable, "-B", "-c", script, *arguments], stdout=subprocess.PIPE)
    if done.returncode:
        raise CheckFailed(
            f"The {precision} {role} model did not load in a process of its own (exit status "
            f"{done.returncode}). If memory is short, close other programs."
        )
    return Footprint(*json.loads(done.stdout.splitlines()[-1]))


def _measure() -> None:
    folder, role, precision, threads, backend = sys.argv[1:]
    start = time.perf_counter()
    _, call = open_call(Bundle(folder), role, precision, int(threads), backend)
    load_ms = round(1000 * (time.perf_counter() - start), 1)
    call()
    # Not getrusage: its peak starts from that of the process that launched this one.
    peak = proc_field("self/status", "VmHWM")
    print(json.dumps([load_ms, round(int(peak.split()[0]) * 1024 / 1e6, 1) if peak else None]))
