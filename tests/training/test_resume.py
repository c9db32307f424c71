import errno
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from PIL import Image, ImageOps

import edge_tongue
from edge_tongue import InputError
from edge_tongue.runs.folder import load_run
from edge_tongue.runs.search import newest_run
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.distributed import join_processes

QUICK = {"backbone": "test_resnet", "size": 64, "from_scratch": True, "epochs": 4, "locate": False}
OPTIONS = ["--backbone=test_resnet", "--size=64", "--from-scratch", "--no-locate"]


def weights(run):
    return (run / "model.safetensors").read_bytes()


@pytest.fixture
def stopped(monkeypatch):
    """Trains until two epochs are saved, as if Ctrl-C came then."""
    save = Checkpoints.save

    def save_and_stop(self, file, progress):
        save(self, file, progress)
        if len(progress.history) == 2:
            raise KeyboardInterrupt

    def train(data, out, **options):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Checkpoints, "save", save_and_stop)
            edge_tongue.train_rwa(data, out, **QUICK | options)

    return train


@pytest.mark.parametrize("options", [{}, {"recipe": "paper"}])
def test_a_resumed_run_ends_with_the_same_weights(options, stopped, drawn, tmp_path, caplog):
    caplog.set_level("INFO", "edge_tongue")
    stopped(drawn, tmp_path / "run", **options)
    with pytest.raises(InputError, match="no run"):
        newest_run(tmp_path)
    for name in ("run", "unbroken"):
        edge_tongue.train_rwa(drawn, tmp_path / name, **QUICK | options)
    assert caplog.text.count("Resuming after epoch 2") == 1
    assert weights(tmp_path / "run") == weights(tmp_path / "unbroken")
    assert len(load_run(tmp_path / "run").training["history"]) == 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run", "unbroken"]


@pytest.mark.parametrize("change", ["photo", "label", "rate"])
def test_changed_work_starts_afresh(change, stopped, drawn, tmp_path, caplog):
    caplog.set_level("INFO", "edge_tongue")
    data = shutil.copytree(drawn, tmp_path / "data")
    stopped(data, tmp_path / "run")
    photo = max((data / "train/Damp-heat").iterdir())
    if change == "photo":
        ImageOps.flip(Image.open(photo)).save(photo)
    if change == "label":
        photo.rename(data / "train/Gentleness/0.jpg")
    rate = {"learning_rate": 1e-3} if change == "rate" else {}
    edge_tongue.train_rwa(data, tmp_path / "run", **QUICK | rate)
    assert "Resuming" not in caplog.text


@pytest.mark.parametrize(("failing", "resumed"), [(3, 2), (5, 4)], ids=["epoch", "run"])
def test_a_full_disk_loses_nothing(failing, resumed, drawn, tmp_path, monkeypatch, caplog):
    caplog.set_level("INFO", "edge_tongue")
    write, written = Path.write_bytes, []

    def fill(file, content):
        written.extend([file] * ("safetensors" in file.name))
        if len(written) < failing:
            return write(file, content)
        write(file, content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises((InputError, OSError), match="No space"):
        patch.setattr(Path, "write_bytes", fill)
        edge_tongue.train_rwa(drawn, tmp_path / "run", **QUICK)
    assert not (tmp_path / "run").exists()
    for name in ("run", "unbroken"):
        edge_tongue.train_rwa(drawn, tmp_path / name, **QUICK)
    assert f"Resuming after epoch {resumed}" in caplog.text
    assert weights(tmp_path / "run") == weights(tmp_path / "unbroken")


def test_the_command_outlives_ctrl_c_and_kill(cli, drawn, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    arguments = ["train", "rwa", drawn, "--out", tmp_path / "run", "--epochs=8", *OPTIONS]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    for number, status in (signal.SIGINT, 130), (signal.SIGKILL, -9):
        command = [sys.executable, "-m", "edge_tongue", *arguments]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as child:
            assert any(line.startswith("Epoch") for line in child.stderr)
            child.send_signal(number)
            assert "Traceback" not in child.stderr.read()
        assert child.returncode == status
        assert not (tmp_path / "run").exists()
    assert "Resuming after epoch" in cli(*arguments).stderr
    edge_tongue.train_rwa(drawn, tmp_path / "unbroken", **QUICK | {"epochs": 8})
    assert weights(tmp_path / "run") == weights(tmp_path / "unbroken")


def test_a_command_that_finishes_does_not_stop_one_that_is_saving(tmp_path, monkeypatch):
    quick, slow = (Checkpoints(tmp_path / "run", join_processes("cpu")) for _ in range(2))
    slow.keep(file := slow.file_for("settings", []), b"epoch 1")
    write = Path.write_bytes

    def overtaken(aside, content):
        write(aside, content)
        monkeypatch.setattr(Path, "write_bytes", write)
        quick.discard()

    monkeypatch.setattr(Path, "write_bytes", overtaken)
    slow.keep(file, b"epoch 2")
    assert file.read_bytes() == b"epoch 2"
