"""Every step, on drawn tongues, with no data and no network."""

import logging
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from edge_tongue.api.export import export
from edge_tongue.api.train import Trained, train_rwa
from edge_tongue.compiler.results import Exported
from edge_tongue.data.synthetic.dataset import draw_dataset
from edge_tongue.runs.folder import RUN_FOLDER
from edge_tongue.runtime.outcomes import SYNTHETIC
from edge_tongue.runtime.output import FolderKind, write_folder
from edge_tongue.runtime.predictor import Prediction, Predictor
from edge_tongue.runtime.tools.benchmark import Benchmark
from edge_tongue.runtime.tools.display import benchmark_text, prediction_line

log = logging.getLogger(__name__)

_README = "SYNTHETIC-DEMO.txt"
_RUN_FILES = (f"run/{name}" for name in (RUN_FOLDER.marker, *RUN_FOLDER.patterns))
_FOLDER = FolderKind(_README, ("data/*/*/synthetic-demo-*.jpg", *_RUN_FILES), private=False)
_PER_CLASS = {"train": 80, "val": 12, "test": 12}


@dataclass(frozen=True)
class Demo:
    trained: Trained
    exported: Exported
    predictions: list[Prediction]
    """Of one test picture of each class."""
    benchmark: Benchmark
    note: str = SYNTHETIC

    def __str__(self) -> str:
        parts = [
            self.trained,
            self.exported,
            "\n".join(map(prediction_line, self.predictions)),
            benchmark_text(self.benchmark),
            f"This is a {SYNTHETIC}: the tongues are drawn. The model knows no real ones.",
        ]
        return "\n\n".join(map(str, parts))


def demo(out: str | PathLike[str] = "demo", *, force: bool = False) -> Demo:
    """Draw tongues, train on them, export the model, and predict and benchmark with it.

    Args:
        out: The folder in which ``data``, ``run`` and ``bundle`` are written.
        force: Replace an earlier demo at ``out``.
    """
    out = Path(out)
    log.info("Drawing tongues for the %s.", SYNTHETIC)
    with write_folder(out, _FOLDER, force) as folder:
        (folder / _README).write_text(
            f"A {SYNTHETIC} of edge-tongue. Every tongue here is drawn.\n"
        )
        draw_dataset(folder / "data", _PER_CLASS)
    trained = train_rwa(
        out / "data", out / "run", size=96, from_scratch=True, epochs=5, learning_rate=1e-3
    )
    exported = export(trained.run, target="mobile", out=out / "bundle")
    with Predictor(exported.bundle) as predictor:
        predictions = [predictor.predict(p) for p in sorted(out.glob("data/test/*/*-000.jpg"))]
    return Demo(trained, exported, predictions, exported.benchmark)
