import json
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageOps

import edge_tongue
from edge_tongue import Columns, InputError
from edge_tongue.data.audit import fingerprints, thumbnails
from edge_tongue.data.labels.read import read_examples
from edge_tongue.models.rwa.config import RWAConfig
from edge_tongue.report import contact_sheet
from edge_tongue.runtime.bundle import MANIFEST_CHECKSUM
from edge_tongue.training.data import photo_groups, prepare, split_examples
from tests.cutouts import write_cutouts

HEADER = "image,label,split,subject"
SOUND = [f"{n}.jpg,{'ab'[n % 2]},{split},p{n}" for n, split in enumerate(["train"] * 8)] + [
    "8.jpg,a,val,p8",
    "9.jpg,b,val,p9",
    "10.jpg,a,test,p10",
    "11.jpg,b,test,p11",
]


def split(data, seed=0):
    return split_examples(read_examples(data, by_subject=True), seed, lambda draft: None)


@pytest.fixture(scope="module")
def table(drawn, tmp_path_factory):
    """``table(rows)`` lists photos among: 0 to 15, 10 mirrored, 0 again, and some bad ones."""
    folder = tmp_path_factory.mktemp("lab")
    for number, photo in enumerate(sorted(drawn.glob("train/Damp-heat/*"))[:16]):
        shutil.copy(photo, folder / f"{number}.jpg")
    ImageOps.mirror(Image.open(folder / "10.jpg")).save(folder / "mirrored.png")
    shutil.copy(folder / "0.jpg", folder / "again.jpg")
    Image.new("RGB", (200, 200), (60, 140, 70)).save(folder / "lawn.png")
    Image.open(folder / "15.jpg").convert("L").save(folder / "grey.png")
    (folder / "torn.jpg").write_bytes(b"\xff\xd8\xff\xe0 and no more")
    (folder / "empty.jpg").touch()

    def write(rows, header=HEADER):
        (folder / "labels.csv").write_text("\n".join([header, *rows]))
        return folder / "labels.csv"

    return write


def test_every_fault_is_reported_at_once(cli, table, tmp_path):
    faults = ["gone.jpg,a,train,", "lost.jpg,b,train,", "torn.jpg,a,train,", "empty.jpg,a,test,"]
    faults += ["lawn.png,a,train,", "grey.png,b,train,", "again.jpg,b,train,"]
    faults += ["mirrored.png,a,train,", "12.jpg,b,train,P9"]
    done = cli("check", table(SOUND + faults), "--json", cwd=tmp_path)
    found = json.loads(done.stdout)

    def files(photos):
        return sorted(photo["path"].rpartition("/")[2] for photo in photos)

    def sets(kind):
        return [(linked["by"], *files(linked["photos"])) for linked in found[kind]]

    assert (done.returncode, found["passed"]) == (1, False)
    assert found["class_counts"] == {"a": 10, "b": 9}
    assert found["missing"] == ["gone.jpg", "lost.jpg"]
    assert files(found["unreadable"]) == ["empty.jpg", "torn.jpg"]
    assert (files(found["no_tongue"]), files(found["poor_quality"])) == (["lawn.png"], ["grey.png"])
    exact, near = ("exact copy", "0.jpg", "again.jpg"), ("near duplicate", "10.jpg", "mirrored.png")
    assert sets("duplicates") == [exact, near]
    assert sets("label_conflicts") == [exact]
    assert sets("leaks") == [near, ("subject", "12.jpg", "9.jpg")]
    page = tmp_path / found["report"]
    assert "mirrored.png" in page.read_text() and "lost.jpg" in page.read_text()
    assert not page.stat().st_mode & 0o077


def test_what_training_copes_with_passes(table):
    findings = edge_tongue.check(table([*SOUND, "again.jpg,a,train,", "lawn.png,a,train,"]))
    assert findings.passed and findings.duplicates and findings.no_tongue
    assert "again.jpg" in str(findings)
    assert not edge_tongue.check(table([*SOUND, "lawn.png,a,train,"]), locate=False).no_tongue


@pytest.mark.parametrize(
    ("rows", "too_small", "words"),
    [
        (["0.jpg,c", "again.jpg,c", "4.jpg,c"], ["c"], '"c" (3 photos, 2 apart)'),
        ([], [], "two classes"),
        (["lawn.png,c"], ["c"], 'No usable training photo is labelled "c"'),
    ],
)
def test_what_would_stop_training_fails(rows, too_small, words, table):
    findings = edge_tongue.check(table(["1.jpg,a", "2.jpg,a", "3.jpg,a", *rows], "image,label"))
    assert (findings.passed, findings.too_small) == (False, too_small)
    assert words in str(findings)


def test_photos_looked_for_in_the_wrong_place_are_bad_input(table, tmp_path):
    with pytest.raises(InputError, match="--photos"):
        edge_tongue.check(table(SOUND), columns=Columns(photos=tmp_path))


