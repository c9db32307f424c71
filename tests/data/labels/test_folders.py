import pytest

from edge_tongue.data.example import Columns
from edge_tongue.data.labels.read import read_examples
from edge_tongue.runtime.errors import InputError


def read(folder):
    return [(e.path.name, e.label, e.split) for e in read_examples(folder)]


def test_class_folders_in_an_unpacked_archive(files):
    folder = files(
        *("set/气虚质/10.jpg", "set/气虚质/9.JPG", "set/pinghe/may/1.png"),
        *("set/.DS_Store", "set/pinghe/Thumbs.db", "set/pinghe/._1.png", "__MACOSX/set/a/1.png"),
    )
    assert read(folder) == [
        ("1.png", "Gentleness", None),
        ("9.JPG", "Qi-deficiency", None),
        ("10.jpg", "Qi-deficiency", None),
    ]


@pytest.mark.parametrize("form", ["{split}/{label}/1.jpg", "{label}/{split}/1.jpg"])
def test_split_folders_above_or_below_the_classes(files, form):
    folder = files(*(form.format(split=s, label=c) for s in ("Train", "valid") for c in "ab"))
    assert sorted(read(folder)) == [("1.jpg", c, s) for c in "ab" for s in ("train", "val")]


def test_many_sub_folders_are_subjects(files):
    folder = files(*(f"{c}/{c}{person}/1.jpg" for c in "ab" for person in "123"))
    assert [e.subject for e in read_examples(folder)] == ["a1", "a2", "a3", "b1", "b2", "b3"]


def test_a_few_sub_folders_are_not(files):
    folder = files("a/may/1.jpg", "a/june/1.jpg", "b/may/1.jpg")
    assert {example.subject for example in read_examples(folder)} == {None}


def test_what_is_left_out_is_named(files, caplog):
    assert len(read(files("a/1.jpg", "b/1.jpg", "c/notes.txt", "stray.jpg"))) == 2
    assert "stray.jpg" in caplog.text
    assert '"c"' in caplog.text


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["images/1.jpg", "masks/1.png", "labels.csv"], '"images", "masks".*labels.csv'),
        (["1.jpg"], "not a folder of class folders"),
        (["train/1.jpg"], "not a folder of class folders"),
        (["train/a/1.jpg", "extra/a/1.jpg"], 'beside them "extra"'),
        (["a/notes.txt"], "holds no photos"),
    ],
)
def test_other_folders_are_refused(files, names, words):
    with pytest.raises(InputError, match=words):
        read_examples(files(*names))


def test_wrong_arguments_are_named(files):
    folder = files("a/1.jpg")
    with pytest.raises(InputError, match="gone does not exist"):
        read_examples(folder / "gone")
    with pytest.raises(InputError, match="is one photo"):
        read_examples(folder / "a/1.jpg")
    with pytest.raises(InputError, match="need a table"):
        read_examples(folder, Columns(subject="patient"))
