"""Saves and loads a run. Nothing is pickled.

=================== =======================================================================
run.json            the config, tasks, preprocessing, calibration, training record and checksums
model.safetensors   the weights
data.json           every photo's path, labels, split, subject and SHA-256
teacher.safetensors for a student, its teacher's weights, so that export can compare the two
locator.onnx        the locator that made the crops, so that later ones cannot change them
fold-*.npz          the answers of each fold of a cross-validation, so that it can resume
=================== =======================================================================
"""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import onnx
import safetensors.torch
from safetensors import SafetensorError

from edge_tongue.assets import BUILT_IN, WEIGHTS, model_folder
from edge_tongue.data.example import Example
from edge_tongue.data.labels.tasks import chinese_names
from edge_tongue.models.decision import Calibration, Familiarity
from edge_tongue.models.registry import ALL_MODELS
from edge_tongue.runs import migrations
from edge_tongue.runs.run import Run
from edge_tongue.runs.search import RUN, is_run
from edge_tongue.runtime.bundle import checksum
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.manifest import check_version
from edge_tongue.runtime.output import FolderKind
from edge_tongue.runtime.pipeline import Preprocessing
from edge_tongue.runtime.task import Task

_DATA, _LOCATOR = "data.json", "locator.onnx"
_WEIGHTS, _TEACHER = "model.safetensors", "teacher.safetensors"
RUN_FOLDER = FolderKind(RUN, (_WEIGHTS, _DATA, _LOCATOR, _TEACHER, "fold-*.npz"))
_DAMAGE = (
    *(OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError),
    *(SafetensorError, onnx.checker.ValidationError),
)


def save_run(run: Run, folder: Path) -> None:
    first = run.tasks[0].name
    rows = [{**asdict(e), "path": str(e.path), "label": e.labels.get(first)} for e in run.examples]
    files = {_DATA: _json(rows)} | ({_LOCATOR: run.locator} if run.locator else {})

    def describe(part: Run, file: str) -> dict[str, Any]:
        weights = {name: value.contiguous() for name, value in part.model.state_dict().items()}
        files[file] = safetensors.torch.save(weights)
        config, preprocessing = asdict(part.model.config), asdict(part.preprocessing)
        return {"model": part.name, "config": config, "preprocessing": preprocessing}

    description = {
        "format_version": migrations.FORMAT_VERSION,
        **describe(run, _WEIGHTS),
        **({"teacher": describe(run.teacher, _TEACHER)} if run.teacher else {}),
        "synthetic": run.synthetic,
        "tasks": [asdict(task) for task in run.tasks],
        "chinese": run.chinese,
        "calibration": {camera: asdict(fitted) for camera, fitted in run.calibration.items()},
        "familiarity": run.familiarity and asdict(run.familiarity),
        "training": run.training,
        "checksums": {name: checksum(content) for name, content in files.items()},
    }
    for name, content in (files | {RUN: _json(description)}).items():
        (folder / name).write_bytes(content)


def load_run(folder: Path) -> Run:
    if model_folder(folder) == WEIGHTS:
        raise InputError(
            f"{BUILT_IN} is the built-in model. It is compressed already, and comes without its "
            "photos. Give a run from `edge-tongue train` or `edge-tongue import`."
        )
    if not is_run(folder):
        raise InputError(
            f"{folder} is not a classifier's run: there is no {folder / RUN}. "
            "Runs are written by `edge-tongue train`."
        )
    current = RUN

    def read(name: str) -> bytes:
        nonlocal current
        current, content = name, (folder / name).read_bytes()
        if "checksums" in described and checksum(content) != described["checksums"][name]:
            raise ValueError("it does not match its checksum")
        if "checksums" not in described and migrations.has_zeroed_part(content):
            raise ValueError("part of it is overwritten with zeros")
        return content

    def load(part: dict[str, Any], file: str) -> Run:
        entry = ALL_MODELS[part.get("model", described["model"])]
        model = entry.load()(entry.config(**part["config"]), tasks).eval()
        preprocessing = Preprocessing(**part["preprocessing"])
        model.load_state_dict(migrations.migrate_weights(safetensors.torch.load(read(file))))
        return Run(model, preprocessing, locator, examples, synthetic=described["synthetic"])

    try:
        stored = json.loads((folder / RUN).read_bytes())
        check_version(stored, migrations.FORMAT_VERSION, f"The run {folder}")
        described = migrations.migrate_description(stored)
        tasks = [Task(**task) for task in described["tasks"]]
        if locator := read(_LOCATOR) if described["preprocessing"]["locate"] else None:
            onnx.checker.check_model(locator)
        rows = map(migrations.migrate_example, json.loads(read(_DATA)))
        examples = [Example(**{**row, "path": Path(row["path"])}) for row in rows]
        if not examples:
            raise ValueError("it lists no photos")
        current = RUN
        calibration = {c: Calibration(**v) for c, v in described.get("calibration", {}).items()}
        familiarity = Familiarity(**described["familiarity"]) if calibration else None
        run = replace(
            load(described, _WEIGHTS),
            training=described["training"],
            chinese=described.get("chinese") or chinese_names(tasks, None),
        )
        teacher = load(described["teacher"], _TEACHER) if "teacher" in described else None
    except _DAMAGE as error:
        raise InputError(f"The run {folder} is damaged: {current}: {error}") from error
    return replace(run, teacher=teacher, calibration=calibration, familiarity=familiarity)


def _json(document: object) -> bytes:
    # A file name that is not valid UTF-8 survives as an escape, which JSON reads back.
    return f"{json.dumps(document, indent=1, ensure_ascii=False)}\n".encode(
        errors="backslashreplace"
    )
