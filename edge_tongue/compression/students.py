"""Trains students of one teacher, and measures each as it would ship to a phone."""

from __future__ import annotations

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import onnx
import safetensors.numpy
import torch

from edge_tongue.compiler.gating import float_graphs, through_the_gate
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.compression.distillation import PASSES, SCHEDULE, Distillation, Views, answers_of
from edge_tongue.compression.pruning import can_prune
from edge_tongue.compression.shapes import Shape, student_of
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.models.rwa.network import RWA
from edge_tongue.quantization.candidate import Candidate
from edge_tongue.quantization.int8 import int8_candidates, run_graph
from edge_tongue.quantization.photos import allow_a_few_unreadable, gate_photos
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runs.run import Run
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.predictions import Comparison, compare
from edge_tongue.runtime.tools.timing import interleaved
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.device import memory_format
from edge_tongue.training.distributed import Processes
from edge_tongue.training.loop import Trainer

log = logging.getLogger(__name__)

_TARGET = "mobile"
_TIMED_RUNS = 100


def as_shipped(run: Run) -> Candidate:
    """What a default export for a phone would ship."""
    target, recipe = TARGETS[_TARGET], load_recipe(_TARGET)
    fp32, _ = float_graphs(run.model, run.preprocessing.size, target)
    passed, _ = through_the_gate(fp32, target, "auto", gate_photos(run, recipe), recipe)
    return next(iter(passed.values()))


def latencies(graphs: Sequence[onnx.ModelProto]) -> list[float]:
    """Median milliseconds on one thread, from one interleaved run."""
    engines = [OrtEngine(graph.SerializeToString(), threads=1) for graph in graphs]
    calls = {
        str(n): partial(engine.run, {"crop": np.zeros(engine.input_shapes["crop"], np.uint8)})
        for n, engine in enumerate(engines)
    }
    return [latency.p50 for latency in interleaved(calls, _TIMED_RUNS).values()]


class StudentTrainer:
    def __init__(
        self, teacher: Run, seed: int, processes: Processes, checkpoints: Checkpoints
    ) -> None:
        self.teacher, self.seed, self.processes, self.checkpoints = (
            teacher,
            seed,
            processes,
            checkpoints,
        )
        self.shipped = as_shipped(teacher)
        self.val = teacher.crops(teacher.split("val"))
        self.expected = teacher.predict(self.val)
        self.crops = teacher.crops(teacher.split("train"), jitter=True)
        allow_a_few_unreadable(self.crops)
        self.labels = label_indices(self.crops.examples, teacher.tasks)
        self._engine = OrtEngine(self.shipped.graph.SerializeToString(), threads=1)
        self._trial = self.views(SCHEDULE.batch_size)

    def views(self, count: int) -> Views:
        return Views.of(self.crops, self.labels, count)

    def untrained(self, shape: Shape) -> RWA:
        crops = [self.crops[index] for index in self._trial.photos[:, 0]]
        return student_of(self.teacher.model, shape, torch.from_numpy(np.stack(crops)), self.seed)

    def stand_in(self, shape: Shape) -> onnx.ModelProto:
        """An INT8 graph that takes as long as the trained student's will."""
        fp32, _ = float_graphs(self.untrained(shape), shape.size, TARGETS[_TARGET])
        crop = self._trial.draw(0, shape.size)
        return next(int8_candidates(fp32, [crop], load_recipe(_TARGET))).graph

    def seconds_a_view(self, shapes: Sequence[Shape]) -> tuple[float, dict[Shape, float]]:
        """What a view costs the teacher, and each student over all its passes, from a trial."""
        started = time.perf_counter()
        answers = answers_of(self._engine, self._trial)
        teacher = (time.perf_counter() - started) / len(self._trial)

        def cost(shape: Shape) -> float:
            objective = self._objective(self.untrained(shape), self._trial, answers)
            objective.to(self.processes.device, memory_format=memory_format(self.processes.device))
            optimizer = SCHEDULE.optimizer(objective.parameters(), SCHEDULE.learning_rate)

            def step() -> None:
                batch = objective.batch(np.arange(len(objective)), np.random.default_rng(0))
                loss = objective(
                    *(torch.from_numpy(array).to(self.processes.device) for array in batch)
                )
                loss.backward()
                optimizer.step()
                loss.item()  # waits for a GPU

            return PASSES * interleaved({"": step}, runs=3)[""].p50 / 1000 / len(objective)

        return teacher, {shape: cost(shape) for shape in shapes}

    def answers(self, views: Views) -> list[np.ndarray]:
        """The teacher's, which are kept with the checkpoints."""
        graph = np.frombuffer(self.shipped.graph.SerializeToString(), np.uint8)
        file = self.checkpoints.file_for(len(views), chain([graph], self.crops))
        if not file.is_file():
            log.info("The teacher answers %d views of %d photos.", len(views), len(self.crops))
            answers = {str(n): rows for n, rows in enumerate(answers_of(self._engine, views))}
            self.checkpoints.keep(file, safetensors.numpy.save(answers))
        return [rows for _, rows in sorted(safetensors.numpy.load(file.read_bytes()).items())]

    def teach(self, shape: Shape, views: Views, answers: Sequence[np.ndarray]) -> Run:
        teacher, model = self.teacher, self.untrained(shape)
        pruned = can_prune(teacher.model, model)
        log.info(
            "A student of %s, %s.", shape, "pruned from the teacher" if pruned else "from scratch"
        )
        student = replace(
            teacher,
            model=model,
            preprocessing=replace(teacher.preprocessing, size=shape.size),
            teacher=replace(teacher, teacher=None),
        )
        trainer = Trainer(self.seed, self.processes, self.checkpoints)
        record = trainer.fit(self._objective(model, views, answers), SCHEDULE)
        left_out = teacher.training.get("left_out", [])
        return replace(student, training=record | {"views": len(views), "left_out": left_out})

    def _objective(self, model: RWA, views: Views, answers: Sequence[np.ndarray]) -> Distillation:
        return Distillation(model, views, self.val, answers, self.teacher.model.temperature)

    def compare(self, student: Run, graph: onnx.ModelProto) -> Comparison:
        crops = student.crops(self.val.requested)
        return compare(self.expected, student.predict(crops, run_graph(graph, crops)))
