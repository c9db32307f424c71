"""Every TensorRT name and signature that the product uses, against NVIDIA's real bindings."""

import ast
import enum
import json
import os
import subprocess
from functools import cache
from pathlib import Path

import pytest

import edge_tongue
from edge_tongue.assets import RUNTIME
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import open_engine
from edge_tongue.runtime.engines.trt.builder import build_plan, settings_for
from edge_tongue.runtime.engines.trt.gpu import open_gpu
from edge_tongue.runtime.errors import CheckFailed
from tests.jetson.install_tools import BINDINGS, PYTHON38

# By the type that a signature declares, that of the argument which it takes.
ALIASES = {"buffer": "bytes", "Buffer": "bytes", "SupportsInt": "int"}


@cache
def real_api(folder):
    script = Path(__file__).with_name("describe_bindings.py")
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    return json.loads(subprocess.check_output([PYTHON38, script], env=environment))


def exercise(trt, bundle):
    """Take the product down every path on which it calls TensorRT."""
    edge_tongue.build(bundle)
    open_engine(Bundle(bundle), "locate").gpu_ms()
    with open_gpu().current(), pytest.raises(CheckFailed, match="not an ONNX model"):
        build_plan(trt, b"junk", settings_for(trt, "fp32"))
    return trt.uses


def allowed(api, owner, member, how):
    found = api[owner]["members"].get(member)
    if found is None or isinstance(how, str):
        return found is not None and {"get": "settable" in found, "set": found.get("settable")}[how]
    for parameters in found.get("signatures", []):
        declared = [kind.replace("::", ".").rpartition(".")[2] for kind, _ in parameters]
        optional = all(default for _, default in parameters[len(how) :])
        if optional and tuple(ALIASES.get(kind, kind) for kind in declared[: len(how)]) == how:
            return True
    return False


def attributes_in_source():
    files = (RUNTIME / "engines/trt").glob("*.py")
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text())))
    return [node for node in nodes if isinstance(node, ast.Attribute)]


@pytest.mark.parametrize("version", BINDINGS)
def test_every_call_fits_the_real_bindings(tool, stand_in, jetson, version):
    api, trt = real_api(tool(f"tensorrt-{version}")), stand_in(version)
    uses = exercise(trt, jetson)
    assert len(uses) > 25
    assert [use for use in uses if not allowed(api, *use)] == []

    # The product can have used no name that the stand-in has not.
    names = {n.attr for n in attributes_in_source() if ast.unparse(n.value) == "trt"}
    assert len(names) > 10 and names - {"TacticSource", "PreviewFeature"} <= api.keys()
    for name, value in vars(trt).items():
        if isinstance(value, enum.EnumType):
            assert set(value.__members__) <= set(api[name]["values"])
    for real, ours in [
        (api["NetworkDefinitionCreationFlag"], trt.NetworkDefinitionCreationFlag),
        (api["ILogger"]["members"]["Severity"], trt.ILogger.Severity),
    ]:
        assert ours.__members__.items() <= real["values"].items()
    assert allowed(api, "ILogger", "log", ("Severity", "str"))
    # The product asks these two questions of the bindings, and the stand-in answers as they do.
    typed = "STRONGLY_TYPED" in api["NetworkDefinitionCreationFlag"]["values"]
    assert typed == (settings_for(trt, "fp32").network == "STRONGLY_TYPED")
    newer = "device_memory_size_v2"
    assert (newer in api["ICudaEngine"]["members"]) == (("ICudaEngine", newer, "get") in uses)


def test_no_call_in_the_source_escapes_that_check(tool, stand_in, jetson):
    uses = exercise(stand_in("8.6"), jetson) | exercise(stand_in("10.3"), jetson)
    api = real_api(tool("tensorrt-10.3"))
    members = {member for owner, _, _ in uses for member in api[owner]["members"]}
    in_source = {node.attr for node in attributes_in_source()}
    checked = {member for _, member, _ in uses} | {"Severity", "INTERNAL_ERROR", "ERROR", "WARNING"}
    of_other_objects = {"engine", "file", "log", "shape"}
    assert in_source & members <= checked | of_other_objects


def test_the_check_refuses_what_tensorrt_has_not(tool):
    api = real_api(tool("tensorrt-11.4"))
    assert allowed(api, "IExecutionContext", "execute_async_v3", ("int",))
    assert not allowed(api, "IExecutionContext", "execute_async_v2", ("list", "int"))
    assert not allowed(api, "IExecutionContext", "set_tensor_address", ("int", "str"))
    assert not allowed(api, "IBuilderConfig", "set_timing_cache", ("ITimingCache",))
    assert not allowed(api, "ICudaEngine", "num_io_tensors", "set")
    assert not allowed(api, "ILayer", "precision", "set")
