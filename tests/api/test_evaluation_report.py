import errno
import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import edge_tongue
from edge_tongue import InputError
from edge_tongue.runs.folder import load_run, save_run
from edge_tongue.runtime.task import Task
from tests.report.reading import Page

AWKWARD = '<b>&"$x$湿热' + " and so on" * 8


@pytest.fixture
def run(run_naming):
    return run_naming("Damp-heat")


@pytest.fixture
def own_bundle(bundle, tmp_path):
    return shutil.copytree(bundle, tmp_path / "bundles" / "mobile")


@pytest.fixture
def single(photo, tmp_path):
    """A table of one photo."""
    (tmp_path / "one.csv").write_text(f"image,label\n{photo},Damp-heat\n")
    return tmp_path / "one.csv"


def test_a_run_gets_the_whole_report_unasked(run_naming):
    folder = run_naming(AWKWARD)
    result = edge_tongue.evaluate(folder)
    assert result.report == folder / "report-test.html"
    page = Page(result.report)
    for words in (
        *("Held out", "Majority baseline", "not separate findings", "Learning curves"),
        f"{result.per_class[AWKWARD].recall}",
        f"calibration error is {result.reliability.error:.1%}",
        f"epoch {load_run(folder).training['best_epoch']}, whose weights were kept",
    ):
        assert words in page.text
    assert AWKWARD in page.text and "b" not in page.tags
    assert len(page.images) == 5  # ROC, reliability and three learning curves, and so no photo
    assert all(address.startswith("data:image/svg+xml") for address in page.images)
    assert ".jpg" not in page.text and str(folder.parent) not in page.text

    yellow = result.attributes["yellow coating"]
    assert yellow.true == [0, 1, 0] and max(yellow.predicted) == yellow.predicted[1]
    cells = [f"{value:z.2f}" for value in (*yellow.predicted, yellow.error)]
    assert ["yellow coating", *cells] in page.tables["attributes"]


def test_refused_photos_have_a_column_and_a_run_and_its_bundle_agree(
    run, own_bundle, drawn, tmp_path
):
    data = shutil.copytree(drawn / "test", tmp_path / "clinic")
    Image.new("RGB", (200, 150), "navy").save(data / "Gentleness/sky.png")
    (data / "Gentleness/patient-name.jpg").write_bytes(b"torn")
    shutil.rmtree(data / "Blood-stasis")
    of_run, of_bundle = (edge_tongue.evaluate(model, data) for model in (run, own_bundle))
    for result in (of_run, of_bundle):
        page = Page(result.report)
        shown = [list(map(int, row[1:])) for row in page.tables["confusion"][2:]]
        assert shown == result.confusion and [row[-1] for row in shown] == [2, 0, 0]
        assert "1 with no tongue, 1 unreadable" in page.text and "patient-name" not in page.text
        assert "Only 2 of its 3 classes" in page.text and result.reliability.photos == 12
    for name, scores in of_run.attributes.items():
        assert of_bundle.attributes[name].predicted == pytest.approx(scores.predicted, abs=0.1)
    assert "Learning curves" not in Page(of_bundle.report).text


def test_one_photo_gives_a_page_even_if_it_is_refused(run, own_bundle, single, tmp_path):
    assert "1 photo: all of one.csv" in Page(edge_tongue.evaluate(own_bundle, single).report).text
    Image.new("RGB", (200, 150), "navy").save(tmp_path / "sky.png")
    single.write_text("image,label\nsky.png,Damp-heat\n")
    for model in (run, own_bundle):
        result = edge_tongue.evaluate(model, single)
        json.dumps(asdict(result), default=str, allow_nan=False)
        text = Page(result.report).text
        assert "all of one class" in text and "Calibration" not in text


def test_fifty_classes_each_have_a_row_and_a_column(run):
    loaded = load_run(run)
    classes = loaded.tasks[0].classes + [f"舌 {k}" for k in range(47)]
    task = Task("label", classes, [f"sign {k}" for k in range(50)], np.eye(50).tolist())
    save_run(replace(loaded, model=type(loaded.model)(loaded.model.config, [task])), run)
    page = Page(edge_tongue.evaluate(run).report)
    for table in ("confusion", "attributes"):
        assert [len(row) for row in page.tables[table][1:]] == [52] * 51
    assert "Only 3 of its 50 classes" in page.text


