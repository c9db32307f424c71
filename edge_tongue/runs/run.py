"""The run folder: a trained model with all that export and evaluation need. Nothing is pickled.

=================== =======================================================================
run.json            the model's shape, classes, preprocessing, and how training went
model.safetensors   the weights
data.json           every photo's path, label, split, subject and SHA-256
teacher.safetensors for a student, its teacher's weights, so that export can compare the two
locator.onnx        the locator that made the crops, so that later ones cannot change them
=================== =======================================================================
"""

from __future__ import annotations

import json
import math
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors.torch
import torch
from safetensors import SafetensorError

from edge_tongue.data.cache.crops import Crops, CropSet, batched
from edge_tongue.data.labels.attributes import AttributeMatrix
from edge_tongue.data.labels.read import Example
from edge_tongue.models.classifier import Classifier
from edge_tongue.models.registry import MODELS
from edge_tongue.progress import track
from edge_tongue.runtime.bundle import checksum
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.manifest import check_version
from edge_tongue.runtime.outcomes import SYNTHETIC
from edge_tongue.runtime.output import FolderKind
from edge_tongue.runtime.pipeline import Preprocessing

FORMAT_VERSION = 2  # 1 had no students, and is read as it is
RUN = "run.json"
_BATCH = 8
_WEIGHTS, _DATA, _LOCATOR = "model.safetensors", "data.json", "locator.onnx"
_TEACHER = "teacher.safetensors"
RUN_FOLDER = FolderKind(RUN, (_WEIGHTS, _DATA, _LOCATOR, _TEACHER))
_ZEROS = bytes(1 << 14)  # no trained tensor has so many in a row
_DAMAGE = (
    *(OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError),
    *(SafetensorError, onnx.checker.ValidationError),
)


