"""Results as text, JSON lines and CSV: the same from the installed command and on a board."""

from __future__ import annotations

import csv
import json
import os
import sys
from typing import TYPE_CHECKING, Any, Callable, Sequence, TextIO

from ..manifest import Manifest
from ..outcomes import labelled
from ..own_files import CSV_COLUMNS
from ..predictor import Prediction

if TYPE_CHECKING:
    from .benchmark import Benchmark


def print_json(document: Any) -> bool:
    """Print one line of JSON, in UTF-8 whatever the terminal's encoding. See ``print_line``."""
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    return print_line(json.dumps(document, default=str, ensure_ascii=False))


def print_line(line: object) -> bool:
    """Return False if the reader has closed the pipe, as ``| head`` does."""
    try:
        print(line, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    return True


def table(rows: Sequence[Sequence[object]]) -> str:
    """The first column set left, the others right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )


def prediction_line(prediction: Prediction) -> str:
    if prediction.label is None:
        return f"{prediction.path}: {prediction.status}: {prediction.message}"
    probability = prediction.probabilities[prediction.label]
    return (
        f"{prediction.path}: {prediction.label} ({probability:.0%}){labelled(prediction.message)}"
    )


def prediction_csv(file: TextIO, manifest: Manifest) -> Callable[[Prediction], None]:
    """Write the header, and return a function that writes one prediction's row."""
    writer = csv.writer(file)

    def write_row(*cells: object) -> None:
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in cells)

    def write(p: Prediction) -> None:
        write_row(
            *(p.path, p.status, p.label, p.message),
            *(p.box or [None] * 4),
            *(p.probabilities.get(name) for name in manifest.classes),
            *(p.attributes.get(name) for name in manifest.attributes),
        )

    write_row(
        *CSV_COLUMNS,
        *(f"probability:{name}" for name in manifest.classes),
        *(f"attribute:{name}" for name in manifest.attributes),
    )
    return write


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def benchmark_text(result: Benchmark) -> str:
    rows: list[list[object]] = [
        ["", "p50 ms", "p90 ms", "p99 ms", "load ms", "peak MB", "file MB", "engine"]
    ]
    for t in result.timings:
        times = (f"{ms:.2f}" for ms in (t.latency_ms.p50, t.latency_ms.p90, t.latency_ms.p99))
        memory = f"{t.peak_memory_mb:.0f}" if t.peak_memory_mb else "-"
        rows.append([t.name, *times, f"{t.load_ms:.0f}", memory, f"{t.size_mb:.1f}", t.engine])
    if any(t.gpu_ms for t in result.timings):
        rows[0][-1:-1] = ["GPU p50 ms", "GPU MB"]
        for row, t in zip(rows[1:], result.timings):
            row[-1:-1] = [f"{t.gpu_ms.p50:.2f}", t.gpu_memory_mb] if t.gpu_ms else ["-", "-"]
    power = f"; power mode {result.power_mode}" if result.power_mode else ""
    lines = [
        f"{result.model} for {result.target}{labelled(result.note)}",
        f"{result.hardware}{power}; threads: {result.threads}; batch 1; "
        f"{result.runs} interleaved runs",
        table(rows),
    ]
    if result.speedup is not None:
        lines.append(
            f"In {result.timings[0].engine}, {result.precision.upper()} runs at "
            f"{result.speedup:.2f} times the speed of the FP32 reference (classifier only)."
        )
    for precision, compared in result.parity.items():
        for task, parity in (compared.tasks or {"": compared}).items():
            close, named = parity.closeness, f", {task}," * (len(compared.tasks) > 1)
            lines.append(
                f"{precision.upper()}{named} on {close.photos} photos ({parity.refused_share:.1%} "
                f"refused): same top class {close.agreement}, mean shift {close.shift:.4f}"
            )
            if parity.accuracy:
                lines.append(f"  accuracy {parity.accuracy}; FP32 {parity.reference_accuracy}")
    return "\n".join(lines)
