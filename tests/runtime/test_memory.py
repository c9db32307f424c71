"""A service keeps one ``Predictor`` for months."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import onnx
import pytest

from edge_tongue.compiler.target import Stages
from edge_tongue.compiler.whole.join import join
from edge_tongue.runtime.bundle import Bundle, checksum, manifest_checksum

CALLS = 10_000

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")


@pytest.fixture
def without_locator(bundle, tmp_path):
    """Locating is most of the time that a call takes."""
    folder, manifest = shutil.copytree(bundle, tmp_path / "bundle"), Bundle(bundle).manifest
    manifest = replace(manifest, preprocessing=replace(manifest.preprocessing, locate=False))
    classifier = onnx.load(folder / "classifier.onnx")
    model = join(Stages(None, {"int8": classifier}, None, None, None), manifest).SerializeToString()
    manifest.checksums["model.onnx"] = checksum(model)
    (folder / "model.onnx").write_bytes(model)
    (folder / "manifest.json").write_bytes(manifest.to_json().encode())
    (folder / "manifest.sha256").write_text(manifest_checksum(json.loads(manifest.to_json())))
    return folder


@pytest.mark.parametrize(
    "kind", ["without_locator", pytest.param("bundle", marks=pytest.mark.slow)]
)
def test_memory_is_flat_over_ten_thousand_calls(request, kind):
    script, folder = Path(__file__).with_name("many_calls.py"), request.getfixturevalue(kind)
    grown = json.loads(subprocess.check_output([sys.executable, script, folder, str(CALLS)]))
    assert {"ok", "poor_quality", "error"} <= grown["statuses"].keys()
    assert grown["kilobytes"] < 500  # 50 bytes a call
    assert grown["objects"] < CALLS / 20
