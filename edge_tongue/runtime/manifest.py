"""``manifest.json``: what a bundle holds."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from .errors import InputError
from .outcomes import NOTICE, SYNTHETIC
from .pipeline import Preprocessing
from .task import DEFAULT_TASK, Task
from .text import listing

FORMAT_VERSION = 2


def check_version(document: dict[str, Any], supported: int, what: str) -> None:
    """Refuse a run or a bundle that a later edge-tongue wrote."""
    if document["format_version"] > supported:
        raise InputError(
            f"{what} has format version {document['format_version']}, and this edge-tongue reads "
            f"up to {supported}. Upgrade edge-tongue."
        )


@dataclass(frozen=True)
class Graph:
    """One ONNX file of a bundle."""

    file: str
    role: str
    """``locate``, ``classify`` or ``track`` (a stage), ``whole`` or ``stream`` (the stages joined),
    or ``reference`` (the FP32 classify stage, with every output that the model has). For TensorRT,
    the locator's first pass is a graph of its own, ``search``."""
    precision: str
    form: str = ""
    """``tensorrt`` for a graph that was lowered and checked for it; otherwise empty."""


@dataclass(frozen=True)
class Manifest:
    target: str
    model: str
    tasks: list[Task]
    preprocessing: Preprocessing
    precision: str
    """The one that runs by default."""
    graphs: list[Graph]
    synthetic: bool = False
    """Trained on drawn tongues."""
    camera: str = "fixed"
    """What the model was trained for: ``any`` camera, or a ``fixed`` one in its own light."""
    sure_for: str | None = None
    """The camera mode on whose retakes ``sure`` was fitted. None in a bundle at format 1."""
    thresholds: list[float] = field(default_factory=list)
    """For each task, the probability above which the graphs call an answer sure."""
    state_size: int = 0
    """The length of a stream's state. 0 in a bundle at format 1, which has no stream."""
    chinese: dict[str, str] = field(default_factory=dict)
    """The Chinese for names of tasks, classes and attributes."""
    parity: dict[str, Any] = field(default_factory=dict)
    """By precision, what the gate measured."""
    checksums: dict[str, str] = field(default_factory=dict)
    """SHA-256 by path, of every other file."""

    @property
    def classes(self) -> list[str]:
        """Of the first task, as are ``attributes``."""
        return self.tasks[0].classes

    @property
    def attributes(self) -> list[str]:
        return self.tasks[0].attributes

    @property
    def note(self) -> str:
        """To be shown wherever the model's results are."""
        return SYNTHETIC if self.synthetic else ""

    @property
    def verdicts(self) -> dict[str, str]:
        """By precision, the parity gate's verdict."""
        return {precision: measured["verdict"] for precision, measured in self.parity.items()}

    @property
    def summary(self) -> list[str]:
        """What a user of the bundle should know about its model, in sentences."""
        cameras = {"any": "any camera", "fixed": "one fixed camera with its own light"}
        lines = [f"At export, {p.upper()} {verdict}." for p, verdict in self.verdicts.items()]
        lines.append(f"The model was trained for {cameras[self.camera]}.")
        if self.sure_for:
            lines.append(f"`sure` was fitted on simulated retakes, for {cameras[self.sure_for]}.")
        if never := [task.name for task, least in zip(self.tasks, self.thresholds) if least > 1]:
            lines.append(f"No answer is ever sure for {listing(never)}: too few were right on val.")
        return lines

    @property
    def stages(self) -> list[str]:
        return ["decode", *(["locate"] if self.preprocessing.locate else []), "crop", "classify"]

    @property
    def precisions(self) -> list[str]:
        """Those that the classify stage is offered in."""
        return list(dict.fromkeys(g.precision for g in self.graphs if g.role == "classify"))

    def find(self, role: str, precision: str | None = None) -> list[Graph]:
        """The graphs of a role, and of a precision if one is given."""
        return [g for g in self.graphs if g.role == role and precision in (None, g.precision)]

    def to_json(self) -> str:
        header = {
            "format_version": FORMAT_VERSION,
            "notice": NOTICE,
            "note": self.note,
            "stages": self.stages,
            "classes": self.classes,
            "attributes": self.attributes,
        }
        return json.dumps({**header, **asdict(self)}, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Manifest:
        """Raises KeyError or TypeError on a document of another shape."""
        values = {name: document[name] for name in cls.__dataclass_fields__ if name in document}
        if document["format_version"] == 1:
            parts = (document[name] for name in ("classes", "attributes", "attribute_matrix"))
            values["tasks"] = [Task(DEFAULT_TASK, *parts)]
        else:
            values["tasks"] = [Task(**task) for task in values["tasks"]]
        values["preprocessing"] = Preprocessing(**values["preprocessing"])
        values["graphs"] = [Graph(**graph) for graph in values["graphs"]]
        return cls(**values)
