"""Tongue-image models, from labelled photos to a phone or a Jetson. For research only.

Each command is a call of one function here. They are imported on first use, so that predicting
never loads PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edge_tongue.runtime.errors import CheckFailed, EdgeTongueError, InputError

if TYPE_CHECKING:
    from edge_tongue.api.benchmark import benchmark
    from edge_tongue.api.check import check
    from edge_tongue.api.compare import compare
    from edge_tongue.api.compress import compress
    from edge_tongue.api.demo import demo
    from edge_tongue.api.evaluate import evaluate
    from edge_tongue.api.explain import Explainer
    from edge_tongue.api.export import export
    from edge_tongue.api.import_model import import_model
    from edge_tongue.api.locate import locate
    from edge_tongue.api.predict import Predictor
    from edge_tongue.api.report_benchmarks import report_benchmarks
    from edge_tongue.api.train import train, train_chdnet, train_rwa
    from edge_tongue.api.train_locator import train_locator
    from edge_tongue.api.verify import build, verify
    from edge_tongue.data.example import Columns
    from edge_tongue.runtime.predictor import Prediction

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
    "compare",
    "compress",
    "demo",
    "evaluate",
    "export",
    "import_model",
    "locate",
    "report_benchmarks",
    "train",
    "train_chdnet",
    "train_locator",
    "train_rwa",
    "verify",
]

_MODULES = {
    "Columns": "data.example",
    "Explainer": "api.explain",
    "Prediction": "runtime.predictor",
    "Predictor": "api.predict",
    "build": "api.verify",
    "train_chdnet": "api.train",
    "train_rwa": "api.train",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, f'api.{name}')}"), name)
