import json
import os
import shutil
from pathlib import Path

import pytest
import safetensors.torch
import timm
import torch
from PIL import Image

import edge_tongue
from edge_tongue import InputError
from edge_tongue.data.cache import crops as cache
from edge_tongue.models.rwa.backbone import create_backbone
from edge_tongue.runs.folder import load_run
from edge_tongue.runs.search import newest_run
from edge_tongue.training.calibration import fit_temperature
from edge_tongue.training.recipes import RECIPES

QUICK = {"backbone": "test_resnet", "size": 64, "from_scratch": True, "epochs": 2, "locate": False}


def weights(data, out, **options):
    edge_tongue.train_rwa(data, out, **QUICK | options)
    return (out / "model.safetensors").read_bytes()


def test_it_learns_and_keeps_the_best_epoch(run_of):
    run = load_run(run_of("rwa"))
    history = run.training["history"]
    best = history[run.training["best_epoch"] - 1]
    assert best["val_loss"] == min(epoch["val_loss"] for epoch in history)
    assert edge_tongue.evaluate(run_of("rwa"), retakes=0).accuracy.value > 0.85


def test_the_seed_fixes_the_weights(drawn, tmp_path):
    first = weights(drawn, tmp_path / "a")
    assert weights(drawn, tmp_path / "b") == first
    assert weights(drawn, tmp_path / "c", seed=1) != first


def test_photos_are_cropped_once_and_the_test_split_never(drawn, tmp_path, monkeypatch, cold_cache):
    opened, cut_out = [], cache.cut_out
    monkeypatch.setattr(cache, "cut_out", lambda p, *rest: opened.append(p) or cut_out(p, *rest))
    weights(drawn, tmp_path / "run")
    assert {p.parts[-3] for p in opened if isinstance(p, Path)} == {"train", "val"}
    opened.clear()
    weights(drawn, tmp_path / "again")
    assert not opened


def test_the_papers_recipe_and_a_plain_head(drawn, tmp_path):
    weights(drawn, tmp_path / "run", recipe="paper", attribute_head=False)
    run = load_run(tmp_path / "run")
    assert (run.training["learning_rate"], run.training["batch_size"]) == (0.1, 64)
    assert run.tasks[0].attributes == []
    schedule = [RECIPES["paper"].schedule(72).decay(epoch / 300) for epoch in (0, 49, 50, 100, 299)]
    assert schedule == pytest.approx([1, 1, 0.1, 0.01, 1e-5])


def test_the_temperature_is_recovered():
    torch.manual_seed(0)
    logits = torch.randn(4000, 5) / 2
    labels = torch.distributions.Categorical(logits=logits / 0.25).sample()
    assert fit_temperature(logits, labels)[0] == pytest.approx(0.25, rel=0.1)


def test_a_small_perfect_split_does_not_give_certainty():
    temperature, _ = fit_temperature(torch.eye(3), torch.arange(3))
    assert (torch.eye(3) / temperature).softmax(1).max() < 0.9


def test_a_weights_file_is_used(tmp_path):
    source = timm.create_model("test_resnet")
    safetensors.torch.save_file(source.state_dict(), tmp_path / "w.safetensors")
    backbone = create_backbone("test_resnet", True, tmp_path / "w.safetensors")
    assert torch.equal(backbone.conv1[0].weight, source.conv1[0].weight)
    with pytest.raises(InputError, match=r"w\.safetensors does not hold timm weights for resnet18"):
        create_backbone("resnet18", True, tmp_path / "w.safetensors")


def test_another_networks_weights_are_not_silently_skipped(tmp_path):
    safetensors.torch.save_file({"other": torch.ones(1)}, tmp_path / "w.safetensors")
    with pytest.raises(InputError, match="does not hold timm weights"):
        create_backbone("mobilenetv3_small_050", True, tmp_path / "w.safetensors")


def test_offline_the_error_gives_both_ways_out(cli, drawn, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    done = cli("train", "rwa", drawn, "--out", tmp_path / "run", env=offline)
    assert done.returncode == 2
    assert "--weights FILE" in done.stderr and "--from-scratch" in done.stderr
    assert not list(tmp_path.glob("*run*"))


@pytest.mark.parametrize("split", ["train", "test"])
def test_an_unreadable_photo_is_named_before_training(split, drawn, tmp_path):
    data = shutil.copytree(drawn, tmp_path / "data")
    (data / split / "Gentleness/torn.jpg").write_bytes(b"\xff\xd8\xff\xe0 and no more")
    with pytest.raises(InputError, match=r"torn\.jpg"):
        weights(data, tmp_path / "run")


def test_a_photo_with_no_tongue_is_listed_and_left_out(drawn, tmp_path, caplog):
    data = shutil.copytree(drawn, tmp_path / "data")
    Image.new("RGB", (200, 200), (60, 140, 70)).save(data / "train/Gentleness/lawn.png")
    weights(data, tmp_path / "run", locate=True, epochs=1)
    left_out = load_run(tmp_path / "run").training["left_out"]
    assert [(p["path"][-8:], p["status"]) for p in left_out] == [("lawn.png", "no_tongue")]
    assert "lawn.png" in caplog.text


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ({"size": 100}, "--size"),
        ({"epochs": 0}, "--epochs"),
        ({"recipe": "best"}, "default, paper"),
        ({"backbone": "resnet19"}, "resnet19"),
        ({"backbone": "vit_tiny_patch16_224"}, "vit_tiny"),
        ({"backbone": "swin_tiny_patch4_window7_224"}, "takes only --size 224"),
        ({"wavelet": "mexh"}, "mexh"),
        ({"device": "cuda:99"}, "cuda:99"),
    ],
)
def test_bad_options_are_named(option, named, drawn, tmp_path):
    with pytest.raises(InputError, match=named):
        weights(drawn, tmp_path / "run", **option)


@pytest.mark.parametrize("name", ["run.json", "model.safetensors", "data.json", "locator.onnx"])
def test_a_damaged_run_names_the_file(name, run_of, tmp_path):
    run = shutil.copytree(run_of("rwa"), tmp_path / "run")
    (run / name).write_bytes((run / name).read_bytes()[:200])
    with pytest.raises(InputError, match=f"damaged: {name}"):
        load_run(run)


def test_a_newer_run_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        load_run(tmp_path)


def test_the_newest_whole_run_is_the_default(tmp_path):
    for age, name in enumerate(["z", "a", ".b.partial-0"]):
        (tmp_path / name).mkdir()
        (tmp_path / name / "run.json").touch()
        os.utime(tmp_path / name / "run.json", (age, age))
    assert newest_run(tmp_path) == tmp_path / "a"


def test_weights_that_were_downloaded_once_need_no_network(tmp_path, monkeypatch):
    repository = tmp_path / "models--timm--test_resnet.r160_in1k"
    (snapshot := repository / "snapshots" / "abc").mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("abc")
    saved = timm.create_model("test_resnet").state_dict()
    safetensors.torch.save_file(saved, snapshot / "model.safetensors")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: pytest.fail("The hub was asked."))
    loaded = create_backbone("test_resnet", True).state_dict()
    assert all(torch.equal(weight, saved[name]) for name, weight in loaded.items())
