"""Where the files that are not Python live."""

from os import PathLike, fspath
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the recipes and kits inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "_files" if (_PACKAGE / "_files").is_dir() else _PACKAGE.parent

RECIPES = _ROOT / "calibration"
KITS = _ROOT / "export"
RUNTIME = _PACKAGE / "runtime"
WEIGHTS = _PACKAGE / "weights"
"""A bundle, whose model is the built-in one."""
LOCATOR = WEIGHTS / "locator.onnx"
BUILT_IN = "signs"


def model_folder(name: str | PathLike[str]) -> Path:
    """``signs`` is the built-in model, unless a path has that name."""
    return WEIGHTS if fspath(name) == BUILT_IN and not Path(name).exists() else Path(name)
