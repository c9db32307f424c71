"""Two CPU processes on loopback, under the real torchrun."""

import json
import os
import subprocess
import sys

import edge_tongue
from edge_tongue.runs.folder import load_run

# Each process has a folder of its own, as on machines that share no disk.
PROGRAM = """
import json, os, shutil, sys
import torch
import edge_tongue
from edge_tongue.training.checkpoint import Checkpoints
from edge_tongue.training.supervised import Supervised

os.mkdir(os.environ["RANK"]), os.chdir(os.environ["RANK"])
options = dict(backbone="test_resnet", size=64, from_scratch=True, epochs=4, locate=False)
save, batch, seen, sums = Checkpoints.save, Supervised.batch, [], []

def saving(self, file, progress):
    save(self, file, progress)
    sums.append(sum(p.sum().item() for p in progress.modules["objective"].parameters()))
    if len(sums) == 2:
        raise KeyboardInterrupt

Checkpoints.save = saving
Supervised.batch = lambda self, i, *rest: seen.append(i.tolist()) or batch(self, i, *rest)
try:
    edge_tongue.train_rwa(sys.argv[1], "resumed", **options)
except KeyboardInterrupt:
    edge_tongue.train_rwa(sys.argv[1], "resumed", **options)
edge_tongue.train_rwa(sys.argv[1], "unbroken", **options)
shutil.copytree(sys.argv[1], "data")
os.remove(f"data/train/Damp-heat/synthetic-demo-00{os.environ['RANK']}.jpg")
try:
    edge_tongue.train_rwa("data", "unlike", **options)
except edge_tongue.InputError as error:
    shutil.rmtree("data")
    record = {"seen": sum(seen[:5], []), "sums": sums, "error": str(error)}
    json.dump(record, open("record.json", "w"))
"""


def torchrun(*arguments, cwd):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    device = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    done = subprocess.run(
        [*launch, *loopback, *arguments],
        cwd=cwd,
        env=os.environ | device | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done


def test_the_command_trains_one_model_and_speaks_once(drawn, tmp_path):
    options = ["--backbone=test_resnet", "--size=64", "--from-scratch", "--learning-rate=5e-3"]
    command = ["-m", "edge_tongue", "train", "rwa", drawn, "--out=run", "--epochs=20", "--json"]
    done = torchrun(*command, *options, cwd=tmp_path)
    assert json.loads(done.stdout)["run"] == "run"
    assert done.stderr.count("Epoch 20/20") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["run"]
    assert load_run(tmp_path / "run").training["processes"] == 2
    assert edge_tongue.evaluate(tmp_path / "run", retakes=0).accuracy.value > 0.8


def test_processes_share_the_photos_agree_on_the_weights_and_resume(drawn, tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    torchrun("program.py", drawn, cwd=tmp_path)
    first, second = (json.loads((tmp_path / rank / "record.json").read_text()) for rank in "01")
    assert sorted(first["seen"] + second["seen"]) == list(range(72))
    assert first["sums"] == second["sums"]
    assert first["error"] == second["error"] and "differ in their photos" in first["error"]
    assert len(first["sums"]) == 8  # no epoch was done twice
    resumed, unbroken = (tmp_path / "0" / n / "model.safetensors" for n in ("resumed", "unbroken"))
    assert resumed.read_bytes() == unbroken.read_bytes()
    assert [path.name for path in (tmp_path / "1").iterdir()] == ["record.json"]
