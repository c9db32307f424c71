"""Tongue-image models, from labelled photos to a phone or a Jetson. For research only.

Each command is a call of one function here. They are imported on first use, so that predicting
never loads PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edge_tongue.runtime.errors import CheckFailed, EdgeTongueError, InputError

if TYPE_CHECKING:
    from edge_tongue.data.dataset import Columns
    from edge_tongue.runtime.build import build
    from edge_tongue.runtime.predictor import Prediction, Predictor
    from edge_tongue.runtime.verify import verify
    from edge_tongue.workflows.benchmark import benchmark
    from edge_tongue.workflows.check import check
    from edge_tongue.workflows.compress import compress
    from edge_tongue.workflows.demo import demo
    from edge_tongue.workflows.evaluate import evaluate
    from edge_tongue.workflows.explain import Explainer
    from edge_tongue.workflows.export import export
    from edge_tongue.workflows.locate import locate
    from edge_tongue.workflows.report_benchmarks import report_benchmarks
    from edge_tongue.workflows.train_chdnet import train_chdnet
    from edge_tongue.workflows.train_locator import train_locator
    from edge_tongue.workflows.train_rwa import train_rwa

__all__ = [
    "CheckFailed",
    "Columns",
    "EdgeTongueError",
    "Explainer",
    "InputError",
    "Prediction",
    "Predictor",
    "benchmark",
    "build",
    "check",
    "compress",
    "demo",
    "evaluate",
    "export",
    "locate",
    "report_benchmarks",
    "train_chdnet",
    "train_locator",
    "train_rwa",
    "verify",
]

_HOMES = {
    "Columns": "data.dataset",
    "Explainer": "workflows.explain",
    "Prediction": "runtime.predictor",
    "Predictor": "runtime.predictor",
    "build": "runtime.build",
    "verify": "runtime.verify",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, f'workflows.{name}')}"), name)