def test_no_report_takes_the_place_of_another_or_of_a_users_file(run, single):
    (run / "report-test.html").write_text("my notes")
    own = edge_tongue.evaluate(run).report
    before = own.read_bytes()
    assert edge_tongue.evaluate(run, single, force=True).report == run / "report-one-all.html"
    assert edge_tongue.evaluate(run, report=False).report is None
    assert edge_tongue.evaluate(run).report == own == run / "report-test-2.html"
    assert (own.read_bytes(), (run / "report-test.html").read_text()) == (before, "my notes")
    assert len(list(run.glob("*.html"))) == 3


def test_no_report_enters_a_bundle(own_bundle, single, monkeypatch):
    files = set(own_bundle.rglob("*"))
    monkeypatch.chdir(own_bundle)
    page = edge_tongue.evaluate(".", single).report
    assert page == own_bundle.parent / "mobile-report-one-all.html"
    with pytest.raises(InputError, match="inside the bundle"):
        edge_tongue.evaluate(".", single, report="new/page.html", force=True)
    assert set(own_bundle.rglob("*")) == files


def test_a_read_only_folder_costs_no_result(own_bundle, single, tmp_path, monkeypatch, caplog):
    def touch(path, *mode, writable=Path.touch, **options):
        """Permissions would not stop root."""
        if path.resolve().is_relative_to(own_bundle.parent):
            raise OSError(errno.EROFS, "Read-only file system")
        writable(path, *mode, **options)

    monkeypatch.setattr(Path, "touch", touch)
    monkeypatch.chdir(tmp_path)
    assert edge_tongue.evaluate(own_bundle, single).report.resolve().parent == tmp_path
    monkeypatch.chdir(own_bundle.parent)
    result = edge_tongue.evaluate(own_bundle, single)
    assert (result.photos, result.report) == (1, None)
    assert "Read-only file system" in caplog.text and "No report was written" in caplog.text


def test_the_page_opens_with_what_training_used(run, own_bundle, drawn, tmp_path):
    data = shutil.copytree(drawn / "test", tmp_path / "data")
    for split, count in (("train", 2), ("val", 1)):
        for index, photo in enumerate(sorted(drawn.glob(f"{split}/Damp-heat/*"))[:count]):
            shutil.copy(photo, data / f"Damp-heat/{split}{index}.jpg")
    saved_again = data / "Damp-heat/train1.jpg"
    Image.open(saved_again).resize((170, 170)).save(saved_again, quality=80)
    result = edge_tongue.evaluate(run, data)
    assert (result.trained_on, result.overlap.train, result.overlap.val) == (3, 2, 1)
    top = Page(result.report).text.partition("Accuracy")[0]
    assert "trained on 2 of these" in top and "validation split has 1 of these" in top
    marked = Page(edge_tongue.evaluate(own_bundle, drawn, split="val").report)
    assert "marks 0 photos as train and 18 photos as val" in marked.text


@pytest.mark.parametrize(("forgotten", "by_name"), [({}, 0), ({"sha256": None}, 18)])
def test_moving_the_photos_does_not_make_them_new(forgotten, by_name, run, drawn, tmp_path):
    loaded = load_run(run)
    gone = [
        replace(e, path=tmp_path / e.path.relative_to(drawn), **forgotten) for e in loaded.examples
    ]
    save_run(replace(loaded, examples=gone), run)
    val = edge_tongue.evaluate(run, drawn, split="val", report=False)
    assert (val.trained_on, val.overlap.val, val.overlap.by_name) == (18, 18, by_name)
    test = edge_tongue.evaluate(run, drawn)  # whose files are named as train's are
    assert (test.trained_on, test.overlap.unchecked) == (0, 90)
    text = Page(test.report).text
    assert "would go unnoticed" in text and "Held out" not in text
    assert "only if training used none" in str(test)


def test_photos_that_were_dealt_out_anew_are_known_by_their_bytes(run, drawn, tmp_path):
    data = shutil.copytree(drawn, tmp_path / "data")
    save_run(load_run(run).with_photos_in(data), run)
    trained, held_out = (min(data.glob(f"{split}/Damp-heat/*")) for split in ("train", "test"))
    trained.rename(data / "aside")
    held_out.rename(trained)
    (data / "aside").rename(held_out)
    result = edge_tongue.evaluate(run, report=False)
    assert (result.trained_on, result.overlap.unchecked) == (1, 0)


def test_other_photos_of_a_training_subject_are_pointed_out(run):
    loaded = load_run(run)
    shared = [loaded.split("train")[0], *loaded.split("test")[:2]]
    examples = [replace(e, subject="P1") if e in shared else e for e in loaded.examples]
    save_run(replace(loaded, examples=examples), run)
    result = edge_tongue.evaluate(run)
    assert "subjects of 2 of them" in str(result)
    text = Page(result.report).text
    assert "subjects of 2 photos" in text and "Held out" not in text
