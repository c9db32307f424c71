"""Trains the students of one teacher, and makes the graph that each would ship as."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np
import onnx
import safetensors.numpy
import torch

from edge_tongue.compiler.gating import first_passing, float_graphs, quick_graph
from edge_tongue.compiler.latency import Timer, in_onnx_runtime
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.compression.distillation import SCHEDULE, Distillation, teacher_answers
from edge_tongue.compression.shapes import Shape, student_of
from edge_tongue.data.cache.crops import Crops
from edge_tongue.data.example import Example
from edge_tongue.models.network import Network
from edge_tongue.quantization.photos import allow_a_few_unreadable, gate_photos
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.predictions import Outputs
from edge_tongue.runtime.tools.timing import interleaved
from edge_tongue.training.calibration import calibrated
from edge_tongue.training.data import without_held_out
from edge_tongue.training.device import memory_format
from edge_tongue.training.loop import Trainer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Students:
    teacher: Run
    trainer: Trainer
    camera: str
    target: str = "mobile"
    unlabelled: Sequence[Path] = ()

    @cached_property
    def timer(self) -> Timer:
        if not (timer := TARGETS[self.target].timer()) and self.target == "web":
            raise InputError(
                "Timing in WebAssembly needs Node.js. Install it, or use --target mobile."
            )
        return timer or in_onnx_runtime

    @cached_property
    def crops(self) -> Crops:
        """The teacher's, of the training photos and then the unlabelled ones."""
        train = self.teacher.split("train")
        extra = without_held_out([Example(path) for path in self.unlabelled], self.teacher.examples)
        crops = self.teacher.crops(train + extra, regions=True)
        allow_a_few_unreadable(crops.subset(train))
        if extra:
            log.info(
                "Unlabelled photos with a tongue: %d of %d.",
                len(crops.subset(extra)),
                len(self.unlabelled),
            )
        return crops

    @cached_property
    def answers(self) -> Outputs:
        """The teacher's, which are kept with the checkpoints."""
        checkpoints, weights = self.trainer.checkpoints, self.teacher.model.state_dict().values()
        file = checkpoints.file_for(
            (self.crops.identity, self.crops.contents), (w.numpy() for w in weights)
        )
        if not file.is_file():
            answers = teacher_answers(self.teacher, self.crops, self.trainer.processes.device)
            checkpoints.keep(file, safetensors.numpy.save(dict(answers)))
        return safetensors.numpy.load(file.read_bytes())

    def untrained(self, shape: Shape) -> Run:
        return student_of(self.teacher, shape, self.camera, self.trainer.seed)

    def quick_graph(self, run: Run) -> onnx.ModelProto:
        return quick_graph(run, TARGETS[self.target], load_recipe(self.target))

    def shipped_graph(self, run: Run) -> onnx.ModelProto:
        """What a default export for the target would ship."""
        target, recipe = TARGETS[self.target], load_recipe(self.target)
        fp32, photos = float_graphs(run, target)[0], gate_photos(run, recipe)
        passed, _ = first_passing(fp32, target, "auto", photos, recipe, target.timer())
        return next(iter(passed.values())).graph

    def seconds_an_epoch(self, shape: Shape) -> float:
        """From a few steps."""
        objective, device = self._objective(self.untrained(shape)), self.trainer.processes.device
        objective.to(device, memory_format=memory_format(device)).train()
        optimizer = SCHEDULE.optimizer(objective.parameters(), SCHEDULE.learning_rate)
        indices = np.arange(len(objective))[: SCHEDULE.batch_size]

        def step() -> None:
            batch = objective.batch(indices, np.random.default_rng(0))
            loss = objective(*(torch.from_numpy(array).to(device) for array in batch))
            loss.backward()
            optimizer.step()
            loss.item()  # waits for a GPU

        return interleaved({"": step}, runs=3)[""].p50 / 1000 * len(objective) / len(indices)

    def planned_epochs(self, shape: Shape, fitting: int, minutes: float) -> int:
        """``fitting``, or what an interrupted command chose, so that its checkpoint still fits."""
        file = self.trainer.checkpoints.file_for((shape, minutes, self.crops.identity), ())
        if not file.is_file():
            self.trainer.checkpoints.keep(
                file, safetensors.numpy.save({"epochs": np.array([fitting])})
            )
        return int(safetensors.numpy.load(file.read_bytes())["epochs"][0])

    def train(self, student: Run, epochs: int) -> Run:
        record = self.trainer.fit(self._objective(student), replace(SCHEDULE, epochs=epochs))
        kept = {
            k: v for k, v in self.teacher.training.items() if k in ("left_out", "earlier_photos")
        }
        unlabelled = [
            {"path": str(e.path), "split": "train", "sha256": sha}
            for e, sha in zip(self.crops.requested, self.crops.contents, strict=True)
            if not e.labels
        ]
        record |= kept | {
            "earlier_photos": kept.get("earlier_photos", []) + unlabelled,
            "version": version("edge-tongue"),
        }
        return calibrated(replace(student, training=record))

    def _objective(self, student: Run) -> Distillation:
        model = self.teacher.model
        same_scale = isinstance(model, Network) and model.has_attributes
        temperatures = model.temperature.tolist() if same_scale else [1.0] * len(student.tasks)
        train, val = (
            student.crops(self.crops.examples, regions=True),
            student.crops(student.split("val")),
        )
        # At another size, a large photo is decoded otherwise, and so may be refused.
        rows = np.flatnonzero([status == "ok" for status in train.status])
        answers = {name: values[rows] for name, values in self.answers.items()}
        return Distillation(student.model, train, val, answers, temperatures)
