"""Finds runs without opening them, which would need PyTorch."""

from os import PathLike
from pathlib import Path

from edge_tongue.runtime.errors import InputError

RUN = "run.json"


def is_run(folder: str | PathLike[str]) -> bool:
    return Path(folder, RUN).is_file()


def newest_run(parent: Path = Path("runs")) -> Path:
    """The run under ``parent`` that finished last. One still being written is hidden."""
    found = [path for path in parent.rglob(RUN) if not path.parent.name.startswith(".")]
    if not found:
        raise InputError(f"There is no run under {parent}/. Name one, or run `edge-tongue train`.")
    return max(found, key=lambda path: path.stat().st_mtime_ns).parent
