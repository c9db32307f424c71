"""What follows a first run: folds, mistakes, comparing runs and adding photos."""

import csv
import shutil
import stat
from dataclasses import replace

import pytest

import edge_tongue
from edge_tongue import InputError
from edge_tongue.data.synthetic.dataset import draw_dataset
from edge_tongue.models.rwa.config import RWAConfig
from edge_tongue.runs.folder import load_run, save_run
from edge_tongue.training import cross_validation
from tests.report.reading import Page

QUICK = {"backbone": "test_resnet", "size": 64, "from_scratch": True, "learning_rate": 5e-3}


def write_table(file, rows):
    file.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return file


@pytest.fixture(scope="module")
def noisy(drawn, tmp_path_factory):
    """A run whose table has three photos for each patient, and one wrong label."""
    folder, photos = tmp_path_factory.mktemp("noisy"), sorted(drawn.glob("train/*/*"))
    rows = [[photo, photo.parent.name, f"P{n // 3}"] for n, photo in enumerate(photos)]
    rows[0][1] = "Damp-heat"
    data = write_table(folder / "labels.csv", [["image", "label", "patient"], *rows])
    return edge_tongue.train_rwa(data, folder / "run", epochs=10, **QUICK), photos[0]


def test_a_small_test_split_gets_the_advice_to_use_folds(noisy):
    assert f"edge-tongue evaluate {noisy[0].run} --folds 5" in str(noisy[0])


def test_folds_resume_and_put_the_wrong_label_first(noisy, tmp_path, monkeypatch):
    (trained, mislabelled), fit, fitted = noisy, cross_validation.fit_run, []

    def fit_and_stop_once(model, examples, *others):
        fitted.append(examples)
        if len(fitted) == 2:
            raise KeyboardInterrupt
        return fit(model, examples, *others)

    monkeypatch.setattr(cross_validation, "fit_run", fit_and_stop_once)
    with pytest.raises(KeyboardInterrupt):
        edge_tongue.evaluate(trained.run, folds=2)
    result = edge_tongue.evaluate(trained.run, folds=2, mistakes=tmp_path / "wrong.csv")
    first, _, second = ({example.subject for example in examples} for examples in fitted)
    assert not first & second and len(first | second) == result.groups == 24
    assert result.photos == 72 and result.macro_f1.value > 0.7 and result.auc.value > 0.8
    assert result.subject_agreement.subjects == 24
    assert "Macro-F1" in Page(result.report).text

    rows = list(csv.DictReader(result.mistakes.read_text("utf-8-sig").splitlines()))
    assert list(rows[0]) == ["path", "task", "label", "predicted", "probability"]
    assert str(mislabelled) in [row["path"] for row in rows[:3]]
    assert rows == sorted(rows, key=lambda row: -float(row["probability"]))
    for private in (result.mistakes, result.mistakes.with_suffix(".html")):
        assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_runs_are_compared_on_photos_that_none_was_trained_on(
    noisy, run_of, bundle, drawn, command
):
    runs = [run_of("rwa"), noisy[0].run, bundle]
    compared = edge_tongue.compare(runs, drawn)
    first, second, _ = compared.tasks["label"]
    assert compared.photos == 18 and first.difference is None
    assert second.difference.value == pytest.approx(second.accuracy.value - first.accuracy.value)
    assert first.latency_ms > 0 and first.size_mb > 0 and first.changed_other_phone
    done = command("compare", *runs[:2], "--data", drawn / "val")
    assert done.returncode == 2 and "Each photo was used" in done.stderr


def test_unseen_scores_only_new_photos(run_of, drawn):
    result = edge_tongue.evaluate(run_of("rwa"), drawn, unseen=True, report=False, retakes=0)
    assert (result.photos, result.trained_on) == (18, 0)


def test_going_on_from_a_run_keeps_its_splits_and_learns_a_new_class(run_of, drawn, tmp_path):
    draw_dataset(tmp_path / "new", {"all": 30}, ["Yang-deficiency"], side=200)
    photos = [*drawn.glob("*/*/*"), *(tmp_path / "new").glob("*/*/*")]
    data = write_table(
        tmp_path / "more.csv", [["image", "label"], *([p, p.parent.name] for p in photos)]
    )
    trained = edge_tongue.train_rwa(
        data, tmp_path / "run", from_run=run_of("rwa"), epochs=6, learning_rate=5e-3
    )
    earlier, run = load_run(run_of("rwa")), load_run(trained.run)
    splits = {example.sha256: example.split for example in run.examples}
    assert all(splits[example.sha256] == example.split for example in earlier.examples)
    assert run.model.config.backbone == "test_resnet" and len(run.tasks[0].classes) == 4
    assert trained.val_accuracy > 0.8
    assert edge_tongue.compare([run_of("rwa"), trained.run]).photos == 18
    with pytest.raises(InputError, match="Leave out --size"):
        edge_tongue.train_rwa(data, tmp_path / "other", from_run=run_of("rwa"), size=96)


def test_only_given_options_reach_a_continued_run_even_at_their_defaults(command, monkeypatch):
    given = {}

    def train(*arguments, **options):
        given.update(options)
        raise InputError("Stopped.")

    monkeypatch.setattr(edge_tongue, "train", train)
    command("train", "rwa", "data", "--out", "run", "--camera", "any", "--seed", "0")
    settings = {name: given[name] for name in given.keys() & vars(RWAConfig()).keys()}
    assert settings == {"camera": "any", "seed": 0}
    earlier = RWAConfig.of(camera="fixed", seed=3, size=96)
    assert earlier.continued(**settings) == RWAConfig.of(size=96)


def test_runs_of_two_different_tasks_are_not_compared(run_of, tmp_path):
    for name in ("fissure", "toothmark"):
        run = load_run(run_of("rwa"))
        run.model.tasks = [replace(run.tasks[0], name=name)]
        (tmp_path / name).mkdir()
        save_run(run, tmp_path / name)
    with pytest.raises(InputError, match="no task in common"):
        edge_tongue.compare([tmp_path / "fissure", tmp_path / "toothmark"])


def test_missing_photos_stop_training_unless_they_are_to_be_skipped(drawn, tmp_path):
    photos = [shutil.copy(p, tmp_path / f"{n}.jpg") for n, p in enumerate(drawn.glob("train/*/*"))]
    rows = [[photo.name, "ab"[n % 2]] for n, photo in enumerate(photos)]
    data = write_table(tmp_path / "labels.csv", [["image", "label"], *rows, ["gone.jpg", "a"]])
    with pytest.raises(InputError, match="--skip-missing"):
        edge_tongue.train_chdnet(data, tmp_path / "run")
    trained = edge_tongue.train_chdnet(data, tmp_path / "run", skip_missing=True)
    assert len(trained.missing) == 1 and "gone.jpg" in trained.missing[0]
    assert len(load_run(trained.run).examples) == 72
