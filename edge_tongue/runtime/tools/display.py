"""Results as text, JSON lines and CSV: the same from the installed command and on a board."""

from __future__ import annotations

import csv
import io
import json
import os
import sys
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Callable, Iterable, Sequence

from ..manifest import Manifest
from ..outcomes import labelled
from ..own_files import CSV_COLUMNS
from ..predictor import Prediction, TaskAnswer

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
    several = len(prediction.tasks) > 1
    answers = (f"{name}: " * several + answer_text(task) for name, task in prediction.tasks.items())
    return f"{prediction.path}: {'; '.join(answers)}{labelled(prediction.message)}"


def answer_text(answer: TaskAnswer) -> str:
    if answer.sure is not False:
        return f"{answer.label} ({answer.probabilities[answer.label]:.0%})"
    likeliest = sorted(answer.probabilities.items(), key=lambda item: -item[1])[:2]
    return f"not sure ({', '.join(f'{name} {share:.0%}' for name, share in likeliest)})"


def prediction_table(manifest: Manifest) -> tuple[list[str], Callable[[Prediction], list[object]]]:
    """The header, and a function that gives one prediction's row."""
    # With several tasks, each also has columns of its own, the first included.
    several = manifest.tasks if len(manifest.tasks) > 1 else []

    def row(p: Prediction) -> list[object]:
        cells: list[object] = [p.path, p.status, p.label, p.message, *(p.box or [None] * 4)]
        cells += [p.probabilities.get(name) for name in manifest.classes]
        cells += [*(p.attributes.get(name) for name in manifest.attributes), p.sure]
        for task in several:
            answer = p.tasks.get(task.name)
            cells += [answer and answer.label, answer and answer.sure]
            cells += [answer and answer.probabilities[name] for name in task.classes]
        return cells

    header = [*CSV_COLUMNS, *(f"probability:{name}" for name in manifest.classes)]
    header += [*(f"attribute:{name}" for name in manifest.attributes), "sure"]
    for task in several:
        header += [f"label:{task.name}", f"sure:{task.name}"]
        header += [f"probability:{task.name}:{name}" for name in task.classes]
    return header, row


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    # The byte-order mark is how Excel knows that the file is UTF-8.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(cell, (str, PurePath)) and str(cell).lstrip().startswith(
        ("=", "+", "-", "@")
    )
    return f"'{cell}" if is_formula else cell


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