@dataclass(frozen=True)
class Run:
    model: Classifier
    matrix: AttributeMatrix
    """The classes, and their attributes if the model predicts any."""
    preprocessing: Preprocessing
    locator: bytes | None
    examples: list[Example]
    training: dict[str, Any] = field(default_factory=dict)
    """The settings and what they gave."""
    synthetic: bool = False
    taught_by: tuple[Classifier, Preprocessing] | None = None

    @property
    def teacher(self) -> Run | None:
        """For a student, the model that it learned from, with the same photos."""
        if not self.taught_by:
            return None
        model, preprocessing = self.taught_by
        return replace(self, model=model, preprocessing=preprocessing, training={}, taught_by=None)

    @property
    def name(self) -> str:
        return next(name for name, kind in MODELS.items() if type(self.model) is kind)

    @property
    def note(self) -> str:
        """To be shown wherever the model's results are."""
        return SYNTHETIC if self.synthetic else ""

    def crops(self, examples: list[Example], jitter: bool = False) -> Crops:
        """Any photos, cropped as the training photos were."""
        return Crops(examples, self.preprocessing, self.locator, jitter)

    @torch.no_grad()
    def outputs(self, crops: CropSet) -> dict[str, np.ndarray]:
        """PyTorch's ``probabilities`` (photos, classes) and ``attributes`` (photos, attributes)."""
        widths = {"probabilities": self.matrix.classes, "attributes": self.matrix.attributes}
        rows = {name: np.zeros((len(crops), len(of)), np.float32) for name, of in widths.items()}
        batches = track(batched(crops, _BATCH), "Running PyTorch", math.ceil(len(crops) / _BATCH))
        for number, batch in enumerate(batches):
            for name, value in self.model(torch.from_numpy(batch)).items():
                if name in rows:
                    rows[name][number * _BATCH :][: len(batch)] = value
        return rows

    def probabilities(self, crops: CropSet) -> np.ndarray:
        """PyTorch's answers in FP32, (photos, classes): what every export is held to."""
        return self.outputs(crops)["probabilities"]

    def split(self, name: str) -> list[Example]:
        return [example for example in self.examples if example.split == name]

    def with_photos_in(self, place: Path) -> Run:
        """Its own photos, with their labels and splits, under a folder or beside a table."""
        root = (place.parent if place.is_file() else place).resolve()
        common = Path(os.path.commonpath([example.path.parent for example in self.examples]))
        for old in (common, *common.parents):
            moved = [replace(e, path=root / e.path.relative_to(old)) for e in self.examples]
            if 2 * sum(example.path.is_file() for example in moved) > len(moved):
                return replace(self, examples=moved)
        example = self.examples[0].path.relative_to(common)
        raise InputError(f"The run's photos, such as {example}, are not under {root}.")

    def save(self, folder: Path) -> None:
        _save_weights(self.model, folder / _WEIGHTS)
        if self.locator:
            (folder / _LOCATOR).write_bytes(self.locator)
        _write(folder / _DATA, [{**asdict(e), "path": str(e.path)} for e in self.examples])
        description = {
            "format_version": FORMAT_VERSION,
            "model": self.name,
            "synthetic": self.synthetic,
            "config": asdict(self.model.config),
            "matrix": asdict(self.matrix),
            "preprocessing": asdict(self.preprocessing),
            "training": self.training,
        }
        if self.taught_by:
            model, preprocessing = self.taught_by
            _save_weights(model, folder / _TEACHER)
            description["teacher"] = {
                "config": asdict(model.config),
                "preprocessing": asdict(preprocessing),
            }
        written = filter(Path.exists, (folder / name for name in RUN_FOLDER.patterns))
        description["checksums"] = {file.name: checksum(file.read_bytes()) for file in written}
        _write(folder / RUN, description)

    @classmethod
    def load(cls, folder: Path) -> Run:
        if not (folder / RUN).is_file():
            raise InputError(
                f"{folder} is not a classifier's run: there is no {folder / RUN}. "
                "Runs are written by `edge-tongue train`."
            )
        reading = RUN
        try:
            description = json.loads((folder / RUN).read_bytes())
            check_version(description, FORMAT_VERSION, f"The run {folder}")
            kind = MODELS[description["model"]]
            model = kind(kind.Config(**description["config"])).eval()
            taught_by = None
            if teacher := description.get("teacher"):
                config = kind.Config(**teacher["config"])
                taught_by = kind(config).eval(), Preprocessing(**teacher["preprocessing"])
            matrix = AttributeMatrix(**description["matrix"])
            preprocessing = Preprocessing(**description["preprocessing"])
            training, synthetic = description["training"], description["synthetic"]
            for reading, expected in description.get("checksums", {}).items():
                if checksum((folder / reading).read_bytes()) != expected:
                    raise ValueError("it does not match its checksum")
            for reading in () if "checksums" in description else (_WEIGHTS, _TEACHER):
                if (folder / reading).exists() and _ZEROS in (folder / reading).read_bytes():
                    raise ValueError("part of it is overwritten with zeros")
            reading = _WEIGHTS
            model.load_state_dict(safetensors.torch.load_file(folder / _WEIGHTS))
            if taught_by:
                reading = _TEACHER
                taught_by[0].load_state_dict(safetensors.torch.load_file(folder / _TEACHER))
            reading = _DATA
            rows = json.loads((folder / _DATA).read_bytes())
            examples = [Example(**{**row, "path": Path(row["path"])}) for row in rows]
            if not examples:
                raise ValueError("it lists no photos")
            reading = _LOCATOR
            locator = (folder / _LOCATOR).read_bytes() if preprocessing.locate else None
            if locator is not None:
                onnx.checker.check_model(locator)
        except _DAMAGE as error:
            raise InputError(f"The run {folder} is damaged: {reading}: {error}") from error
        return cls(model, matrix, preprocessing, locator, examples, training, synthetic, taught_by)


def newest_run(parent: Path = Path("runs")) -> Path:
    """The run under ``parent`` that finished last. One still being written is hidden."""
    found = [path for path in parent.rglob(RUN) if not path.parent.name.startswith(".")]
    if not found:
        raise InputError(f"There is no run under {parent}/. Name one, or run `edge-tongue train`.")
    return max(found, key=lambda path: path.stat().st_mtime_ns).parent


def _save_weights(model: Classifier, file: Path) -> None:
    weights = {name: value.contiguous() for name, value in model.state_dict().items()}
    file.write_bytes(safetensors.torch.save(weights))


def _write(path: Path, document: object) -> None:
    # A file name that is not valid UTF-8 survives as an escape, which JSON reads back.
    text = json.dumps(document, indent=1, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")
