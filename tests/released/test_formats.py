"""What earlier releases stored must open, whole, and answer as it did.

Each archive holds a tiny RWA's run and mobile bundle as that release wrote them, a drawn tongue,
and the probabilities that the release gave for it. Add one before a format changes.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import edge_tongue
from edge_tongue.training.run import Run


@pytest.fixture(params=["format-1"])
def stored(request, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path, json.loads((tmp_path / "probabilities.json").read_text())


def test_the_run_opens_whole(stored):
    folder, expected = stored
    run = Run.load(folder / "run")
    (given,) = run.probabilities([np.asarray(Image.open(folder / "drawn.png"))])
    assert dict(zip(run.matrix.classes, given, strict=True)) == pytest.approx(expected, abs=1e-4)
    assert (len(run.examples), len(run.training["history"])) == (42, 25)


def test_the_bundle_verifies_and_answers(stored, cli):
    folder, expected = stored
    assert cli("verify", folder / "bundle").returncode == 0
    answer = edge_tongue.Predictor(folder / "bundle").predict(folder / "drawn.png")
    assert answer.probabilities == pytest.approx(expected, abs=1e-4)
