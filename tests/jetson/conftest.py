import importlib
import os
import sys
from pathlib import Path

import pytest

from edge_tongue.runtime.engines.trt.gpu import open_gpu
from tests.jetson.install_tools import TOOLS, installed

STAND_IN = Path(__file__).parent / "stand_in"
_MODULES = ("tensorrt", "pycuda", "pycuda.driver", "compute", "cv2")


def lacking(reason):
    """CI must not pass by leaving a check out."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def tool():
    """``tool(name)`` is a folder that install_tools.py made."""

    def find(name):
        if not installed(name):
            lacking(f"{name} is not installed. Run: python tests/jetson/install_tools.py")
        return TOOLS / name

    return find


@pytest.fixture(scope="session")
def rtx():
    try:
        return importlib.import_module("tensorrt_rtx")
    except ImportError:
        lacking("tensorrt-rtx is not installed. It is in the dev extra, for Linux on x86-64.")


@pytest.fixture(scope="session")
def jetson(export_of):
    return export_of("rwa", "jetson").bundle


@pytest.fixture(autouse=True)
def engine_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "edge-tongue" / "engines"


@pytest.fixture
def stand_in(jetson, monkeypatch):
    """``stand_in(version)`` gives this process, and those it starts, a new GPU and TensorRT.

    It asks for ``jetson`` so that the shared bundle is exported first, with no stand-in about.
    """

    def forget():
        open_gpu.cache_clear()
        for name in _MODULES:
            sys.modules.pop(name, None)

    def install(version="10.3"):
        forget()
        monkeypatch.setenv("STAND_IN_TENSORRT", version)
        return importlib.import_module("tensorrt")

    for name in _MODULES:  # the real ones, if this machine has them, are put back afterwards
        monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.syspath_prepend(STAND_IN)
    monkeypatch.setenv("PYTHONPATH", str(STAND_IN))
    yield install
    forget()
