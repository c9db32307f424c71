"""Which locator a command uses: the one that ships, or the user's own."""

import json
from os import PathLike
from pathlib import Path

from edge_tongue.assets import LOCATOR
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.manifest import check_version

FORMAT_VERSION = 2
DESCRIPTION, GRAPH, WEIGHTS = "locator.json", "locator.onnx", "locator.safetensors"


def read_locator(source: str | PathLike[str] | None = None) -> bytes:
    """The graph of a run folder or an ONNX file; by default, the one that ships."""
    if source is None:
        return LOCATOR.read_bytes()
    path = Path(source)
    try:
        if (path / DESCRIPTION).is_file():
            description = json.loads((path / DESCRIPTION).read_bytes())
            check_version(description, FORMAT_VERSION, f"The run {path}")
        graph = (path / GRAPH if path.is_dir() else path).read_bytes()
        inputs = set(OrtEngine(graph, threads=1).input_shapes)
    except InputError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise InputError(f"The locator {path} cannot be read: {error}") from error
    if inputs - {"state"} != {"view", "window", "frame"}:
        raise InputError(f"{path} is not a locator. Make one with `edge-tongue train locator`.")
    return graph
