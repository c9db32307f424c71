"""What export puts into the bundles for apps."""

import json
import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.utils import extract_model
from onnxruntime.tools.mobile_helpers import usability_checker

import edge_tongue
from edge_tongue import InputError
from edge_tongue.compiler.targets import web_runtime
from edge_tongue.runs.folder import load_run, save_run
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.selftest import first_picture
from tests.kits.tools import program


def files_under(folder):
    return {f.relative_to(folder).as_posix(): f for f in folder.rglob("*") if f.is_file()}


@pytest.mark.parametrize("kit", ["android", "ios"])
def test_a_kit_holds_the_model_and_no_other_graph(kit, bundle):
    (model,) = (bundle / kit).rglob("*.onnx")
    copies = files_under(model.parent)
    assert {"stream.onnx", "model.json", "selftest/cases.json", "selftest/0.rgb"} <= copies.keys()
    assert all(file.read_bytes() == (bundle / name).read_bytes() for name, file in copies.items())


def test_model_json_says_what_the_graph_does(bundle):
    metadata = {
        p.key: json.loads(p.value) for p in onnx.load(bundle / "stream.onnx").metadata_props
    }
    assert json.loads((bundle / "model.json").read_bytes()) == {"file": "stream.onnx", **metadata}


def test_every_link_in_a_readme_leads_somewhere(bundle, oddly_named):
    for readme in [*bundle.rglob("README.md"), *oddly_named.bundle.rglob("README.md")]:
        for link in re.findall(r"\]\((?!https:)([^)]+)\)", readme.read_text("utf-8")):
            assert (readme.parent / link).is_file()


def test_no_file_names_this_machine(bundle, repacked, oddly_named, tmp_path_factory):
    homes = [tmp_path_factory.getbasetemp(), Path(edge_tongue.__file__).parents[1], "/tmp"]
    for folder in (repacked(bundle, "mobile", ort=True), oddly_named.bundle):
        assert edge_tongue.verify(folder).files == len(files_under(folder)) - 2  # the manifest's
        for name, file in files_under(folder).items():
            if not name.startswith(("packed/onnxruntime", "packed/ort_js")):  # not of our making
                assert not [home for home in homes if f"{home}/".encode() in file.read_bytes()], (
                    name
                )


def test_the_float_classifier_is_static(any_bundle):
    model = onnx.load(any_bundle / "reference/classifier.onnx")
    assert not [node for node in model.graph.node if "uantize" in node.op_type]
    size, shape = Bundle(any_bundle).manifest.preprocessing.size, model.graph.input[0].type
    assert [side.dim_value for side in shape.tensor_type.shape.dim] == [1, size, size, 3]


def test_the_runtimes_own_check_gives_the_network_to_an_accelerator(bundle, tmp_path):
    """The few nodes that compute ``sure`` and ``novelty`` are left out: CoreML lacks three."""
    model = tmp_path / "network.onnx"
    extract_model(bundle / "reference/classifier.onnx", model, ["crop"], ["probabilities"])
    assert usability_checker.analyze_model(model, logger=logging.getLogger(__name__))


@pytest.mark.parametrize("model", ["rwa", pytest.param("chdnet", marks=pytest.mark.slow)])
def test_the_ort_file_comes_on_request_and_gives_the_same_answer(model, export_of, repacked):
    folder = repacked(export_of(model, "mobile").bundle, "mobile", ort=True)
    image = {"image": first_picture(Bundle(folder))}
    onnx_way, ort_way = (
        OrtEngine((folder / f"model.{kind}").read_bytes()) for kind in ("onnx", "ort")
    )
    for name, expected in onnx_way.run(image).items():
        np.testing.assert_allclose(ort_way.run(image)[name], expected, atol=0.01)
    assert "state" in OrtEngine((folder / "stream.ort").read_bytes()).input_shapes
    assert "Softmax" in (folder / "model.operators.config").read_text()


def test_an_option_of_another_target_is_refused(run_of, tmp_path):
    with pytest.raises(InputError, match="no --ort"):
        edge_tongue.export(run_of("rwa"), target="web", ort=True, out=tmp_path / "bundle")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """onnxruntime-web, fetched into an empty cache. After that this machine has no npm."""
    program("npm")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    web_runtime.runtime_files()
    monkeypatch.setenv("PATH", "")
    return tmp_path / "cache" / "edge-tongue" / web_runtime.ARCHIVE


def test_the_web_runtime_comes_from_the_cache_or_a_file(archive, tmp_path):
    cached = web_runtime.runtime_files()
    assert cached["ort-wasm-simd-threaded.wasm"].startswith(b"\0asm")
    given = archive.rename(tmp_path / "given.tgz")
    assert web_runtime.runtime_files(given) == cached

    archive.write_bytes(given.read_bytes()[:-1])
    with pytest.raises(InputError, match="another file, or a damaged copy"):
        web_runtime.runtime_files(archive)
    with pytest.raises(InputError, match="npm is not installed"):
        web_runtime.runtime_files()


def test_with_no_web_runtime_export_stops_before_it_reads_a_photo(run_of, tmp_path, monkeypatch):
    program("npm")
    trained, run = load_run(run_of("rwa")), tmp_path / "run"
    missing = [replace(e, path=tmp_path / "missing.jpg") for e in trained.examples]
    run.mkdir()
    save_run(replace(trained, examples=missing), run)
    for name in ("XDG_CACHE_HOME", "npm_config_cache"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("npm_config_offline", "true")
    with pytest.raises(InputError, match=r"npm could not fetch it.*--web-runtime"):
        edge_tongue.export(run, target="web", out=tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()
