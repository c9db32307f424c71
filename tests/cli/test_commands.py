import csv
import json
import os
import shutil
import subprocess
import sys

import pytest

KEYS = {"path", "status", "label", "probabilities", "attributes", "box", "message"}


def python(script, *arguments, **options):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def in_base_install(*arguments):
    script = """
import sys
from edge_tongue.cli import _TRAIN_EXTRA, main
sys.modules.update(dict.fromkeys(_TRAIN_EXTRA))
main()
"""
    return python(script, *arguments)


def test_one_bad_photo_does_not_stop_a_batch(cli, bundle, photo, tmp_path):
    (tmp_path / "torn.jpg").write_bytes(photo.read_bytes()[:900])
    photos = [tmp_path / "torn.jpg", photo, tmp_path / "missing.jpg"]
    done = cli("predict", bundle, *photos, "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 2
    assert [line["path"] for line in lines] == list(map(str, photos))
    assert [line["status"] for line in lines] == ["error", "ok", "error"]
    assert all(line.keys() >= KEYS for line in lines)
    assert "torn.jpg" in lines[0]["message"] and "missing.jpg" in lines[2]["message"]


def test_names_stay_text_in_the_csv(cli, bundle, photo, tmp_path):
    shutil.copy(photo, tmp_path / "=1+舌.JPG")
    assert cli("predict", bundle, "=1+舌.JPG", "--csv", "out.csv", cwd=tmp_path).returncode == 0
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["path"], row["label"]) == ("'=1+舌.JPG", "Damp-heat")
    assert float(row["probability:Damp-heat"]) > 0.5


def test_the_csv_does_not_replace_a_label_table(cli, bundle, photo, tmp_path):
    (tmp_path / "labels.csv").write_text("image,label\n")
    assert cli("predict", bundle, photo, "--csv", tmp_path / "labels.csv").returncode == 2
    assert (tmp_path / "labels.csv").read_text() == "image,label\n"


@pytest.mark.parametrize(
    "command",
    ["verify {b}", "predict {b} {p}", "evaluate {b} {d}", "benchmark {b} {d} --runs 3"],
)
def test_all_but_training_and_export_work_in_the_base_install(command, bundle, photo, drawn):
    done = in_base_install(
        *(w.format(b=bundle, p=photo, d=drawn) for w in command.split()), "--json"
    )
    assert done.returncode == 0, done.stderr
    assert "synthetic demo" in json.loads(done.stdout).values()


def test_a_missing_extra_gets_the_install_line():
    done = in_base_install("export", "run", "--target", "mobile")
    assert done.returncode == 2
    assert done.stderr.endswith('pip install "edge-tongue[train]"\n')


def test_help_loads_nothing_heavy():
    done = python("import sys, edge_tongue.cli; print(*sys.modules)")
    assert "typer" in done.stdout.split()
    assert not {"numpy", "PIL", "onnxruntime", "torch", "rich"} & set(done.stdout.split())


def test_telemetry_is_off_before_the_runtime_loads():
    script = """
import os, sys, edge_tongue
print(os.environ["ORT_DISABLE_TELEMETRY"], "onnxruntime" in sys.modules)
"""
    clean = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert python(script, env=clean).stdout.split() == ["1", "False"]


@pytest.mark.parametrize(
    "command",
    ["predict nowhere {p}", "verify nowhere", "evaluate {b} nowhere", "benchmark {b} nowhere"],
)
def test_a_missing_file_gets_one_message(command, cli, bundle, photo):
    done = cli(*(word.format(b=bundle, p=photo) for word in command.split()))
    assert (done.returncode, done.stdout) == (2, "")
    assert "nowhere" in done.stderr and len(done.stderr.splitlines()) == 1


def test_an_unknown_label_is_named(cli, bundle, drawn, tmp_path):
    shutil.copytree(drawn / "test", tmp_path / "data")
    (tmp_path / "data/Damp-heat").rename(tmp_path / "data/Mystery")
    done = cli("evaluate", bundle, tmp_path / "data")
    assert done.returncode == 2 and "Mystery" in done.stderr


def test_evaluate_counts_an_unreadable_photo_as_wrong(cli, bundle, drawn, tmp_path):
    shutil.copytree(drawn / "test", tmp_path / "data")
    (tmp_path / "data/Damp-heat/torn.jpg").write_bytes(b"torn")
    done = cli("evaluate", bundle, tmp_path / "data", "--json")
    assert done.returncode == 2 and "torn.jpg" in done.stderr
    assert json.loads(done.stdout)["refused_share"] == pytest.approx(1 / 19)
