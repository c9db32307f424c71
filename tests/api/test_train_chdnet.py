import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from typer.testing import CliRunner

import edge_tongue
from edge_tongue import InputError
from edge_tongue.cli import app
from edge_tongue.compiler.onnx_export import to_onnx
from edge_tongue.models.chdnet.kinds import CLASSIFIERS
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.runs.folder import load_run
from tests.cutouts import cutouts, write_cutouts

SMALL = {"maps": 2, "bits": 4}
COUNTS = {"a": 20, "b": 12, "c": 12}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_cutouts(tmp_path_factory.mktemp("cutouts"), COUNTS)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_every_classifier_learns_and_is_saved_with_no_pickle(classifier, classes, tmp_path):
    data = write_cutouts(tmp_path / "data", dict.fromkeys("abc"[:classes], 30))
    trained = edge_tongue.train_chdnet(data, tmp_path / "run", classifier=classifier, **SMALL)
    assert {file.suffix for file in trained.run.iterdir()} == {".json", ".safetensors", ".onnx"}
    assert edge_tongue.evaluate(trained.run, split="val").accuracy.value == trained.val_accuracy

    labels = np.arange(30) % classes
    first, again = (
        load_run(trained.run).outputs(cutouts(labels, seed=9))["probabilities"] for _ in range(2)
    )
    np.testing.assert_array_equal(first, again)
    assert np.mean(first.argmax(1) == labels) >= 0.7


def test_photos_are_located_and_set_on_black(run_of):
    run = load_run(run_of("chdnet"))
    crops = np.array(list(run.crops(run.split("test"))))
    assert crops.shape[1:] == (32, 32, 3)
    assert not crops[:, -1, [0, -1]].any() and crops[:, 16, 16].all()


def test_held_out_photos_play_no_part(data, tmp_path):
    copy = shutil.copytree(data, tmp_path / "data")
    before = edge_tongue.train_chdnet(copy, tmp_path / "before", **SMALL).run
    held_out = [e for e in load_run(before).examples if e.split != "train"]
    for example, crop in zip(held_out, cutouts([5] * len(held_out), seed=7), strict=True):
        Image.fromarray(crop).save(example.path)
    rows = [f"{e.path},{e.label},{e.split}" for e in load_run(before).examples]
    (table := tmp_path / "t.csv").write_text("\n".join(["image,label,split", *rows]))
    after = edge_tongue.train_chdnet(table, tmp_path / "after", **SMALL).run
    assert (before / "model.safetensors").read_bytes() == (after / "model.safetensors").read_bytes()


def test_export_refuses_a_classifier_that_no_graph_holds_before_any_work(tmp_path):
    data = write_cutouts(tmp_path / "data", COUNTS)
    run = edge_tongue.train_chdnet(data, tmp_path / "run", classifier="knn", **SMALL).run
    shutil.rmtree(data)
    with pytest.raises(InputError, match=r"for jetson: its classifier, knn, .* linear-svm or lda"):
        edge_tongue.export(run, target="jetson", out=tmp_path / "bundles" / "jetson")
    assert list(tmp_path.iterdir()) == [run]


def test_the_command_searches_a_grid(data, tmp_path):
    options = ["--maps", 2, "--bits", 4, "--no-multiscale", "--grid", "cost=0.5,2", "--json"]
    words = ["train", "chdnet", data, "--out", tmp_path / "run", *options]
    printed = json.loads(CliRunner().invoke(app, list(map(str, words))).stdout)
    run = load_run(tmp_path / "run")
    assert run.model.extractor.width == 2 * 16 * 16
    assert printed["chosen"] == {"cost": run.model.config.cost} != {"cost": 1}
    assert [trial["settings"]["cost"] for trial in run.training["trials"]] == [0.5, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classifier": "svm"}, "classifier must be one of linear-svm, .* not 'svm'"),
        ({"window": 4}, "window must be a positive odd number, not 4"),
        ({"bits": 4.5}, "bits must be a whole number"),
        ({"sigma": float("nan")}, "sigma must be a number"),
        ({"seed": 2**32}, "--seed must be"),
        ({"grid": {"delta": [1]}}, "There is no setting delta"),
        ({"grid": {"a": ["0", "one"]}}, "a must be a number from 0 to 1, not 'one'"),
        ({"grid": {"a": []}}, "has 0"),
        ({"grid": {"cost": range(1, 50), "sigma": range(1, 50)}}, "has 2,401"),
    ],
)
def test_bad_settings_are_refused_before_the_data_is_looked_for(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        edge_tongue.train_chdnet(tmp_path / "nowhere", tmp_path / "run", **options)


def test_the_graph_gives_pytorchs_label_on_every_gastritis_image(real_data, tmp_path):
    run = load_run(edge_tongue.train_chdnet(real_data / "gastritis", tmp_path / "run").run)
    crops = list(run.crops(run.examples))
    graph = to_onnx(run.model, {"crop": torch.tensor(crops[0][None])})
    expected, got = run.outputs(crops)["probabilities"], run_graph(graph, crops)["probabilities"]
    assert len(crops) == 315
    np.testing.assert_array_equal(got.argmax(1), expected.argmax(1))
    np.testing.assert_allclose(got, expected, atol=0.01)  # a sign on the threshold may flip
