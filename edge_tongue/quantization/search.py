"""Puts candidates through the gate, in order, until one passes."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

from edge_tongue.quantization.candidate import Candidate
from edge_tongue.quantization.gate import Parity, Sample, judge
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.quantization.recipe import Limits
from edge_tongue.runtime.messages import SEMICOLON, Message, joined

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    """The gate's result for one candidate."""

    precision: str
    float_layers: list[str]
    harm: dict[str, float]
    parity: Parity | None
    """None for a candidate that was refused before it was measured."""
    failures: list[str]

    @property
    def name(self) -> str:
        precision, count = self.precision.upper(), len(self.float_layers)
        if count > 1:
            return Message(
                "{precision} with {count} layers in float", precision=precision, count=count
            )
        return (
            Message("{precision} with 1 layer in float", precision=precision)
            if count
            else precision
        )

    def __str__(self) -> str:
        if self.failures:
            failures = joined(SEMICOLON, self.failures)
            return Message("{name} fails the gate: {failures}.", name=self.name, failures=failures)
        return Message("{name} passes the gate.", name=self.name)


def measure(candidate: Candidate, sample: Sample, limits: Limits) -> Parity:
    return judge(sample, run_graph(candidate.on_cpu, sample.crops), limits)


def first_to_pass(
    candidates: Iterable[Candidate], sample: Sample, limits: Limits, must_be_faster: bool
) -> tuple[Candidate | None, list[Trial]]:
    """The candidate, if any passed, and every trial up to it."""
    trials = []
    for candidate in candidates:
        # One with faults has no graph of its own precision, so any figures would be FP32's.
        parity = None if candidate.faults else measure(candidate, sample, limits)
        failures = [*(parity.failures if parity else candidate.faults)]
        if must_be_faster and candidate.slower:
            failures.append(candidate.slower)
        harm = candidate.harm() if failures else {}
        trials.append(Trial(candidate.precision, candidate.float_layers, harm, parity, failures))
        log.info("%s", trials[-1])
        if not failures:
            return candidate, trials
    return None, trials


def explain_failure(trials: list[Trial]) -> str:
    """Why nothing passed, and which layers are at fault."""
    lines = [str(trials[0])]
    if harm := trials[-1].harm:
        worst = ", ".join(f"{name} ({shift:.4f})" for name, shift in list(harm.items())[:5])
        lines.append(f"The layers at fault, by the shift that each causes alone: {worst}.")
    return "\n".join([*lines, *map(str, trials[1:][-1:])])