def test_small_cut_outs_need_no_tongue_found(tmp_path):
    findings = edge_tongue.check(write_cutouts(tmp_path, {"a": 5, "b": 5}))
    assert findings.passed and not findings.no_tongue + findings.poor_quality


def test_a_second_check_decodes_nothing_and_replaces_only_its_page(table, tmp_path, monkeypatch):
    page = tmp_path / "sheet.html"
    first = edge_tongue.check(table(SOUND), report=page), page.read_bytes()
    monkeypatch.delattr(fingerprints, "cut_out")
    monkeypatch.delattr(thumbnails, "decode")
    with pytest.raises(InputError, match="--force"):
        edge_tongue.check(table(SOUND), report=page)
    assert (edge_tongue.check(table(SOUND), report=page, force=True), page.read_bytes()) == first
    page.write_text("my notes")
    with pytest.raises(InputError, match="will not replace"):
        edge_tongue.check(table(SOUND), report=page, force=True)


def test_the_page_pictures_a_few_names_the_rest_and_keeps_text_text(table, tmp_path, monkeypatch):
    monkeypatch.setattr(contact_sheet, "_PICTURED", 1)
    monkeypatch.setattr(contact_sheet, "_CLASSES", 0)
    rows = [*SOUND, "again.jpg,a,train,<b>", "mirrored.png,a,test,<b>"]
    page = edge_tongue.check(table(rows), report=tmp_path / "sheet.html").report.read_text()
    assert page.count("<img") == 4 + 2  # the leak that joins both sets, and the first set
    assert "near duplicate: 10.jpg" in page
    assert "&lt;b&gt;" in page and "<b>" not in page


@pytest.mark.parametrize("seed", range(6))
def test_drawn_splits_and_folds_keep_near_duplicates_together(seed, table):
    rows = [f"{n}.jpg,{'ab'[n % 2]}" for n in range(5, 12)] + ["mirrored.png,a"]
    path = table(rows, "image,label")
    examples = split(path, seed)
    assert examples[5].split == examples[7].split
    groups = np.array(list(photo_groups(examples).values()))
    assert groups[5] == groups[7] and len(set(groups)) == 7
    predicted = edge_tongue.check(path, seed=seed).split_counts
    for name, counts in predicted.items():
        assert counts == Counter(example.label for example in examples if example.split == name)


def test_a_given_leak_is_closed_on_the_side_of_training(table, caplog):
    leaks = ["mirrored.png,a,train,", "12.jpg,b,train,P9", "13.jpg,b,val,p11"]
    examples = split(table(SOUND + leaks))
    assert examples == split(table(SOUND))
    assert "2 of train and 1 of val" in caplog.text


def test_a_class_that_leaks_whole_is_named(table):
    with pytest.raises(InputError, match=r'labelled "c" shares its subject .*12\.jpg and .*11'):
        split(table([*SOUND, "12.jpg,c,train,p11"]))


def test_training_names_all_unreadable_photos(table):
    with pytest.raises(InputError, match=r"torn\.jpg.*\n.*empty\.jpg"):
        split(table([*SOUND, "torn.jpg,a,train,", "empty.jpg,a,test,"]))


def test_no_photo_enters_a_bundle(table, tmp_path):
    (tmp_path / MANIFEST_CHECKSUM).touch()
    with pytest.raises(InputError, match="inside the bundle"):
        edge_tongue.check(table(SOUND), report=tmp_path / "check.html")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([*SOUND[:8], "lawn.png,a,val,", *SOUND[10:]], "No validation photo"),
        ([*SOUND, "lawn.png,c,train,", "12.jpg,c,test,"], 'training photo is labelled "c"'),
    ],
)
def test_a_check_reports_the_error_that_training_would_give(rows, words, table):
    with pytest.raises(InputError, match=words) as stop:
        prepare(split(table(rows)), RWAConfig(size=64), None)
    assert edge_tongue.check(table(rows)).obstacles == [str(stop.value)]


def test_a_stray_label_among_constitutions_fails_unless_it_has_a_matrix(table, tmp_path):
    labels = ["平和质", "湿热质", "血虚质"]
    path = table([f"{n}.jpg,{labels[n % 3]}" for n in range(9)], "image,label")
    findings = edge_tongue.check(path)
    assert not findings.passed and 'but not "血虚质"' in findings.obstacles[0]
    (tmp_path / "own.csv").write_text("class,x,y,z\n平和质,1,0,0\n湿热质,0,1,0\n血虚质,0,0,1")
    assert edge_tongue.check(path, attributes=tmp_path / "own.csv").passed


def test_the_copy_of_a_photo_that_is_left_out_is_not_trained_on_either(table):
    rows = ["0.jpg,a,train,p10", *SOUND[1:], "again.jpg,a,,"]
    splits = {e.path.name: e.split for e in split(table(rows))}
    assert "0.jpg" not in splits and splits["again.jpg"] == "test"
