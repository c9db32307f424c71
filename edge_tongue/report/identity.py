"""Which model a page is about."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from edge_tongue.assets import BUILT_IN, WEIGHTS, model_folder
from edge_tongue.data.labels.tasks import chinese_names
from edge_tongue.runtime.manifest import Manifest
from edge_tongue.runtime.messages import COMMA, Message, joined
from edge_tongue.runtime.task import Task

if TYPE_CHECKING:
    from edge_tongue.runs.run import Run

_MODELS = {"rwa": "RWA", "chdnet": "CHDNet", "imported": Message("Imported ONNX model")}
_CAMERAS = {"any": Message("any camera"), "fixed": Message("one fixed camera")}


@dataclass(frozen=True)
class Identity:
    name: str
    """The folder's name alone: pages get shared, and a whole path can identify people."""
    facts: dict[str, str]
    """By title, what the run or the bundle records about the model. Empty ones are not shown."""
    synthetic: bool = False
    chinese: dict[str, str] = field(default_factory=dict)


def run_identity(run: Run, folder: str | PathLike[str]) -> Identity:
    config, model = run.model.config, _MODELS.get(run.name, run.name)
    if run.teacher:
        model = Message("{model} student", model=model)
    elif getattr(config, "plain", False):
        model = Message("Plain baseline")
    teacher = run.teacher and run.teacher.model.config
    facts: dict[str, str] = {
        Message("Run"): _name(folder),
        Message("Model"): model,
        Message("File"): getattr(config, "file", ""),
        Message("Backbone"): _backbone(config),
        Message("Teacher"): _backbone(teacher) or getattr(teacher, "file", ""),
        Message("Classifier"): getattr(config, "classifier", ""),
        Message("Tasks"): _names(run.tasks),
        Message("Crop"): _pixels(run.preprocessing.size),
        Message("Camera mode"): _CAMERAS[run.camera],
        Message("Seed"): str(config.seed),
        Message("Run written by"): version_text(run.training.get("version")),
    }
    chinese = chinese_names(run.tasks, None) | run.chinese
    return Identity(_name(folder), facts, run.synthetic, chinese)


def bundle_identity(manifest: Manifest, folder: str | PathLike[str]) -> Identity:
    """A bundle records no backbone, seed or version."""
    facts: dict[str, str] = {
        Message("Bundle"): _name(folder),
        Message("Model"): _MODELS.get(manifest.model, manifest.model),
        Message("Target"): "" if manifest.target == BUILT_IN else manifest.target,
        Message("Numeric precision"): manifest.precision.upper(),
        Message("Tasks"): _names(manifest.tasks),
        Message("Crop"): _pixels(manifest.preprocessing.size),
        Message("Camera mode"): _CAMERAS[manifest.camera],
    }
    chinese = chinese_names(manifest.tasks, None) | manifest.chinese
    return Identity(_name(folder), facts, manifest.synthetic, chinese)


def version_text(version: str | None) -> str:
    return f"edge-tongue {version}" if version else ""


def _name(folder: str | PathLike[str]) -> str:
    return BUILT_IN if model_folder(folder) == WEIGHTS else Path(folder).resolve().name


def _backbone(config: object) -> str:
    """With a student's channels in each stage."""
    widths = "-".join(map(str, getattr(config, "widths", ())))
    return f"{getattr(config, 'backbone', '')} {widths}".strip()


def _names(tasks: Sequence[Task]) -> str:
    return joined(COMMA, (task.name for task in tasks)) if len(tasks) > 1 else ""


def _pixels(size: int) -> str:
    return Message("{size} px", size=size)
