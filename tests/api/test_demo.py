import importlib

import edge_tongue
from tests.conftest import SMALL_RWA


def test_the_demo_goes_through_every_step(command, tmp_path, monkeypatch):
    """With a small network and few pictures. test_wheel.py runs it at its own size."""
    demo = importlib.import_module("edge_tongue.api.demo")
    small = SMALL_RWA | {"epochs": 4}
    monkeypatch.setattr(demo, "_PER_CLASS", {"train": 10, "val": 4, "test": 2})
    monkeypatch.setattr(
        demo, "train_rwa", lambda *paths, **_: edge_tongue.train_rwa(*paths, **small)
    )
    done = command("demo", "--out", tmp_path / "demo")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("synthetic-demo-000.jpg") == 9
    assert "The model knows no real ones." in done.stdout
    assert command("verify", tmp_path / "demo" / "bundle").returncode == 0
