"""How far a kit's answers are from Python's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Answer = Mapping[str, Any]
"""With the keys of ``predict --json``. ``tasks`` may be a list, in the model's order."""


@dataclass(frozen=True)
class Differences:
    """Counts of photos, and the differences in a photo's probabilities where both answered."""

    photos: int
    answered: int
    same_status: int
    same_box: int
    same_labels: int
    same_sure: int
    median: float
    largest: float

    def row(self) -> dict[str, object]:
        return {
            "Same status": self.same_status,
            "Same labels": self.same_labels,
            "Same `sure`": self.same_sure,
            "Difference in probability, median": float(f"{self.median:.1g}"),
            "Largest": float(f"{self.largest:.2g}"),
        }


def differences(answers: Sequence[Answer], expected: Sequence[Answer]) -> Differences:
    pairs = list(zip(answers, expected, strict=True))
    tasks = [(_tasks(got, wanted), list(wanted["tasks"].values())) for got, wanted in pairs]

    def same(key: str) -> int:
        return sum([t[key] for t in got] == [t[key] for t in wanted] for got, wanted in tasks)

    gaps = [
        max(
            abs(ours["probabilities"][name] - value)
            for ours, theirs in zip(got, wanted, strict=True)
            for name, value in theirs["probabilities"].items()
        )
        for got, wanted in tasks
        if got and wanted
    ]
    return Differences(
        photos=len(pairs),
        answered=len(gaps),
        same_status=sum(got["status"] == wanted["status"] for got, wanted in pairs),
        same_box=sum(list(got["box"] or ()) == list(wanted["box"] or ()) for got, wanted in pairs),
        same_labels=same("label"),
        same_sure=same("sure"),
        median=float(np.median(gaps or [0])),
        largest=max(gaps, default=0),
    )


def _tasks(got: Answer, wanted: Answer) -> list[Answer]:
    tasks = got["tasks"]
    return (
        tasks if isinstance(tasks, list) else [tasks[n] for n in wanted["tasks"] or tasks if tasks]
    )
