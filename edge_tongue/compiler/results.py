"""What ``export`` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from edge_tongue.evaluation.retakes import Retakes
from edge_tongue.evaluation.text import retake_lines
from edge_tongue.quantization.gate import Parity
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.predictions import Comparison
from edge_tongue.runtime.tools.benchmark import Benchmark

if TYPE_CHECKING:
    from edge_tongue.quantization.search import Trial


@dataclass(frozen=True)
class Measured:
    """What the gate found."""

    split: str
    """Where ``parity`` was measured: ``test``, or ``val`` for a run with no test split."""
    parity: dict[str, Parity] = field(default_factory=dict)
    """By precision, for each that was shipped."""
    trials: list[Trial] = field(default_factory=list)
    """Every candidate that the gate saw, on ``val``."""
    layer_errors: dict[str, dict[str, float]] = field(default_factory=dict)
    """By precision and layer, worst first: the mean shift when that layer alone is converted."""
    beside_teacher: Comparison | None = None
    """For a student, on ``split``."""
    retakes: dict[str, Retakes] = field(default_factory=dict)
    """By task, of the default precision on simulated retakes of ``split``."""


@dataclass(frozen=True, kw_only=True)
class Exported(Measured):
    bundle: Path
    target: str
    precision: str
    verdict: str
    benchmark: Benchmark
    note: str
    next_steps: str
    report: Path | None = None

    def __str__(self) -> str:
        lines = [
            f"Wrote {self.bundle} in {self.precision.upper()}: {self.verdict}.{labelled(self.note)}"
        ]
        tasks = self.parity[self.precision].tasks if self.parity else {}
        for name, parity in tasks.items():
            if parity.fp32 and parity.shipped:
                photos = f"{parity.fp32.photos} {self.split} photos" + f" of {name}" * (
                    len(tasks) > 1
                )
                lines += [
                    f"On {photos} ({parity.fp32.refused_share:.1%} refused):",
                    f"  accuracy {parity.shipped.accuracy}; FP32 {parity.fp32.accuracy}",
                    f"  same top class {parity.closeness.agreement}",
                    f"  mean shift {parity.closeness.shift:.4f}",
                ]
            if self.beside_teacher and (pair := self.beside_teacher.tasks[name]).accuracy:
                difference = f"{pair.accuracy_difference:+.1%}"
                lines.append(f"  its teacher {pair.reference_accuracy}; difference {difference}")
            lines += retake_lines(self.retakes[name])
        lines += [f"Report: {self.report}"] * bool(self.report)
        return "\n".join(lines + self.next_steps.splitlines())
