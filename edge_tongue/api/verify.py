"""Checks that a bundle works on this machine."""

from os import PathLike

from edge_tongue.assets import model_folder
from edge_tongue.runtime.tools import build as engines
from edge_tongue.runtime.tools import verify as checks


def verify(bundle: str | PathLike[str], engine: str = "auto") -> checks.Verified:
    """Check a bundle's files against their checksums, and run its self-test.

    Raises ``CheckFailed``, naming the file or the test vector, if either fails.

    Args:
        bundle: A folder that ``export`` wrote, or ``signs``.
        engine: ``auto``, ``tensorrt`` or ``onnxruntime``.
    """
    return checks.verify(model_folder(bundle), engine)


def build(bundle: str | PathLike[str]) -> engines.Built:
    """Build and test a Jetson bundle's TensorRT engines, on this machine's GPU.

    Args:
        bundle: A folder that ``export`` wrote for ``jetson``.
    """
    return engines.build(model_folder(bundle))
