"""What earlier releases stored must open, whole, and answer as it did.

Each archive holds tiny runs and bundles as that release wrote them, a drawn tongue, and the
probabilities that the release gave for it. Add one before a format changes.

format-1 is from commit 5b12f2b (0.1.0). format-2 is from f0aa67e (0.2.0): its ``run`` is a student
with a locator, and ``photos`` holds the drawn photos of both its runs.
"""

import json

import pytest

import edge_tongue
from edge_tongue.data.example import Example
from edge_tongue.runs.folder import load_run


def expected(folder, name):
    stored = json.loads((folder / "probabilities.json").read_text())
    return pytest.approx(stored.get(name, stored), abs=1e-4)


@pytest.mark.parametrize(
    ("version", "name", "photos", "epochs"),
    [(1, "run", 42, 25), (2, "run", 60, 2), (2, "chdnet-run", 60, 0)],
)
def test_a_run_opens_whole(released, version, name, photos, epochs):
    folder = released(version)
    run = load_run(folder / name)
    (given,) = run.predict(run.crops([Example(folder / "drawn.png")])).probabilities
    assert dict(zip(run.tasks[0].classes, given, strict=True)) == expected(folder, name)
    assert (len(run.examples), len(run.training.get("history", []))) == (photos, epochs)
    assert bool(run.teacher) == ((version, name) == (2, "run"))


@pytest.mark.parametrize(("version", "name"), [(1, "bundle"), (2, "bundle"), (2, "jetson-bundle")])
def test_a_bundle_verifies_and_answers(released, cli, version, name):
    folder = released(version)
    assert cli("verify", folder / name).returncode == 0
    answer = edge_tongue.Predictor(folder / name).predict(folder / "drawn.png")
    assert answer.probabilities == expected(folder, name)


@pytest.mark.parametrize("version", [1, 2])
def test_a_bundle_has_no_sure_and_says_how_to_get_a_stream(released, version):
    folder = released(version)
    predictor = edge_tongue.Predictor(folder / "bundle")
    answer = predictor.predict(folder / "drawn.png")
    assert answer.sure is None and [task.sure for task in answer.tasks.values()] == [None]
    with pytest.raises(edge_tongue.InputError, match="Export it again"):
        predictor.stream()


@pytest.mark.parametrize("name", ["run", "chdnet-run"])
def test_a_run_gets_sure_at_export_and_keeps_its_probabilities(released, name):
    folder = released(2)
    options = {"target": "mobile", "precision": "fp32", "data": folder / "photos"}
    bundle = edge_tongue.export(folder / name, out=folder / "new", **options).bundle
    predictor = edge_tongue.Predictor(bundle)
    answer = predictor.predict(folder / "drawn.png")
    assert answer.sure in (True, False) and predictor.manifest.sure_for == "any"
    # The graph's crop is a level or two from Pillow's, which flips some of CHDNet's bits.
    assert answer.probabilities == pytest.approx(expected(folder, name).expected, abs=0.05)
