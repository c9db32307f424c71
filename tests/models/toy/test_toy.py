"""A new model takes one file and one line of the registry, as docs/architecture.md says."""

import pytest

import edge_tongue
from edge_tongue.models.registry import MODELS, Entry
from edge_tongue.training.checkpoint import Checkpoints
from tests.models.toy.model import ToyConfig


def test_a_third_model_trains_resumes_exports_and_predicts(
    drawn, photo, tmp_path, monkeypatch, caplog
):
    monkeypatch.setitem(MODELS, "toy", Entry(ToyConfig, "tests.models.toy.model:Toy"))
    caplog.set_level("INFO", "edge_tongue")
    options, save = {"size": 64, "grid": 2, "epochs": 8, "learning_rate": 0.05}, Checkpoints.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "save", save_and_stop)
        edge_tongue.train("toy", drawn, tmp_path / "run", **options)
    trained = edge_tongue.train("toy", drawn, tmp_path / "run", **options)
    assert "Resuming after epoch 1" in caplog.text and trained.val_accuracy > 0.8

    exported = edge_tongue.export(trained.run, target="mobile", out=tmp_path / "bundle")
    predictor = edge_tongue.Predictor(exported.bundle)
    assert (predictor.manifest.model, predictor.predict(photo).label) == ("toy", "Damp-heat")
