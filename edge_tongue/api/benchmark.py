"""Times a bundle, and compares it with its FP32 reference on the user's photos."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from edge_tongue.assets import model_folder
from edge_tongue.data.example import Columns, Example, select, split_named
from edge_tongue.data.labels.class_names import class_key
from edge_tongue.data.labels.photo_names import has_photo_ending
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import AUTO
from edge_tongue.runtime.task import Task
from edge_tongue.runtime.tools import benchmark as runtime
from edge_tongue.runtime.tools.folder_labels import folder_labels, photo_folders

log = logging.getLogger(__name__)


def benchmark(
    bundle: str | PathLike[str],
    data: str | PathLike[str] | None = None,
    *,
    threads: int = 1,
    runs: int = 100,
    engine: str = AUTO,
    columns: Columns | None = None,
) -> runtime.Benchmark:
    """Time a bundle beside its FP32 reference, and compare their answers on your photos.

    A model whose engine fails is named in the result's ``failed``, and the others are measured.

    Args:
        bundle: A folder that ``export`` wrote, or ``signs``.
        data: A photo, a folder of any layout, or a label table. If it has a test split, only that
            is used. By default, a drawn tongue is timed.
        threads: How many one call may use.
        runs: How many times each model is timed.
        engine: ``auto``, ``tensorrt`` or ``onnxruntime``.
        columns: How to read a label table.
    """
    opened = Bundle(model_folder(bundle))
    tasks = opened.manifest.tasks
    photos, labels = _labelled(Path(data), columns or Columns(), tasks) if data else ([], None)
    return runtime.benchmark(opened, photos, labels, threads, runs, engine)


def _labelled(data: Path, columns: Columns, tasks: Sequence[Task]) -> tuple[list[Path], np.ndarray]:
    is_photos = data.is_dir() or (data.is_file() and has_photo_ending(data.name))
    if not is_photos or columns != Columns():
        examples = _held_out(read_examples(data, columns, tasks=[task.name for task in tasks]))
        return [example.path for example in examples], label_indices(examples, tasks)
    found = photo_folders([data])
    splits = {path: next(filter(None, map(split_named, f)), None) for path, f in found.items()}
    photos = [e.path for e in _held_out([Example(path, split=s) for path, s in splits.items()])]
    return photos, folder_labels([found[photo] for photo in photos], tasks, class_key)


def _held_out(examples: list[Example]) -> list[Example]:
    split, chosen = select(examples, None)
    if len(chosen) < len(examples):
        log.info(
            "Of %d photos, the %d of the %s split are used.", len(examples), len(chosen), split
        )
    return chosen
