"""Finds TensorRT, pycuda and a GPU, or says which is missing and how to get it."""

from __future__ import annotations

import logging
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from typing import Any, Iterator

from ...errors import InputError

log = logging.getLogger(__name__)

OLDEST = (8, 5)
_FIXES = {
    "tensorrt": (
        "On a Jetson it comes with JetPack: run `sudo apt install python3-libnvinfer`, and use the "
        "system's python3, or a virtual environment made with --system-site-packages. Elsewhere: "
        "pip install tensorrt"
    ),
    "pycuda.driver": "Run: PATH=/usr/local/cuda/bin:$PATH python3 -m pip install pycuda",
}
_DLA_LIBRARY = "libnvdla_compiler.so"
_DLA_FIX = (
    "TensorRT is installed, but this library of JetPack is not. On the board itself, not in a "
    "container, run `sudo apt install nvidia-l4t-dla-compiler && sudo ldconfig`. A container also "
    "needs --runtime nvidia, and an image for the board's own JetPack."
)


class NoTensorRT(InputError):
    """This machine cannot run a TensorRT engine."""


class Gpu:
    """The first CUDA device, and the two libraries that drive it."""

    def __init__(self, trt: Any, cuda: Any) -> None:
        self.trt, self.cuda = trt, cuda
        cuda.init()
        device = cuda.Device(0)
        self.name = f"TensorRT {trt.__version__} ({device.name()})"
        self.identity = [self.name, device.compute_capability(), cuda.get_driver_version()]
        """All of this machine that an engine is tied to."""
        # The primary context is the one that TensorRT, and PyTorch in the same process, use.
        self._context = device.retain_primary_context()

    @contextmanager
    def current(self) -> Iterator[None]:
        """Every call of either library goes inside this: a context is current for one thread."""
        self._context.push()
        try:
            yield
        except self.cuda.Error as error:
            raise InputError(
                f"{self.name} failed: {error}. If memory is short, close other programs."
            ) from error
        finally:
            self._context.pop()


@lru_cache(maxsize=None)
def open_gpu() -> Gpu:
    """One for the process. Raises ``NoTensorRT``."""
    trt = _import("tensorrt")
    if tuple(map(int, trt.__version__.split(".")[:2])) < OLDEST:
        raise NoTensorRT(
            f"TensorRT {trt.__version__} is too old: the bundle needs 8.5 or later, which is "
            "JetPack 5 or later. The first Nano and the TX2 stop at JetPack 4, and cannot run it."
        )
    cuda = _import("pycuda.driver")
    try:
        return Gpu(trt, cuda)
    except cuda.Error as error:
        raise NoTensorRT(
            f"No GPU can be used ({error}). On a Jetson, join the group `video`; in Docker, give "
            "--runtime nvidia."
        ) from error


@lru_cache(maxsize=None)
def logger(trt: Any) -> Any:
    """TensorRT keeps the first logger that it is given, so this one lives as long as the process.

    Its messages go to ``logging``, and never into the JSON on stdout.
    """

    kinds = trt.ILogger.Severity
    levels = {
        int(kinds.INTERNAL_ERROR): logging.ERROR,
        int(kinds.ERROR): logging.ERROR,
        int(kinds.WARNING): logging.WARNING,
    }

    class Forwarder(trt.ILogger):
        def log(self, severity: Any, message: str) -> None:
            log.log(levels.get(int(severity), logging.DEBUG), "TensorRT: %s", message)

    return Forwarder()


def _import(module: str) -> Any:
    try:
        return import_module(module)
    except (ImportError, OSError) as error:
        package = module.partition(".")[0]
        fix = _DLA_FIX if _DLA_LIBRARY in str(error) else _FIXES[module]
        raise NoTensorRT(f"{package} cannot be imported ({error}). {fix}") from error
