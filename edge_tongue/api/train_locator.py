"""``edge-tongue train locator``."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from edge_tongue.compiler.locator_graph import locator_graph
from edge_tongue.models.locator.dataset import Marked, MarkedSet, read_set, read_splits
from edge_tongue.models.locator.file import DESCRIPTION, FORMAT_VERSION, GRAPH, WEIGHTS
from edge_tongue.models.locator.network import LocatorNet
from edge_tongue.models.locator.objective import LocatorObjective
from edge_tongue.models.locator.scores import LocatorScores, score
from edge_tongue.models.locator.sources import Source, load_source
from edge_tongue.models.locator.subjects import Subjects
from edge_tongue.progress import track
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import InputError, PhotoError
from edge_tongue.runtime.output import FolderKind
from edge_tongue.runtime.parallel import ordered_map
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.distributed import join_processes
from edge_tongue.training.loop import Trainer

log = logging.getLogger(__name__)

STEPS = 12_000
_DRAWINGS = 256


@dataclass(frozen=True)
class TrainedLocator:
    run: Path
    scores: dict[str, dict[str, LocatorScores]]
    """By folder, then for ``val`` and ``test``."""
    left_out: list[str]
    """What is wrong with each photo, mask or box that could not be used."""

    def __str__(self) -> str:
        lines = [
            f"{folder}, {split}: {scores}"
            for folder, splits in self.scores.items()
            for split, scores in splits.items()
        ]
        if self.left_out:
            lines.append(f"Left out, and listed in {DESCRIPTION}: {len(self.left_out)} photos.")
        return "\n".join([*lines, f"Use it with --locator {self.run}"])


def train_locator(
    data: str | PathLike[str] | Sequence[str | PathLike[str]],
    out: str | PathLike[str],
    *,
    splits: str | PathLike[str] | None = None,
    steps: int = STEPS,
    seed: int = 0,
    device: str = "auto",
    force: bool = False,
) -> TrainedLocator:
    """Train a locator on folders of marked photos, and score it on a held-out part of each.

    Args:
        data: One folder or several. Each holds ``images/`` with ``masks/``, ``images/`` with
            ``boxes.csv``, or plain photos with no tongue in them.
        out: The run folder to write.
        splits: A table with the columns ``image`` and ``split``. It fixes the split of the photos
            that it names.
        steps: The length of training. A step has 64 close views and 32 whole photos.
        seed: Seeds the weights and the training scenes.
        device: ``auto``, ``cpu``, ``cuda`` or ``mps``.
        force: Replace a locator run that is already at ``out``.
    """
    if steps < 1:
        raise InputError(f"--steps must be at least 1, not {steps}.")
    given = read_splits(Path(splits)) if splits else {}
    folders = [data] if isinstance(data, str | PathLike) else data
    sets = [read_set(Path(folder), given) for folder in folders]
    processes = join_processes(device)
    trainer = Trainer(seed, processes, Checkpoints(Path(out), processes))
    with trainer.writing(out, FolderKind(DESCRIPTION, (GRAPH, WEIGHTS)), force) as staging:
        subjects, left_out = _subjects(sets, seed, min(_DRAWINGS, steps))
        torch.manual_seed(seed)
        net = LocatorNet()
        objective = LocatorObjective(net, subjects, steps, seed, sets)
        history = trainer.fit(objective, objective.schedule)["history"]
        weights = {name: tensor.contiguous() for name, tensor in net.state_dict().items()}
        (staging / WEIGHTS).write_bytes(safetensors.torch.save(weights))
        graph = locator_graph(net, *objective.calibration_views).SerializeToString()
        (staging / GRAPH).write_bytes(graph)

        engine = OrtEngine(graph, threads=1)
        scores: dict[str, dict[str, LocatorScores]] = {str(part.folder): {} for part in sets}
        for part in track(sets, "Scoring"):
            for split in ("val", "test"):
                scores[str(part.folder)][split], faults = score(engine, part.split(split))
                left_out += _reported(faults)
        trained = TrainedLocator(Path(out), scores, left_out)
        settings = {"steps": steps, "seed": seed, "splits": splits}
        description = {
            "format_version": FORMAT_VERSION,
            **settings,
            "history": history,
            **asdict(trained),
        }
        (staging / DESCRIPTION).write_text(json.dumps(description, indent=1, default=str) + "\n")
    return trained


def _subjects(sets: list[MarkedSet], seed: int, drawings: int) -> tuple[Subjects, list[str]]:
    """The training photos, and what is wrong with each that cannot be used."""

    def load(marked: Marked) -> Source | str:
        try:
            return load_source(marked)
        except PhotoError as error:
            return str(error)

    mouths: list[list[Source]] = []
    plain: list[list[Source]] = []
    left_out = []
    for part in sets:
        photos = part.split("train")
        loaded = list(track(ordered_map(load, photos), "Reading photos", len(photos)))
        sources = [item for item in loaded if isinstance(item, Source)]
        (mouths if part.of_mouths else plain).append(sources)
        left_out += _reported([item for item in loaded if isinstance(item, str)])
        tongues = sum(source.label is not None for source in sources)
        log.info(
            "%s: training on %d photos with a tongue and %d with none.",
            *(part.folder, tongues, len(sources) - tongues),
        )
    if not any(source.label for sources in mouths for source in sources):
        raise InputError(
            "No training photo has a marked tongue. Give a folder that holds images/ and masks/, "
            "or images/ and boxes.csv."
        )
    if not plain:
        log.warning(
            "No folder of plain photos is given, so backgrounds and objects are only drawn. Add "
            "one of rooms, faces and things, and fewer of those will be taken for a tongue."
        )
    return Subjects(mouths, plain, np.random.default_rng([seed, 1]), drawings), left_out


def _reported(faults: list[str]) -> list[str]:
    for fault in faults:
        log.warning("Left out: %s", fault)
    return faults
